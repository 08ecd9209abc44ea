#pragma once

#include "paddle/phi/common/complex.h"

namespace paddle {
namespace platform {
using phi::dtype::complex;
}  // namespace platform
}  // namespace paddle
