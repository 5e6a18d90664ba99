// The scratch layouts, shared with the plans that size them.

#ifndef SOLVENT_KERNELS_LSTSQ_SCRATCH_H_
#define SOLVENT_KERNELS_LSTSQ_SCRATCH_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/core/operation.h"
#include "kernels/core/span.h"
#include "kernels/core/status.h"
#include "kernels/core/team.h"
#include "kernels/lstsq/arrays.h"
#include "kernels/lstsq/lstsq.h"
#include "kernels/lstsq/tuning.h"

namespace solvent::kernels::lstsq {

// Where the blocks of a launch's squads meet.
struct SquadMeetings {
  struct alignas(128) Arrivals {
    uint32_t count;  // Zero at the launch.
  };
  struct alignas(16) Slot {
    std::byte bytes[kMaxReducedBytes];
  };

  Arrivals arrivals[kMaxSquadBlocks];  // For each squad.
  Slot slots[2][kMaxSquadBlocks];      // For each block.
};

template <typename W>
struct FactorScratch {
  FactorScratch(const FactorPlan& plan, DeviceKind kind, Carver& carver) {
    const Form& form = plan.form;
    if (plan.units == 0) return;
    if (kind == DeviceKind::kCpu) {
      if (UsesLapack(form)) workspace_size = LapackWorkspaceSize(form.columns);
    } else if (FactorRoute(form) == Route::kSquad) {
      meetings = carver.Take<SquadMeetings>(1);
      // Each squad posts two turns of a row for each block, and one more.
      workspace_size = form.columns * 4 * kMaxSquadBlocks;
    } else if (FactorRoute(form) == Route::kCusolver) {
      meetings = carver.Take<SquadMeetings>(1);
      info = carver.Take<int>(1);
      workspace_size = CusolverWorkspaceSize(form);
    }
    workspace = carver.Take<W>(workspace_size);
  }

  SquadMeetings* meetings = nullptr;
  int* info = nullptr;     // Required, but says nothing of the matrix.
  W* workspace = nullptr;  // The library's, or the Slabs' posts.
  int64_t workspace_size = 0;
};

template <typename W>
struct SolveScratch {
  SolveScratch(const SolvePlan& plan, DeviceKind kind, Carver& carver)
      : findings(carver.Take<Findings>(plan.units)) {
    const Form& form = plan.form;
    const int64_t bytes = form.vectors_size() * sizeof(W);
    int64_t wanted = 1;
    if (kind == DeviceKind::kCpu) {
      if (UsesLapack(form) && !form.refine) {
        wanted = kMostPanelSides;
        workspace = carver.Take<W>(LapackWorkspaceSize(kMostPanelSides));
      }
    } else if (SolvesByLibrary(form, plan.units, plan.sides)) {
      by_library = true;
      wanted = std::min(plan.sides, kMostLibrarySides);
      loaded = carver.Take<LoadedSide>(wanted);
      info = carver.Take<int>(1);
      workspace_size = CusolverWorkspaceSize(form, wanted);
      workspace = carver.Take<W>(workspace_size);
    } else if (SolveRoute(form) == Route::kSquad) {
      wanted = CeilDiv(kMaxSquadBlocks, SolveBlocks(form));
      meetings = carver.Take<SquadMeetings>(1);
    } else {
      wanted = bytes > kSureSharedBytes ? kMostBlocksInScratch : 0;
    }
    const int64_t affordable = CeilDiv(kVectorsBytes, bytes + 1);
    slots = std::min({wanted, affordable, plan.units * plan.sides});
    vectors = carver.Take<W>(slots * form.vectors_size());
  }

  Findings* findings;  // Of each system's right-hand sides.
  SquadMeetings* meetings = nullptr;
  bool by_library = false;  // On a GPU. The next four are for that.
  LoadedSide* loaded = nullptr;
  int* info = nullptr;
  W* workspace = nullptr;
  int64_t workspace_size = 0;
  W* vectors = nullptr;  // For `slots` right-hand sides at a time.
  int64_t slots = 0;
};

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_SCRATCH_H_
