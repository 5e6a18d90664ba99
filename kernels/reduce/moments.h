// The reducer of var and std. reducers.h says what a reducer is.

#ifndef SOLVENT_KERNELS_REDUCE_MOMENTS_H_
#define SOLVENT_KERNELS_REDUCE_MOMENTS_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "kernels/core/portable.h"
#include "kernels/core/wide.h"
#include "kernels/reduce/norms.h"
#include "kernels/reduce/outlet.h"

namespace solvent::kernels {

// The count, mean and squared deviations of elements divided by 2^exponent.
template <typename T>
struct Moments {
  SOLVENT_PORTABLE Moments At(int target) const {
    if (!kNeedsScaling<T>) return *this;
    return {count, Shifted(mean, exponent - target),
            Shifted(deviations, 2 * (exponent - target)), target};
  }

  // The pairwise update of Chan, Golub and LeVeque, which only adds.
  static SOLVENT_PORTABLE Moments Merge(Moments a, Moments b) {
    if (b.count == 0) return a;
    if (a.count == 0) return b;
    if (a.exponent < b.exponent) a = a.At(b.exponent);
    if (b.exponent < a.exponent) b = b.At(a.exponent);
    const double count = a.count + b.count;
    const Wide<T> gap = b.mean - a.mean;
    // The division, which is slow, need not wait for the gap.
    const Wide<T> step = gap * (Wide<T>{b.count} / count);
    return {count, a.mean + step,
            a.deviations + b.deviations + gap * a.count * step, a.exponent};
  }

  double count = 0;
  Wide<T> mean{};
  Wide<T> deviations{};
  int exponent = 0;
};

// a - b, rounded only once.
SOLVENT_PORTABLE double Gap(int64_t a, int64_t b) {
  const auto distance =
      static_cast<double>(static_cast<uint64_t>(std::max(a, b)) -
                          static_cast<uint64_t>(std::min(a, b)));
  return a < b ? -distance : distance;
}

template <typename T>
struct VarianceReducer {
  using Element = T;
  using State = Moments<T>;

  // One pass, about an element of the data. What cancels is then bounded by the
  // slice's length, and far less than Wide's extra digits.
  template <typename Slice>
  SOLVENT_PORTABLE State Fold(const Slice& slice) const {
    const T first = slice.first();
    if constexpr (std::is_same_v<T, int64_t>) {  // A double cannot hold one.
      return FoldAbout(slice, Widened(first),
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
    const double freedom =
        state.count == 0 ? 0 : std::max(state.count - ddof, 0.0);
    const double rounded = Rounded(state.deviations / freedom);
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
    if (count == 0) return {};
    const Wide<T> mean = sum / count;
    return {static_cast<double>(count), mean + origin, squares - sum * mean};
  }

  double ddof = 0;
  bool root = false;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_MOMENTS_H_
