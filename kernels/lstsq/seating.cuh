// How a kernel's teams divide a list of problems, and the memory they work in.

#ifndef SOLVENT_KERNELS_LSTSQ_SEATING_CUH_
#define SOLVENT_KERNELS_LSTSQ_SEATING_CUH_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <absl/status/statusor.h>

#include "kernels/core/errors.h"
#include "kernels/core/team.h"
#include "kernels/cuda/check.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/teams.cuh"
#include "kernels/lstsq/form.h"
#include "kernels/lstsq/squad.cuh"
#include "kernels/lstsq/tuning.h"

namespace solvent::kernels::lstsq {

inline bool FitsShared(const CudaContext& context, int64_t bytes) {
  return bytes + BlockTeam::kSharedBytes <= context.shared_bytes_per_block;
}

// Divides a GPU into squads of `wanted` blocks, or of all that it has, and
// readies their meetings. Returns the grid for at most `problems` squads.
inline absl::StatusOr<Grid> FormSquads(const CudaContext& context,
                                       int64_t wanted, int64_t problems,
                                       Squads& squads) {
  const int64_t most = std::min(context.multiprocessors, kMaxSquadBlocks);
  squads.blocks = static_cast<int>(std::min(wanted, most));
  const int64_t count = std::min(most / squads.blocks, problems);
  SOLVENT_RETURN_IF_ERROR(Check(
      cudaMemsetAsync(squads.meetings, 0,
                      count * sizeof(SquadMeetings::Arrivals), context.stream),
      "clear memory"));
  return Grid{.blocks = count * squads.blocks,
              .threads = SquadTeam::kThreads,
              .cooperative = true};
}

// A block is one team or a part of one, or else a warp of SoloTeams.
template <typename Team>
struct Seating {
  static constexpr bool kSolo = std::is_same_v<Team, SoloTeam>;
  static constexpr bool kBlock = std::is_same_v<Team, BlockTeam>;
  static constexpr bool kSquad = std::is_same_v<Team, SquadTeam>;
  static constexpr int kTeams = kSolo ? kWarp : 1;  // In a block.
  static constexpr int kMaxThreads =
      kBlock || kSquad ? SquadTeam::kThreads : kWarp;

  // Odd, so that neighbouring threads use different banks.
  static SOLVENT_PORTABLE int64_t Padded(int64_t size) { return size | 1; }

  // Gives each team `size` elements of shared memory, or none if they do not
  // fit. Not for squads.
  template <typename W>
  static Grid GridFor(const CudaContext& context, const Form& form,
                      int64_t problems, int64_t size) {
    const int64_t bytes = kTeams * Padded(size) * sizeof(W);
    return {.blocks = std::min<int64_t>(CeilDiv(problems, kTeams), 1 << 30),
            .threads = kBlock ? BlockThreads(form) : kWarp,
            .shared_bytes = FitsShared(context, bytes) ? bytes : 0};
  }

  static __device__ Team Join(Squads squads) {
    if constexpr (kSquad) {
      return Team(squads);
    } else {
      return Team();
    }
  }

  // The caller's team, among all the kernel's.
  static __device__ int64_t index(Squads squads) {
    return kSolo ? GlobalThread() : blockIdx.x / (kSquad ? squads.blocks : 1);
  }
  static __device__ int64_t count(Squads squads) {
    return int64_t{gridDim.x / (kSquad ? squads.blocks : 1)} * kTeams;
  }

  // The team's shared memory if it was given any, and else `otherwise`.
  template <typename W>
  static __device__ W* Memory(bool in_shared, int64_t size, W* otherwise) {
    if (kSquad || (kBlock && !in_shared)) return otherwise;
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
  return visit(std::type_identity<SquadTeam>());
}

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_SEATING_CUH_
