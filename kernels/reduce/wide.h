// Wide<T>: about twice the digits of T. A double for float, and an unevaluated
// sum of two doubles for double.

#ifndef SOLVENT_KERNELS_REDUCE_WIDE_H_
#define SOLVENT_KERNELS_REDUCE_WIDE_H_

#include <cmath>
#include <type_traits>

#include "kernels/core/portable.h"

namespace solvent::kernels {

// high + low. Sums leave `low` unnormalised, which is what makes them cheap.
// Once `high` is not finite it is the whole value, and `low` means nothing.
struct DoubleDouble {
  double high = 0;
  double low = 0;
};

template <typename T>
using Wide = std::conditional_t<std::is_same_v<T, float>, double, DoubleDouble>;

// Knuth's two-sum.
SOLVENT_PORTABLE DoubleDouble ExactSum(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

SOLVENT_PORTABLE DoubleDouble Normalized(DoubleDouble a) {
  return std::isfinite(a.high) ? ExactSum(a.high, a.low) : DoubleDouble{a.high};
}

SOLVENT_PORTABLE DoubleDouble operator+(DoubleDouble a, double b) {
  const DoubleDouble sum = ExactSum(a.high, b);
  return {sum.high, sum.low + a.low};
}
SOLVENT_PORTABLE DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
  return DoubleDouble{a.high, a.low + b.low} + b.high;
}
SOLVENT_PORTABLE DoubleDouble operator-(DoubleDouble a, DoubleDouble b) {
  return a + DoubleDouble{-b.high, -b.low};
}

SOLVENT_PORTABLE DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
  a = Normalized(a);
  b = Normalized(b);
  const double product = a.high * b.high;
  return {product, std::fma(a.high, b.high, -product) +
                       std::fma(a.high, b.low, a.low * b.high)};
}
SOLVENT_PORTABLE DoubleDouble operator*(DoubleDouble a, double b) {
  return a * DoubleDouble{b};
}
SOLVENT_PORTABLE DoubleDouble operator/(DoubleDouble a, double b) {
  a = Normalized(a);
  const double quotient = a.high / b;
  return {quotient, (std::fma(-quotient, b, a.high) + a.low) / b};
}

// total + value^2.
SOLVENT_PORTABLE double PlusSquare(double total, double value) {
  return std::fma(value, value, total);
}
SOLVENT_PORTABLE DoubleDouble PlusSquare(DoubleDouble total, double value) {
  const double square = value * value;
  return total + DoubleDouble{square, std::fma(value, value, -square)};
}

// a * 2^exponent.
SOLVENT_PORTABLE double Shifted(double a, int exponent) {
  return exponent == 0 ? a : std::ldexp(a, exponent);
}
SOLVENT_PORTABLE DoubleDouble Shifted(DoubleDouble a, int exponent) {
  return {Shifted(a.high, exponent), Shifted(a.low, exponent)};
}

SOLVENT_PORTABLE double Rounded(double a) { return a; }
SOLVENT_PORTABLE double Rounded(DoubleDouble a) {
  return std::isfinite(a.high) ? a.high + a.low : a.high;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_WIDE_H_
