// Real and complex numbers under one set of names, on the host and on a GPU.

#ifndef SOLVENT_KERNELS_CORE_SCALAR_H_
#define SOLVENT_KERNELS_CORE_SCALAR_H_

#include <cmath>
#include <limits>
#include <type_traits>

#include "kernels/core/portable.h"

namespace solvent::kernels {

// Laid out as std::complex is, which device code cannot use. `T{1}` is one,
// whether T is real or complex.
template <typename R>
struct alignas(2 * sizeof(R)) Complex {
  Complex() = default;
  // Not an aggregate: as an arm of `?:`, nvcc 13.0 would leave the imaginary
  // part of `T{x}` unset.
  SOLVENT_PORTABLE constexpr explicit Complex(R real) : re(real), im(0) {}
  SOLVENT_PORTABLE constexpr Complex(R real, R imaginary)
      : re(real), im(imaginary) {}

  R re;
  R im;
};

template <typename T>
inline constexpr bool kIsComplex = false;
template <typename R>
inline constexpr bool kIsComplex<Complex<R>> = true;

template <typename T>
SOLVENT_PORTABLE auto RealPart(T value) {
  if constexpr (kIsComplex<T>) {
    return value.re;
  } else {
    return value;
  }
}

template <typename T>
struct RealType : std::type_identity<T> {};
template <typename R>
struct RealType<Complex<R>> : std::type_identity<R> {};
template <typename T>
using RealOf = typename RealType<T>::type;

// T's kind, in float64.
template <typename T>
using DoubleOf = std::conditional_t<kIsComplex<T>, Complex<double>, double>;

template <typename T>
inline constexpr RealOf<T> kEpsilon = std::numeric_limits<RealOf<T>>::epsilon();

template <typename R>
SOLVENT_PORTABLE bool operator==(Complex<R> x, Complex<R> y) {
  return x.re == y.re && x.im == y.im;
}
template <typename R>
SOLVENT_PORTABLE Complex<R> operator-(Complex<R> x) {
  return {-x.re, -x.im};
}
template <typename R>
SOLVENT_PORTABLE Complex<R> operator+(Complex<R> x, Complex<R> y) {
  return {x.re + y.re, x.im + y.im};
}
template <typename R>
SOLVENT_PORTABLE Complex<R> operator-(Complex<R> x, Complex<R> y) {
  return {x.re - y.re, x.im - y.im};
}
template <typename R>
SOLVENT_PORTABLE Complex<R> operator*(Complex<R> x, R y) {
  return {x.re * y, x.im * y};
}
template <typename R>
SOLVENT_PORTABLE Complex<R> operator/(Complex<R> x, R y) {
  return {x.re / y, x.im / y};
}

// x y + z. It is fused on a GPU, but not on the host, where fma may be a call.
template <typename T>
SOLVENT_PORTABLE T MulAdd(T x, T y, T z) {
  if constexpr (kIsComplex<T>) {
    return {MulAdd(-x.im, y.im, MulAdd(x.re, y.re, z.re)),
            MulAdd(x.im, y.re, MulAdd(x.re, y.im, z.im))};
  } else {
#ifdef __CUDA_ARCH__
    return fma(x, y, z);
#else
    return x * y + z;
#endif
  }
}

template <typename R>
SOLVENT_PORTABLE Complex<R> operator*(Complex<R> x, Complex<R> y) {
  return {MulAdd(-x.im, y.im, x.re * y.re), MulAdd(x.im, y.re, x.re * y.im)};
}

template <typename T>
SOLVENT_PORTABLE T Conj(T value) {
  if constexpr (kIsComplex<T>) value.im = -value.im;
  return value;
}

template <typename T>
SOLVENT_PORTABLE RealOf<T> Abs(T value) {
  if constexpr (kIsComplex<T>) {
    return std::hypot(value.re, value.im);
  } else {
    return std::fabs(value);
  }
}

// |re| + |im|, by which LAPACK too compares complex pivots.
template <typename T>
SOLVENT_PORTABLE RealOf<T> Abs1(T value) {
  if constexpr (kIsComplex<T>) {
    return std::fabs(value.re) + std::fabs(value.im);
  } else {
    return std::fabs(value);
  }
}

// `value` times 2^`shift`.
template <typename T>
SOLVENT_PORTABLE T Shifted(T value, int shift) {
  if constexpr (kIsComplex<T>) {
    return {Shifted(value.re, shift), Shifted(value.im, shift)};
  } else {
    return shift == 0 ? value : std::ldexp(value, shift);
  }
}

template <typename T>
SOLVENT_PORTABLE T NotANumber() {
  constexpr RealOf<T> kNan = std::numeric_limits<RealOf<T>>::quiet_NaN();
  if constexpr (kIsComplex<T>) {
    return {kNan, kNan};
  } else {
    return kNan;
  }
}

// Any conversion but complex to real.
template <typename To, typename From>
SOLVENT_PORTABLE To Convert(From value) {
  if constexpr (kIsComplex<From>) {
    return {static_cast<RealOf<To>>(value.re),
            static_cast<RealOf<To>>(value.im)};
  } else {
    return To{static_cast<RealOf<To>>(value)};
  }
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CORE_SCALAR_H_
