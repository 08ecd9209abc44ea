#pragma once

#include "paddle/phi/common/bfloat16.h"

namespace paddle {
namespace platform {
using bfloat16 = phi::dtype::bfloat16;
}  // namespace platform
}  // namespace paddle
