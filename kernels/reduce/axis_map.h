#ifndef SOLVENT_KERNELS_REDUCE_AXIS_MAP_H_
#define SOLVENT_KERNELS_REDUCE_AXIS_MAP_H_

#include <bit>
#include <cstdint>

#include "kernels/core/array_spec.h"
#include "kernels/core/portable.h"

namespace solvent::kernels {

// A leap of `distance` after every `period` indices, at least 2. Division is
// slow, so this multiplies by a rounded-up reciprocal, which is exact for any
// index below 2^63 (Granlund and Montgomery).
class Leap {
 public:
  Leap() = default;  // Never leaps.
  Leap(int64_t period, int64_t distance)
      : shift_(std::bit_width<uint64_t>(period - 1) - 1),
        reciprocal_(((__uint128_t{1} << (64 + shift_)) - 1) / period + 1),
        period_(period),
        distance_(distance) {}

  SOLVENT_PORTABLE int64_t Total(int64_t index) const {
    return Count(index) * distance_;
  }
  SOLVENT_PORTABLE int64_t Phase(int64_t index) const {
    return index - Count(index) * period_;
  }
  SOLVENT_PORTABLE int64_t Room(int64_t index) const {
    return period_ - Phase(index);
  }

 private:
  SOLVENT_PORTABLE int64_t Count(uint64_t index) const {
    const auto high =
        static_cast<uint64_t>(__uint128_t{index} * reciprocal_ >> 64);
    return static_cast<int64_t>(high >> shift_);
  }

  int shift_ = 0;
  uint64_t reciprocal_ = 0;
  int64_t period_ = 0;
  int64_t distance_ = 0;
};

// Turns a row-major index over some of a dense array's axes into an offset in
// that array. The offset grows by `stride` a step, and leaps wherever the index
// passes over an axis that is not among them. Plain data.
class AxisMap {
 public:
  // Axes are added from the innermost outwards. An index may run past the end
  // of the outermost.
  void AddOuterAxis(int64_t length, int64_t stride) {
    if (count_ == 1) {
      stride_ = stride;
    } else {
      leaps_[leap_count_++] = Leap(count_, stride - extent_);
    }
    count_ *= length;
    extent_ = length * stride;
  }

  SOLVENT_PORTABLE int64_t Offset(int64_t index) const {
    int64_t offset = index * stride_;
    SOLVENT_NO_UNROLL
    for (int i = 0; i < leap_count_; ++i) offset += leaps_[i].Total(index);
    return offset;
  }

  // The offsets of `first`, `first + step` and so on, as far as they are sure
  // to be evenly spaced.
  struct Stretch {
    int64_t offset;
    int64_t stride;
    int64_t reach;  // It holds for the indices below `first + reach`.
  };
  SOLVENT_PORTABLE Stretch StretchFrom(int64_t first, int step) const {
    Stretch stretch{first * stride_, step * stride_, kMaxArrayBytes};
    SOLVENT_NO_UNROLL
    for (int i = 0; i < leap_count_; ++i) {
      const Leap& leap = leaps_[i];
      stretch.offset += leap.Total(first);
      stretch.stride += leap.Total(step);
      const int64_t room = leap.Room(first);
      if (leap.Phase(step) != 0 && room < stretch.reach) stretch.reach = room;
    }
    return stretch;
  }

 private:
  int64_t stride_ = 1;
  int64_t count_ = 1;   // Of the indices so far.
  int64_t extent_ = 1;  // Of the outermost axis so far, in the array.
  int leap_count_ = 0;
  Leap leaps_[kMaxRank / 2];
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_AXIS_MAP_H_
