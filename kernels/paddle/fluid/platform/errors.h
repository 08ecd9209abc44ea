#pragma once

#include "paddle/common/errors.h"

namespace paddle {
namespace platform {
namespace errors = ::common::errors;
}  // namespace platform
}  // namespace paddle
