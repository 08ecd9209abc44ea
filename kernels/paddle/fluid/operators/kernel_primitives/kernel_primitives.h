#pragma once

#include "paddle/phi/kernels/primitive/kernel_primitives.h"

namespace paddle {
namespace operators {
namespace kernel_primitives = phi::kps;
}  // namespace operators
}  // namespace paddle
