// Wide<T>: about twice the digits of a real T. A double for float, and
// otherwise an unevaluated sum of two doubles.

#ifndef SOLVENT_KERNELS_CORE_WIDE_H_
#define SOLVENT_KERNELS_CORE_WIDE_H_

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "kernels/core/portable.h"
#include "kernels/core/scalar.h"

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

// Exact if `value` has at most 106 bits.
SOLVENT_PORTABLE DoubleDouble Widened(__int128_t value) {
  // Pieces of 43 bits convert exactly.
  constexpr int64_t kMask = (int64_t{1} << 43) - 1;
  const auto top = static_cast<int64_t>(value >> 86);
  const int64_t middle = static_cast<int64_t>(value >> 43) & kMask;
  const int64_t bottom = static_cast<int64_t>(value) & kMask;
  return ExactSum(static_cast<double>(top) * 0x1p86,
                  static_cast<double>(middle) * 0x1p43) +
         static_cast<double>(bottom);
}

// total + a b, with the product unrounded.
SOLVENT_PORTABLE double PlusProduct(double total, double a, double b) {
  return std::fma(a, b, total);
}
SOLVENT_PORTABLE DoubleDouble PlusProduct(DoubleDouble total, double a,
                                          double b) {
  const double product = a * b;
  return total + DoubleDouble{product, std::fma(a, b, -product)};
}

template <typename Total>
SOLVENT_PORTABLE Total PlusSquare(Total total, double value) {
  return PlusProduct(total, value, value);
}

// a * 2^exponent.
SOLVENT_PORTABLE DoubleDouble Shifted(DoubleDouble a, int exponent) {
  return {Shifted(a.high, exponent), Shifted(a.low, exponent)};
}

SOLVENT_PORTABLE double Rounded(double a) { return a; }
SOLVENT_PORTABLE double Rounded(DoubleDouble a) {
  return std::isfinite(a.high) ? a.high + a.low : a.high;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CORE_WIDE_H_
