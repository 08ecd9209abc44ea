// Kernels in which each block takes one row of a matrix.
#include "paddle/fluid/operators/kernel_primitives/functor_primitives.h"
#include "paddle/fluid/operators/kernel_primitives/kernel_primitives.h"
#include "paddle/phi/backends/context.h"

namespace paddle {
namespace operators {

template <typename T, typename Term, typename Functor>
__device__ T ReduceRow(const phi::GPUContext& ctx, int width, T start, Term term, Functor functor) {
  for (int i = threadIdx.x; i < width; i += ctx.BlockSize()) start = functor(start, term(i));
  return kernel_primitives::Reduce(start, functor);
}

template <typename T>
__global__ void ReduceSum(const T* x, T* out, int rows, int width) {
  const phi::GPUContext ctx;
  if (ctx.Block() >= rows) return;
  x += ctx.Block() * width;
  const auto element = [&](int i) { return x[i]; };
  const T sum = ReduceRow(ctx, width, T(0), element, kernel_primitives::AddFunctor<T>());
  if (threadIdx.x == 0) out[ctx.Block()] = sum;
}

template <typename T>
__global__ void Softmax(const T* x, T* out, int rows, int width) {
  const phi::GPUContext ctx;
  if (ctx.Block() >= rows) return;
  x += ctx.Block() * width;
  out += ctx.Block() * width;
  const auto element = [&](int i) { return x[i]; };
  const T peak = ReduceRow(ctx, width, x[0], element, kernel_primitives::MaxFunctor<T>());
  const auto weight = [&](int i) { return exp(x[i] - peak); };
  const T total = ReduceRow(ctx, width, T(0), weight, kernel_primitives::AddFunctor<T>());
  for (int i = threadIdx.x; i < width; i += ctx.BlockSize()) out[i] = weight(i) / total;
}

}  // namespace operators
}  // namespace paddle
