#include <cub/block/block_reduce.cuh>
#include <cub/thread/thread_operators.cuh>
#include <cub/thread/thread_sort.cuh>
#include <cub/util_math.cuh>
#include <cub/util_ptx.cuh>
#include <cub/util_type.cuh>

constexpr int kBlock = 256;

template <typename Op>
__device__ float ReduceBlock(float value, Op op) {
  using Reduce = cub::BlockReduce<float, kBlock>;
  __shared__ typename Reduce::TempStorage storage;
  return Reduce(storage).Reduce(value, op);
}

// The sum, the maximum and the minimum of each block's values.
__global__ void BlockStatistics(const float* x, float* out, int size) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  const float sum = ReduceBlock(i < size ? x[i] : 0.0f, cub::Sum());
  const float most = ReduceBlock(i < size ? x[i] : cub::FpLimits<float>::Lowest(), cub::Max());
  const float least = ReduceBlock(i < size ? x[i] : cub::FpLimits<float>::Max(), cub::Min());
  if (threadIdx.x == 0 && i < size) {
    out[3 * blockIdx.x] = sum;
    out[3 * blockIdx.x + 1] = most;
    out[3 * blockIdx.x + 2] = least;
  }
}

// NVRTC stores the `value` of each such class that it meets, so both sides meet them here.
static_assert(cuda::std::integral_constant<int, 0>::value < cuda::std::integral_constant<int, 1>::value, "");

__device__ float Scaled(float value, cub::Int2Type<0>) { return value; }
__device__ float Scaled(float value, cub::Int2Type<1>) { return cub::Int2Type<2>::VALUE * value; }

// Each function of two values, in a row of its own.
__global__ void Pairwise(const float* x, const float* y, float* out, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  float a = x[i], b = y[i];
  out += i;
  out[0 * size] = cub::Difference()(a, b);
  out[1 * size] = cub::Division()(a, b);
  out[2 * size] = cub::Equality()(a, b);
  out[3 * size] = cub::Inequality()(a, b);
  out[4 * size] = cub::max(a, b);
  out[5 * size] = cub::min(a, b);
  out[6 * size] = CUB_MAX(a, 0);
  out[7 * size] = CUB_MIN(a, 0);
  cub::Swap(a, b);
  out[8 * size] = Scaled(a, cub::Int2Type<0>()) + Scaled(b, cub::Int2Type<1>());
}

// The ways to cut each length into tiles.
__global__ void Tiling(const int* lengths, int* out, int tile, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  const int length = lengths[i];
  out += i;
  out[0 * size] = cub::DivideAndRoundUp(length, tile);
  out[1 * size] = CUB_QUOTIENT_CEILING(length, tile);
  out[2 * size] = CUB_QUOTIENT_FLOOR(length + 1, tile);
  out[3 * size] = CUB_ROUND_UP_NEAREST(length, tile);
  out[4 * size] = CUB_ROUND_DOWN_NEAREST(length, tile);
}

// Each thread writes the ends of the range, as three classes give them.
__global__ void Limits(float* out, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  out += i;
  out[0 * size] = cub::Traits<float>::Lowest();
  out[1 * size] = cub::Traits<float>::Max();
  out[2 * size] = cub::NumericTraits<float>::Lowest();
  out[3 * size] = cub::NumericTraits<float>::Max();
  out[4 * size] = cub::FpLimits<float>::Lowest();
  out[5 * size] = cub::FpLimits<float>::Max();
}

constexpr unsigned kWholeWarp = 0xffffffff;

// What each thread learns of its warp's and its block's flags. `size` is a multiple of the block.
__global__ void WarpVotes(const int* flags, unsigned* out, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  const int flag = flags[i];
  if (flag < 0) cub::ThreadTrap();
  out += i;
  out[0 * size] = cub::WARP_ANY(flag, kWholeWarp);
  out[1 * size] = cub::WARP_ALL(flag, kWholeWarp);
  out[2 * size] = cub::WARP_BALLOT(flag, kWholeWarp);
  out[3 * size] = cub::SHFL_IDX_SYNC(flag, 5, kWholeWarp);
  cub::WARP_SYNC(kWholeWarp);
  out[4 * size] = cub::CTA_SYNC_OR(flag) != 0;
  cub::CTA_SYNC();
  out[5 * size] = cub::CTA_SYNC_AND(flag) != 0;
}

// Each thread's lane, and the lanes on either side of it.
__global__ void LaneMasks(unsigned* out, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  out += i;
  out[0 * size] = cub::LaneId();
  out[1 * size] = cub::LaneMaskLt();
  out[2 * size] = cub::LaneMaskLe();
  out[3 * size] = cub::LaneMaskGt();
  out[4 * size] = cub::LaneMaskGe();
  // The number of a warp is the scheduler's choice, so only its range is known.
  out[5 * size] = cub::WarpId() < 1024;
}
