#pragma once

namespace phi {
namespace dtype {

template <typename T>
struct alignas(2 * sizeof(T)) complex {
  T real;
  T imag;
};

template <typename T>
__device__ complex<T> operator*(complex<T> a, complex<T> b) {
  return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

}  // namespace dtype

using complex64 = dtype::complex<float>;
using complex128 = dtype::complex<double>;

}  // namespace phi
