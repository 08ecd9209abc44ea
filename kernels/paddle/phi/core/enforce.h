#pragma once

#include "paddle/common/errors.h"

namespace phi {
namespace errors = ::common::errors;
}  // namespace phi

// Reports to the caller's context and leaves the function.
#define KERNEL_ENFORCE(condition, error) \
  if (!(condition)) return ctx.Report(error)
