// The reducers that add products. kernels/reduce/reducers.h says what a reducer
// is.

#ifndef SOLVENT_KERNELS_VECDOT_PRODUCTS_H_
#define SOLVENT_KERNELS_VECDOT_PRODUCTS_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "kernels/core/portable.h"
#include "kernels/core/scalar.h"
#include "kernels/core/scaling.h"
#include "kernels/core/wide.h"
#include "kernels/reduce/outlet.h"
#include "kernels/reduce/sums.h"

namespace solvent::kernels {

template <typename T>
struct Factors {
  T x;
  T y;
};

// The exponent of a sum of tiny products. It makes the least of all normal.
inline constexpr int kTinyProducts = -1200;

// Adds unrounded products of real numbers, each divided by 2^exponent.
template <typename Real>
class ProductSum {
  using F = Format<double>;

 public:
  SOLVENT_PORTABLE void Add(double a, double b) {
    if constexpr (kNeedsScaling<Real>) {
      const int size =
          F::Exponent(MagnitudeOf(a)) + F::Exponent(MagnitudeOf(b));
      peak_ = a == 0 || b == 0 ? peak_ : std::max(peak_, size);
      if (exponent_ != 0) {
        // Only the greater factor has room to shrink, and the lesser to grow.
        const bool scale_a = (std::fabs(a) > std::fabs(b)) == (exponent_ > 0);
        const double root = F::PowerOfTwo(-exponent_ / 2);
        const double scaled = (scale_a ? a : b) * root * root;
        b = scale_a ? b : a;
        a = scaled;
      }
    }
    total_ = PlusProduct(total_, a, b);
  }

  SOLVENT_PORTABLE bool IsExtreme() const {
    return peak_ != kNoPeak && FittingExponent() != 0;
  }

  // Starts again, at the scale that the products so far call for.
  SOLVENT_PORTABLE void Restart() {
    total_ = {};
    exponent_ = FittingExponent();
  }

  SOLVENT_PORTABLE PowerSum<Real, 1, kTinyProducts> sum() const {
    return {total_, kNeedsScaling<Real> ? FittingExponent() : 0};
  }

 private:
  static constexpr int kNoPeak = -4 * F::kBias;
  // Between these, a product keeps all its digits and any sum has room.
  static constexpr int kFloor = -800;
  static constexpr int kCeiling = 900;

  // Even, and no greater than it must be, to spare the smaller products.
  SOLVENT_PORTABLE int FittingExponent() const {
    return peak_ < kFloor ? kTinyProducts
                          : std::max(peak_ - kCeiling, 0) / 2 * 2;
  }

  Wide<Real> total_{};
  int exponent_ = 0;
  int peak_ = kNoPeak;  // Roughly the exponent of the greatest product.
};

template <typename T>
struct InexactDotReducer {
  using Element = Factors<T>;
  using State = ScaledSum<T, kTinyProducts>;

  template <typename Slice>
  SOLVENT_PORTABLE State Fold(const Slice& slice) const {
    ProductSum<RealOf<T>> re;
    ProductSum<RealOf<T>> im;
    SOLVENT_NO_UNROLL
    for (bool again = false;; again = true) {
      slice.ForEach([&](const Element& factors, int) {
        const auto& [x, y] = factors;
        re.Add(RealPart(x), RealPart(y));
        if constexpr (kIsComplex<T>) {
          re.Add(x.im, y.im);
          im.Add(x.re, y.im);
          im.Add(-x.im, y.re);
        }
      });
      if (again || !(re.IsExtreme() || im.IsExtreme())) break;
      re.Restart();
      im.Restart();
    }
    State state;
    state.parts[0] = re.sum();
    if constexpr (kIsComplex<T>) state.parts[1] = im.sum();
    return state;
  }

  SOLVENT_PORTABLE void Store(const State& state, const Outlet& outlet) const {
    outlet.Put<T>(state.Quotient(1));
  }
};

template <typename T>
struct IntegerDotReducer {
  using Element = Factors<T>;

  // high 2^64 + low. Neither can overflow, since each term adds 64 bits to it.
  struct State {
    static SOLVENT_PORTABLE State Merge(const State& a, const State& b) {
      return {a.high + b.high, a.low + b.low};
    }

    __int128_t high = 0;
    __int128_t low = 0;
  };

  template <typename Slice>
  SOLVENT_PORTABLE State Fold(const Slice& slice) const {
    State state;
    slice.ForEach([&](const Element& factors, int) {
      if constexpr (sizeof(T) == 4) {
        state.low += int64_t{factors.x} * factors.y;
      } else {
        const __int128_t product = __int128_t{factors.x} * factors.y;
        state.high += product >> 64;
        state.low += static_cast<uint64_t>(product);
      }
    });
    return state;
  }

  SOLVENT_PORTABLE void Store(const State& state, const Outlet& outlet) const {
    const auto low = static_cast<int64_t>(state.low);
    outlet.PutExact(low, state.high + (state.low >> 64) == (low >> 63));
  }
};

template <typename T>
using DotReducer =
    std::conditional_t<std::is_integral_v<T>, IntegerDotReducer<T>,
                       InexactDotReducer<T>>;

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_VECDOT_PRODUCTS_H_
