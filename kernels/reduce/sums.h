// The reducers that add: sums, means and real 1-norms. reducers.h says what a
// reducer is.
//
// float32 cannot leave float64's range. float64 can, so a slice that proves
// extreme is folded again, scaled by a power of two. Its state keeps that
// exponent, and a merge moves both sides to the greater one.

#ifndef SOLVENT_KERNELS_REDUCE_SUMS_H_
#define SOLVENT_KERNELS_REDUCE_SUMS_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "kernels/core/portable.h"
#include "kernels/core/scalar.h"
#include "kernels/core/wide.h"
#include "kernels/reduce/outlet.h"

namespace solvent::kernels {

template <typename T>
inline constexpr bool kNeedsScaling = std::is_same_v<RealOf<T>, double>;

// A sum of kPower-th powers of real numbers that were divided by 2^exponent.
template <typename T, int kPower, int kLeastExponent>
struct PowerSum {
  SOLVENT_PORTABLE Wide<T> At(int target) const {
    return kNeedsScaling<T> ? Shifted(total, kPower * (exponent - target))
                            : total;
  }
  static SOLVENT_PORTABLE PowerSum Merge(const PowerSum& a, const PowerSum& b) {
    if (!kNeedsScaling<T> || a.exponent == b.exponent) [[likely]] {
      return {a.total + b.total, a.exponent};
    }
    const int exponent = a.exponent > b.exponent ? a.exponent : b.exponent;
    return {a.At(exponent) + b.At(exponent), exponent};
  }

  // For a first power: the sum over `divisor`.
  SOLVENT_PORTABLE T Quotient(double divisor) const {
    const double value = Rounded(divisor == 1 ? total : total / divisor);
    return static_cast<T>(kNeedsScaling<T> ? Shifted(value, exponent) : value);
  }

  Wide<T> total{};
  int exponent = kNeedsScaling<T> ? kLeastExponent : 0;
};

// A sum of T. The parts of a complex one each have their own exponent.
template <typename T, int kLeastExponent>
struct ScaledSum {
  using Part = PowerSum<RealOf<T>, 1, kLeastExponent>;
  static constexpr int kParts = kIsComplex<T> ? 2 : 1;

  static SOLVENT_PORTABLE ScaledSum Merge(ScaledSum a, const ScaledSum& b) {
    for (int i = 0; i < kParts; ++i) {
      a.parts[i] = Part::Merge(a.parts[i], b.parts[i]);
    }
    return a;
  }

  SOLVENT_PORTABLE T Quotient(double divisor) const {
    if constexpr (kIsComplex<T>) {
      return {parts[0].Quotient(divisor), parts[1].Quotient(divisor)};
    } else {
      return parts[0].Quotient(divisor);
    }
  }

  Part parts[kParts];
};

// What a reducer makes of its sum.
enum class SumGoal { kSum, kMean, kMagnitudes };

// Of real or complex numbers; kMagnitudes is for real ones alone.
template <typename T>
class SumReducer {
  using Real = RealOf<T>;
  using Bits = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;

 public:
  using Element = T;
  using State = ScaledSum<T, 0>;

  explicit SumReducer(SumGoal goal)
      : keep_(~Bits{0} >> (goal == SumGoal::kMagnitudes ? 1 : 0)),
        mean_(goal == SumGoal::kMean) {}

  template <typename Slice>
  SOLVENT_PORTABLE State Fold(const Slice& slice) const {
    State state;
    SOLVENT_NO_UNROLL
    for (bool again = false;; again = true) {
      slice.ForEach([&](T value, int) {
        Add(state.parts[0], RealPart(value));
        if constexpr (kIsComplex<T>) Add(state.parts[1], value.im);
      });
      if (!kNeedsScaling<T> || again) return state;

      State scaled;
      bool extreme = false;
      for (int i = 0; i < State::kParts; ++i) {
        // What passes leaves room for any number of merges. NaN does not pass.
        if (std::fabs(Rounded(state.parts[i].total)) < 0x1p959) continue;
        scaled.parts[i].exponent = 64;
        extreme = true;
      }
      if (!extreme) return state;
      state = scaled;
    }
  }

  SOLVENT_PORTABLE void Store(const State& state, const Outlet& outlet) const {
    outlet.Put<T>(
        state.Quotient(mean_ ? static_cast<double>(outlet.count) : 1));
  }

 private:
  SOLVENT_PORTABLE void Add(typename State::Part& part, Real value) const {
    const Bits keep = kIsComplex<T> ? ~Bits{0} : keep_;
    double term = std::bit_cast<Real>(std::bit_cast<Bits>(value) & keep);
    if (kNeedsScaling<T>) term *= part.exponent == 0 ? 1 : 0x1p-64;
    part.total = part.total + term;
  }

  Bits keep_;
  bool mean_;
};

// Exact: no array has enough elements to overflow 128 bits.
struct IntegerSum {
  static SOLVENT_PORTABLE IntegerSum Merge(IntegerSum a, IntegerSum b) {
    return {a.total + b.total};
  }

  __int128_t total = 0;
};

template <typename T>
struct IntegerSumReducer {
  using Element = T;
  using State = IntegerSum;

  template <typename Slice>
  SOLVENT_PORTABLE State Fold(const Slice& slice) const {
    using Total = std::conditional_t<sizeof(T) == 4, int64_t, __int128_t>;
    const bool magnitudes = goal == SumGoal::kMagnitudes;
    Total total = 0;
    slice.ForEach([&](Total value, int) {
      total += magnitudes && value < 0 ? -value : value;
    });
    return {total};
  }

  SOLVENT_PORTABLE void Store(const State& state, const Outlet& outlet) const {
    if (goal == SumGoal::kSum) {
      const auto low = static_cast<int64_t>(state.total);
      outlet.PutExact(low, low == state.total);
    } else {
      const int64_t divisor = goal == SumGoal::kMean ? outlet.count : 1;
      outlet.Put<double>(
          Rounded(Widened(state.total) / static_cast<double>(divisor)));
    }
  }

  SumGoal goal;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_SUMS_H_
