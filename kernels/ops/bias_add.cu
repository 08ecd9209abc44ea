#include "paddle/fluid/operators/kernel_primitives/functor_primitives.h"
#include "paddle/fluid/operators/kernel_primitives/kernel_primitives.h"
#include "paddle/fluid/platform/device_context.h"

namespace paddle {
namespace operators {

template <typename T, int N, bool IsBoundary>
__device__ void BiasAddTile(const T* x, const T* bias, T* out, int start, int count, int width) {
  T a[N], b[N], sum[N];
  kernel_primitives::ReadData<T, N, IsBoundary>(a, x + start, count);
  kernel_primitives::ReadDataBc<T, N>(b, bias, start, width);
  kernel_primitives::ElementwiseBinary<T, N>(sum, a, b, kernel_primitives::AddFunctor<T>());
  kernel_primitives::WriteData<T, N, IsBoundary>(out + start, sum, count);
}

// [rows, width] + [width]
template <typename T>
__global__ void BiasAdd(const T* x, const T* bias, T* out, int size, int width) {
  constexpr int N = kernel_primitives::kVecSize<T>;
  const platform::CUDADeviceContext ctx;
  const int tile = ctx.BlockSize() * N;
  const int start = ctx.Block() * tile;
  if (size - start >= tile) {
    BiasAddTile<T, N, false>(x, bias, out, start, tile, width);
  } else {
    BiasAddTile<T, N, true>(x, bias, out, start, size - start, width);
  }
}

}  // namespace operators
}  // namespace paddle
