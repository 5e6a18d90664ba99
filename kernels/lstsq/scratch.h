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
#include "kernels/lstsq/lstsq.h"
#include "kernels/lstsq/tuning.h"

namespace solvent::kernels::lstsq {

template <typename W>
struct FactorScratch {
  FactorScratch(const FactorPlan& plan, DeviceKind kind, Carver& carver) {
    const Form& form = plan.form;
    if (plan.units == 0) return;
    if (kind == DeviceKind::kCpu) {
      if (UsesLapack(form)) workspace_size = LapackWorkspaceSize(form.columns);
    } else if (FactorRoute(form) >= Route::kGrid) {
      meeting = carver.Take<std::byte>(kGridTeamBytes);
      info = carver.Take<int>(1);
      if (FactorRoute(form) == Route::kCusolver) {
        workspace_size = CusolverWorkspaceSize(form);
      }
    }
    workspace = carver.Take<W>(workspace_size);
  }

  std::byte* meeting = nullptr;  // A GridTeam's.
  int* info = nullptr;           // Required, but says nothing of the matrix.
  W* workspace = nullptr;        // The library's.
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
    } else if (SolveRoute(form) == Route::kGrid) {
      meeting = carver.Take<std::byte>(kGridTeamBytes);
    } else {
      wanted = bytes > kSureSharedBytes ? kMostBlocksInScratch : 0;
    }
    const int64_t affordable = CeilDiv(kVectorsBytes, bytes + 1);
    slots = std::min({wanted, affordable, plan.units * plan.sides});
    vectors = carver.Take<W>(slots * form.vectors_size());
  }

  Findings* findings;  // Of each system's right-hand sides.
  std::byte* meeting = nullptr;
  W* workspace = nullptr;
  W* vectors = nullptr;  // For `slots` right-hand sides at a time.
  int64_t slots = 0;
};

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_SCRATCH_H_
