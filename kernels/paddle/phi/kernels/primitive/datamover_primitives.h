// Moves a block's tile between global memory and registers. Thread t holds elements [t * N, t * N + N).
#pragma once

namespace phi {
namespace kps {

// As many elements as one 16-byte access moves.
template <typename T>
constexpr int kVecSize = 16 / sizeof(T);

template <typename T, int N>
struct alignas(sizeof(T) * N) Vector {
  T at[N];
};

// A boundary tile has only `count` elements. Any other is whole, and aligned for vector access.
template <typename T, int N, bool IsBoundary>
__device__ void ReadData(T* dst, const T* __restrict__ tile, int count) {
  if constexpr (IsBoundary) {
    for (int i = 0, at = threadIdx.x * N; i < N; ++i, ++at) dst[i] = at < count ? tile[at] : T();
  } else {
    const Vector<T, N> vector = reinterpret_cast<const Vector<T, N>*>(tile)[threadIdx.x];
    for (int i = 0; i < N; ++i) dst[i] = vector.at[i];
  }
}

template <typename T, int N, bool IsBoundary>
__device__ void WriteData(T* __restrict__ tile, const T* src, int count) {
  if constexpr (IsBoundary) {
    for (int i = 0, at = threadIdx.x * N; i < N; ++i, ++at) {
      if (at < count) tile[at] = src[i];
    }
  } else {
    Vector<T, N> vector;
    for (int i = 0; i < N; ++i) vector.at[i] = src[i];
    reinterpret_cast<Vector<T, N>*>(tile)[threadIdx.x] = vector;
  }
}

// Reads the tile at `offset` of a row that repeats without end.
template <typename T, int N>
__device__ void ReadDataBc(T* dst, const T* __restrict__ row, unsigned offset, unsigned width) {
  unsigned column = (offset + threadIdx.x * N) % width;
  for (int i = 0; i < N; ++i) {
    dst[i] = row[column];
    if (++column == width) column = 0;
  }
}

}  // namespace kps
}  // namespace phi
