#pragma once

namespace phi {
namespace kps {

template <typename T>
struct AddFunctor {
  __device__ T operator()(T a, T b) const { return a + b; }
};

template <typename T>
struct MulFunctor {
  __device__ T operator()(T a, T b) const { return a * b; }
};

template <typename T>
struct MaxFunctor {
  __device__ T operator()(T a, T b) const { return a < b ? b : a; }
};

}  // namespace kps
}  // namespace phi
