#pragma once

#include "paddle/phi/common/float16.h"

namespace paddle {
namespace platform {
using float16 = phi::dtype::float16;
}  // namespace platform
}  // namespace paddle
