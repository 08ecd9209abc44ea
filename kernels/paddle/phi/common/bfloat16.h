#pragma once

namespace phi {
namespace dtype {

struct bfloat16 {
  bfloat16() = default;
  __device__ bfloat16(float value) {
    const unsigned wide = __float_as_uint(value);
    const unsigned to_nearest_even = 0x7fff + (wide >> 16 & 1);
    bits = isnan(value) ? 0x7fff : (wide + to_nearest_even) >> 16;
  }
  __device__ operator float() const {
    return __uint_as_float(static_cast<unsigned>(bits) << 16);
  }

  unsigned short bits;
};

}  // namespace dtype

using bfloat16 = dtype::bfloat16;

}  // namespace phi
