// The reducer that selects: min, max, their indices, and the infinity norm.
// reducers.h says what a reducer is.

#ifndef SOLVENT_KERNELS_REDUCE_EXTREMES_H_
#define SOLVENT_KERNELS_REDUCE_EXTREMES_H_

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/core/portable.h"
#include "kernels/core/scalar.h"
#include "kernels/reduce/outlet.h"

namespace solvent::kernels {

// Whether `key` displaces a `least` that came before it. NaN is least of all.
template <typename T>
SOLVENT_PORTABLE bool Displaces(T key, T least) {
  if constexpr (std::is_integral_v<T>) {
    return key < least;
  } else {
    // With std::isnan, nvcc makes twice the instructions.
    const bool holds = key >= least;
    const bool settled = least != least;
    return !holds && !settled;
  }
}

template <typename T>
struct Least {
  static SOLVENT_PORTABLE Least Merge(const Least& a, const Least& b) {
    const bool a_wins = Displaces(a.key, b.key);
    const bool b_wins = Displaces(b.key, a.key);
    const bool keep_a = a_wins || (!b_wins && a.index < b.index);
    return {keep_a ? a.key : b.key, keep_a ? a.index : b.index};
  }

  T key = std::is_integral_v<T> ? std::numeric_limits<T>::max()
                                : std::numeric_limits<T>::infinity();
  int64_t index = std::numeric_limits<int64_t>::max();
};

// Finds the first least key. A key is its element, in reverse order if need be,
// so one kernel serves all five reductions.
template <typename T>
class ExtremeReducer {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(T) - 1);
  static constexpr Bits kReverse = std::is_integral_v<T> ? ~Bits{0} : kSign;

 public:
  using Element = T;
  using State = Least<T>;

  struct Goal {
    bool greatest = false;
    bool magnitude = false;
    bool index = false;
  };

  explicit ExtremeReducer(Goal goal)
      : keep_(goal.magnitude ? ~kSign : ~Bits{0}),
        flip_(goal.greatest ? kReverse : 0),
        wants_index_(goal.index) {}

  template <typename Slice>
  SOLVENT_PORTABLE State Fold(const Slice& slice) const {
    T least = Key(slice.first());
    int position = 0;
    slice.ForEach([&](T value, int offset) {
      const T key = Key(value);
      const bool better = Displaces(key, least);
      least = better ? key : least;
      position = better ? offset : position;
    });
    return {least, slice.start + position};
  }

  SOLVENT_PORTABLE void Store(const State& state, const Outlet& outlet) const {
    const bool empty = outlet.count == 0;
    if (wants_index_) {
      outlet.Put<int64_t>(empty ? -1 : state.index);
    } else if (wants_magnitude()) {
      outlet.Put<RealResult<T>>(
          std::fabs(static_cast<RealResult<T>>(state.key)));
    } else if constexpr (std::is_integral_v<T>) {
      outlet.Put<T>(Key(empty ? State{}.key : state.key));
    } else {
      outlet.Put<T>(empty ? NotANumber<T>() : Key(state.key));
    }
  }

 private:
  SOLVENT_PORTABLE bool wants_magnitude() const { return keep_ == ~kSign; }

  // Its own inverse, except for a magnitude, whose key is its negative.
  SOLVENT_PORTABLE T Key(T value) const {
    if constexpr (std::is_integral_v<T>) {
      if (wants_magnitude()) return value > 0 ? -value : value;
    }
    return std::bit_cast<T>((std::bit_cast<Bits>(value) & keep_) ^ flip_);
  }

  Bits keep_;
  Bits flip_;
  bool wants_index_;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_EXTREMES_H_
