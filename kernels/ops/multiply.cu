#include "paddle/fluid/operators/kernel_primitives/functor_primitives.h"
#include "paddle/fluid/operators/kernel_primitives/kernel_primitives.h"
#include "paddle/fluid/platform/bfloat16.h"
#include "paddle/fluid/platform/complex.h"
#include "paddle/fluid/platform/device_context.h"
#include "paddle/fluid/platform/float16.h"

namespace paddle {
namespace operators {

using Half = platform::float16;
using BrainHalf = platform::bfloat16;
using Complex = platform::complex<float>;
using DoubleComplex = phi::dtype::complex<double>;

template <typename T, int N, bool IsBoundary>
__device__ void MultiplyTile(const T* x, const T* y, T* out, int count) {
  T a[N], b[N], product[N];
  kernel_primitives::ReadData<T, N, IsBoundary>(a, x, count);
  kernel_primitives::ReadData<T, N, IsBoundary>(b, y, count);
  kernel_primitives::ElementwiseBinary<T, N>(product, a, b, kernel_primitives::MulFunctor<T>());
  kernel_primitives::WriteData<T, N, IsBoundary>(out, product, count);
}

template <typename T>
__global__ void Multiply(const T* x, const T* y, T* out, int size) {
  constexpr int N = kernel_primitives::kVecSize<T>;
  const platform::CUDADeviceContext ctx;
  const int tile = ctx.BlockSize() * N;
  const int start = ctx.Block() * tile;
  if (size - start >= tile) {
    MultiplyTile<T, N, false>(x + start, y + start, out + start, tile);
  } else {
    MultiplyTile<T, N, true>(x + start, y + start, out + start, size - start);
  }
}

}  // namespace operators
}  // namespace paddle
