// The reducers that add: sums, norms and moments. reducers.h says what a
// reducer is.
//
// float32 cannot leave float64's range. float64 can, so a slice that proves
// extreme is folded again, scaled by a power of two. Its state keeps that
// exponent, and a merge moves both sides to the greater one.

#ifndef SOLVENT_KERNELS_REDUCE_SUMS_H_
#define SOLVENT_KERNELS_REDUCE_SUMS_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "kernels/core/portable.h"
#include "kernels/reduce/wide.h"

namespace solvent::kernels {

template <typename T>
inline constexpr bool kNeedsScaling = std::is_same_v<T, double>;

// A sum of kPower-th powers of elements that were divided by 2^exponent.
template <typename T, int kPower, int kLeastExponent>
struct PowerSum {
  SOLVENT_PORTABLE Wide<T> At(int target) const {
    return kNeedsScaling<T> ? Shifted(total, kPower * (exponent - target))
                            : total;
  }
  static SOLVENT_PORTABLE PowerSum Merge(const PowerSum& a, const PowerSum& b) {
    const int exponent = std::max(a.exponent, b.exponent);
    return {a.At(exponent) + b.At(exponent), exponent};
  }

  Wide<T> total{};
  int exponent = kNeedsScaling<T> ? kLeastExponent : 0;
};

// Elements beyond 2^400 either way are scaled by this before they are squared.
inline constexpr int kSquareExponent = 600;

// Runs `pass(widen)`, which must read each element through `widen`, at a scale
// where squares neither overflow nor underflow.
template <typename T, typename Pass>
SOLVENT_PORTABLE auto FoldSquares(Pass pass) {
  if constexpr (kNeedsScaling<T>) {
    double peak = 0;
    auto state = pass([&](double value) {
      peak = std::fabs(value) > peak ? std::fabs(value) : peak;
      return value;
    });
    const int exponent = peak > 0x1p400    ? kSquareExponent
                         : peak < 0x1p-400 ? -kSquareExponent
                                           : 0;
    if (exponent != 0 && peak != 0) {
      const double scale = std::ldexp(1.0, -exponent);
      state = pass([&](double value) { return value * scale; });
    }
    state.exponent = exponent;
    return state;
  } else {
    return pass([](double value) { return value; });
  }
}

// sum and mean; with kAbsolute, the 1-norm.
template <typename T, bool kAbsolute>
struct SumReducer {
  using Element = T;
  using State = PowerSum<T, 1, 0>;

  template <typename Slice>
  SOLVENT_PORTABLE State Fold(const Slice& slice) const {
    const auto pass = [&](double scale) {
      Wide<T> total{};
      slice.ForEach([&](T value, int) {
        total = total + (kAbsolute ? std::fabs(value) : value) * scale;
      });
      return total;
    };
    const Wide<T> total = pass(1);
    // What passes leaves room for any number of merges. NaN does not pass.
    if (!kNeedsScaling<T> || std::fabs(Rounded(total)) < 0x1p959)
      return {total, 0};
    return {pass(0x1p-64), 64};
  }

  SOLVENT_PORTABLE void Store(const State& state, void* results,
                              int64_t index) const {
    const Wide<T> value = divisor == 1 ? state.total : state.total / divisor;
    static_cast<T*>(results)[index] =
        static_cast<T>(Shifted(Rounded(value), state.exponent));
  }

  double divisor = 1;
};

template <typename T>
struct EuclideanNormReducer {
  using Element = T;
  using State = PowerSum<T, 2, -kSquareExponent>;

  template <typename Slice>
  SOLVENT_PORTABLE State Fold(const Slice& slice) const {
    return FoldSquares<T>([&](auto widen) {
      State state;
      slice.ForEach([&](T value, int) {
        state.total = PlusSquare(state.total, widen(value));
      });
      return state;
    });
  }

  SOLVENT_PORTABLE void Store(const State& state, void* results,
                              int64_t index) const {
    static_cast<T*>(results)[index] = static_cast<T>(
        Shifted(std::sqrt(Rounded(state.total)), state.exponent));
  }
};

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
    const int exponent = std::max(a.exponent, b.exponent);
    a = a.At(exponent);
    b = b.At(exponent);
    const double count = a.count + b.count;
    const Wide<T> gap = b.mean - a.mean;
    const Wide<T> step = gap * b.count / count;
    return {count, a.mean + step,
            a.deviations + b.deviations + gap * step * a.count, exponent};
  }

  double count = 0;
  Wide<T> mean{};
  Wide<T> deviations{};
  int exponent = 0;
};

// var and std.
template <typename T>
struct VarianceReducer {
  using Element = T;
  using State = Moments<T>;

  // One pass, about an element of the data. What cancels is then bounded by the
  // slice's length, and far less than Wide's extra digits.
  template <typename Slice>
  SOLVENT_PORTABLE State Fold(const Slice& slice) const {
    return FoldSquares<T>([&](auto widen) {
      const double origin = widen(slice.first());
      Wide<T> sum{};
      Wide<T> squares{};
      int count = 0;
      slice.ForEach([&](T value, int) {
        const double offset = widen(value) - origin;
        sum = sum + offset;
        squares = PlusSquare(squares, offset);
        ++count;
      });
      if (count == 0) return State{};
      const Wide<T> mean = sum / count;
      return State{static_cast<double>(count), mean + origin,
                   squares - sum * mean};
    });
  }

  SOLVENT_PORTABLE void Store(const State& state, void* results,
                              int64_t index) const {
    const double rounded = Rounded(state.deviations / divisor);
    const double variance = rounded < 0 ? 0 : rounded;
    static_cast<T*>(results)[index] =
        static_cast<T>(root ? Shifted(std::sqrt(variance), state.exponent)
                            : Shifted(variance, 2 * state.exponent));
  }

  double divisor = 1;
  bool root = false;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_SUMS_H_
