#include <cassert>
#include "scale.h"
namespace myops {
template <typename T>
__global__ void ScaleKernel(const T* x, T* out, int64_t size, Factor<float> factor) {
  const int64_t i = blockIdx.x * blockDim.x + threadIdx.x;
  assert(factor.value != 0);
  if (i < size) out[i] = static_cast<T>(static_cast<float>(x[i]) * factor.value);
}
void ScaleOnGpu(const paddle::Tensor& x, paddle::Tensor* out, Factor<float> factor) {
  using Half = phi::dtype::float16;
  ScaleKernel<<<(x.numel() + 255) / 256, 256>>>(x.data<Half>(), out->data<Half>(), x.numel(), factor);
}
}  // namespace myops
