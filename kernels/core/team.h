// A team is the threads that work on one problem together. An algorithm written
// for a team runs unchanged on the host and, on a GPU, in a thread, a warp, a
// block or the whole grid (kernels/cuda/teams.cuh). Some kernels define teams
// between those: part of a warp, or several blocks.
//
// All members run the same code, share the problem's memory, and call Sync and
// Reduce together. What one member writes, another may read only after either.

#ifndef SOLVENT_KERNELS_CORE_TEAM_H_
#define SOLVENT_KERNELS_CORE_TEAM_H_

#include <cmath>
#include <type_traits>

#include "kernels/core/portable.h"

namespace solvent::kernels {

// A team of one. Every team has these members.
struct SoloTeam {
  static constexpr int kLanes = 1;  // In each of the team's warps.

  SOLVENT_PORTABLE int size() const { return 1; }
  SOLVENT_PORTABLE int rank() const { return 0; }

  SOLVENT_PORTABLE int warps() const { return 1; }
  SOLVENT_PORTABLE int warp() const { return 0; }
  SOLVENT_PORTABLE int lane() const { return 0; }
  // The caller's warp, as a team of its own.
  SOLVENT_PORTABLE SoloTeam OwnWarp() const { return {}; }

  SOLVENT_PORTABLE void Sync() {}

  // Gives every member the combination of all their values, in an order that
  // depends only on the team's size. `T{}` must be the identity, and T plain
  // data of at most kMaxReducedBytes, in whole 32-bit words.
  template <typename T, typename Combine>
  SOLVENT_PORTABLE T Reduce(T value, Combine) {
    return value;
  }
};

inline constexpr int kMaxReducedBytes = 64;
// The scratch that a GPU's whole grid needs to be a team.
inline constexpr int kGridTeamBytes = 32 << 10;

// For Reduce, of values that are not negative. It passes over NaN.
struct Greater {
  template <typename T>
  SOLVENT_PORTABLE T operator()(T x, T y) const {
    if constexpr (std::is_floating_point_v<T>) {
      return std::fmax(x, y);
    } else {
      return y > x ? y : x;
    }
  }
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CORE_TEAM_H_
