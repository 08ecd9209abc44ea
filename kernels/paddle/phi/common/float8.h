#pragma once

namespace phi {
namespace dtype {

// Decodes the finite values of an 8-bit format by moving its fields into a float's and rescaling.
template <int MantissaBits, int Bias>
__device__ float DecodeFloat8(unsigned bits) {
  const float unscaled = __uint_as_float((bits & 0x80) << 24 | (bits & 0x7f) << (23 - MantissaBits));
  return unscaled * __uint_as_float((254 - Bias) << 23);
}

struct float8_e4m3fn {
  __device__ operator float() const { return DecodeFloat8<3, 7>(bits); }
  unsigned char bits;
};

struct float8_e5m2 {
  __device__ operator float() const { return DecodeFloat8<2, 15>(bits); }
  unsigned char bits;
};

}  // namespace dtype

using float8_e4m3fn = dtype::float8_e4m3fn;
using float8_e5m2 = dtype::float8_e5m2;

}  // namespace phi
