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

namespace solvent::kernels {

// Whether `key` displaces a `least` that came before it. NaN is least of all.
template <typename T>
SOLVENT_PORTABLE bool Displaces(T key, T least) {
  return !(key >= least) && !std::isnan(least);
}

template <typename T>
struct Least {
  static SOLVENT_PORTABLE Least Merge(const Least& a, const Least& b) {
    const bool keep_a =
        a.index < b.index ? !Displaces(b.key, a.key) : Displaces(a.key, b.key);
    return {keep_a ? a.key : b.key, keep_a ? a.index : b.index};
  }

  T key = std::numeric_limits<T>::infinity();
  int64_t index = std::numeric_limits<int64_t>::max();
};

// Finds the first least key. A key is its element with the sign bit changed, so
// one kernel serves all five reductions.
template <typename T>
class ExtremeReducer {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(T) - 1);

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
        flip_(goal.greatest ? kSign : 0),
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

  SOLVENT_PORTABLE void Store(const State& state, void* results,
                              int64_t index) const {
    if (wants_index_) {
      static_cast<int64_t*>(results)[index] = state.index;
    } else {
      static_cast<T*>(results)[index] = flip_ == 0 ? state.key : -state.key;
    }
  }

 private:
  SOLVENT_PORTABLE T Key(T value) const {
    return std::bit_cast<T>((std::bit_cast<Bits>(value) & keep_) ^ flip_);
  }

  Bits keep_;
  Bits flip_;
  bool wants_index_;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_EXTREMES_H_
