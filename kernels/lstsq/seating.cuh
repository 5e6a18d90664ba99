// How a kernel's teams divide a list of problems, and the memory they work in.

#ifndef SOLVENT_KERNELS_LSTSQ_SEATING_CUH_
#define SOLVENT_KERNELS_LSTSQ_SEATING_CUH_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/core/team.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/teams.cuh"
#include "kernels/lstsq/form.h"
#include "kernels/lstsq/tuning.h"

namespace solvent::kernels::lstsq {

// A block is one team or a part of one, or else a warp of SoloTeams.
template <typename Team>
struct Seating {
  static constexpr bool kSolo = std::is_same_v<Team, SoloTeam>;
  static constexpr bool kBlock = std::is_same_v<Team, BlockTeam>;
  static constexpr bool kGrid = std::is_same_v<Team, GridTeam>;
  static constexpr int kTeams = kSolo ? kWarp : 1;  // In a block.
  static constexpr int kMaxThreads =
      kBlock || kGrid ? GridTeam::kThreads : kWarp;

  // Odd, so that neighbouring threads use different banks.
  static SOLVENT_PORTABLE int64_t Padded(int64_t size) { return size | 1; }

  // Gives each team `size` elements of shared memory, or none if they do not
  // fit.
  template <typename W>
  static Grid GridFor(const CudaContext& context, const Form& form,
                      int64_t problems, int64_t size) {
    if constexpr (kGrid) return GridTeam::WholeDevice(context);
    const int64_t bytes = kTeams * Padded(size) * sizeof(W);
    const bool fits =
        bytes + BlockTeam::kSharedBytes <= context.shared_bytes_per_block;
    return {.blocks = std::min<int64_t>(CeilDiv(problems, kTeams), 1 << 30),
            .threads = kBlock ? BlockThreads(form) : kWarp,
            .shared_bytes = fits ? bytes : 0};
  }

  static __device__ Team Join(std::byte* meeting) {
    if constexpr (kGrid) {
      return Team(meeting);
    } else {
      return Team();
    }
  }

  // The caller's team, among all the kernel's.
  static __device__ int64_t index() {
    return kGrid ? 0 : kSolo ? GlobalThread() : blockIdx.x;
  }
  static __device__ int64_t count() {
    return kGrid ? 1 : int64_t{gridDim.x} * kTeams;
  }

  // The team's shared memory if it was given any, and else `otherwise`.
  template <typename W>
  static __device__ W* Memory(bool in_shared, int64_t size, W* otherwise) {
    if (kGrid || (kBlock && !in_shared)) return otherwise;
    return reinterpret_cast<W*>(SharedMemory()) +
           (kSolo ? threadIdx.x * Padded(size) : 0);
  }
};

// Calls `visit` with the std::type_identity of the team that `route` names.
template <typename Visit>
auto WithTeam(Route route, Visit visit) {
  if (route == Route::kThread) return visit(std::type_identity<SoloTeam>());
  if (route == Route::kWarp) return visit(std::type_identity<WarpTeam>());
  if (route == Route::kBlock) return visit(std::type_identity<BlockTeam>());
  return visit(std::type_identity<GridTeam>());
}

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_SEATING_CUH_
