#pragma once

#include "paddle/phi/kernels/primitive/functor_primitives.h"

namespace paddle {
namespace operators {
namespace kernel_primitives = phi::kps;
}  // namespace operators
}  // namespace paddle
