// NumPy's broadcasting of two batch shapes.

#ifndef SOLVENT_KERNELS_CORE_BROADCAST_H_
#define SOLVENT_KERNELS_CORE_BROADCAST_H_

#include <cstdint>
#include <optional>

#include "kernels/core/array_spec.h"
#include "kernels/core/portable.h"

namespace solvent::kernels {

// The shape that both broadcast to, if there is one.
std::optional<Shape> BroadcastShapes(ShapeView first, ShapeView second);

// Finds the members of two batches that meet at each place of their broadcast.
// Plain data, so a kernel can take it by value.
class Broadcast {
 public:
  struct Pair {
    int64_t first = 0;
    int64_t second = 0;
  };

  Broadcast() = default;
  // The shapes must broadcast, and to a shape whose size does not overflow.
  Broadcast(ShapeView first, ShapeView second);

  // Flat indices in, flat indices out.
  SOLVENT_PORTABLE Pair Locate(int64_t index) const {
    Pair members;
    for (int i = 0; i < rank_; ++i) {
      const Axis& axis = axes_[i];
      // The outermost axis needs no division, and it is usually the only one.
      const int64_t rest = i + 1 < rank_ ? index / axis.length : 0;
      const int64_t position = index - rest * axis.length;
      members.first += position * axis.stride.first;
      members.second += position * axis.stride.second;
      index = rest;
    }
    return members;
  }

 private:
  struct Axis {
    int64_t length = 1;
    Pair stride;
  };

  // Innermost first, with neighbours merged where both batches allow it.
  int rank_ = 0;
  Axis axes_[kMaxRank];
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CORE_BROADCAST_H_
