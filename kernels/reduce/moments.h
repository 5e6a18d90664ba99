// The reducer of var and std. reducers.h says what a reducer is.

#ifndef SOLVENT_KERNELS_REDUCE_MOMENTS_H_
#define SOLVENT_KERNELS_REDUCE_MOMENTS_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "kernels/core/portable.h"
#include "kernels/core/wide.h"
#include "kernels/reduce/norms.h"
#include "kernels/reduce/outlet.h"

namespace solvent::kernels {

// a - b, rounded only once.
SOLVENT_PORTABLE double Gap(int64_t a, int64_t b) {
  const auto distance =
      static_cast<double>(static_cast<uint64_t>(std::max(a, b)) -
                          static_cast<uint64_t>(std::min(a, b)));
  return a < b ? -distance : distance;
}

// a - b, to Wide's digits.
template <typename T, typename Origin>
SOLVENT_PORTABLE Wide<T> WideGap(Origin a, Origin b) {
  if constexpr (std::is_integral_v<Origin>) {
    return Widened(__int128_t{a} - b);
  } else {
    return Wide<T>{a} + -b;
  }
}

// a / count, with one division where `/` takes two, and one that need not wait
// for `a`. The count's reciprocal must not overflow, unless it is zero.
SOLVENT_PORTABLE double Per(double a, double count) { return a / count; }
SOLVENT_PORTABLE DoubleDouble Per(DoubleDouble a, double count) {
  const double reciprocal = 1 / count;
  a = Normalized(a);
  const double quotient = a.high * reciprocal;
  return {quotient, (std::fma(-quotient, count, a.high) + a.low) * reciprocal};
}

// The sums of some elements' offsets from an origin, and of their squares, for
// elements divided by 2^exponent. A slice's lanes share an origin, so their
// moments simply add.
template <typename T>
struct Moments {
  // An element. A double cannot hold an int64.
  using Origin = std::conditional_t<std::is_same_v<T, int64_t>, T, double>;

  SOLVENT_PORTABLE Moments At(int target) const {
    const int shift = exponent - target;
    return {count, Shifted(origin, shift), Shifted(sum, shift),
            Shifted(squares, 2 * shift), target};
  }
  SOLVENT_PORTABLE Moments About(Origin target) const {
    const Wide<T> gap = WideGap<T>(origin, target);
    const Wide<T> moved = sum + gap * count;
    return {count, target, moved, squares + gap * (sum + moved), exponent};
  }

  static SOLVENT_PORTABLE Moments Merge(Moments a, Moments b) {
    if (a.origin != b.origin || a.exponent != b.exponent) {
      if (b.count == 0) return a;
      if (a.count == 0) return b;
      if constexpr (kNeedsScaling<T>) {
        if (a.exponent < b.exponent) a = a.At(b.exponent);
        if (b.exponent < a.exponent) b = b.At(a.exponent);
      }
      // The origin nearer the mean stays. So what cancels in the end does not
      // grow with the count, even if the first element is an outlier.
      const double gap = Rounded(WideGap<T>(b.origin, a.origin));
      const double sums = Rounded(a.sum) + Rounded(b.sum);
      if (std::fabs(sums - gap * a.count) < std::fabs(sums + gap * b.count)) {
        std::swap(a, b);
      }
      b = b.About(a.origin);
    }
    return {a.count + b.count, a.origin, a.sum + b.sum, a.squares + b.squares,
            a.exponent};
  }

  double count = 0;
  Origin origin = 0;
  Wide<T> sum{};
  Wide<T> squares{};
  int exponent = 0;
};

template <typename T>
struct VarianceReducer {
  using Element = T;
  using State = Moments<T>;

  // One pass, about an element of the data. What cancels is then bounded by the
  // slice's length, and far less than Wide's extra digits.
  template <typename Slice>
  SOLVENT_PORTABLE State Fold(const Slice& slice) const {
    const T first = slice.first();
    if constexpr (std::is_same_v<T, int64_t>) {
      return FoldAbout(slice, first,
                       [&](T value) { return Gap(value, first); });
    } else {
      return FoldSquares<T>([&](auto widen) {
        const double origin = widen(first);
        return FoldAbout(slice, origin,
                         [&](T value) { return widen(value) - origin; });
      });
    }
  }

  SOLVENT_PORTABLE void Store(const State& state, const Outlet& outlet) const {
    const Wide<T> deviations =
        state.squares - state.sum * Per(state.sum, state.count);
    const double rounded =
        Rounded(Per(deviations, std::max(state.count - ddof, 0.0)));
    const double variance = rounded < 0 ? 0 : rounded;
    outlet.Put<RealResult<T>>(Shifted(root ? std::sqrt(variance) : variance,
                                      (root ? 1 : 2) * state.exponent));
  }

  template <typename Slice, typename Origin, typename Deviate>
  static SOLVENT_PORTABLE State FoldAbout(const Slice& slice, Origin origin,
                                          Deviate deviate) {
    Wide<T> sum{};
    Wide<T> squares{};
    int count = 0;
    slice.ForEach([&](T value, int) {
      const double offset = deviate(value);
      sum = sum + offset;
      squares = PlusSquare(squares, offset);
      ++count;
    });
    return {static_cast<double>(count), origin, sum, squares};
  }

  double ddof = 0;
  bool root = false;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_MOMENTS_H_
