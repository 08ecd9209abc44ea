#pragma once

namespace phi {
namespace kps {

constexpr int kWarpSize = 32;

template <typename T, int N, typename Functor>
__device__ void ElementwiseBinary(T* out, const T* a, const T* b, Functor functor) {
  for (int i = 0; i < N; ++i) out[i] = functor(a[i], b[i]);
}

// Combines one value of each thread and gives every thread the result. The block is of whole warps.
template <typename T, typename Functor>
__device__ T Reduce(T value, Functor functor) {
  __shared__ T of_warp[kWarpSize];
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    value = functor(value, __shfl_xor_sync(0xffffffff, value, distance));
  }
  __syncthreads();  // an earlier call may still be reading
  if (threadIdx.x % kWarpSize == 0) of_warp[threadIdx.x / kWarpSize] = value;
  __syncthreads();
  value = of_warp[0];
  for (int warp = 1; warp < blockDim.x / kWarpSize; ++warp) value = functor(value, of_warp[warp]);
  return value;
}

}  // namespace kps
}  // namespace phi
