// Least squares on the host: a team of one, with LAPACK for the heavy parts.

#include <algorithm>
#include <array>

#include "kernels/core/errors.h"
#include "kernels/lstsq/factor.h"
#include "kernels/lstsq/lapack_qr.h"
#include "kernels/lstsq/lstsq.h"
#include "kernels/lstsq/scratch.h"
#include "kernels/lstsq/solve.h"

namespace solvent::kernels::lstsq {
namespace {

template <typename W>
absl::Status FactorAll(const Matrices<W>& matrices,
                       const FactorScratch<W>& scratch) {
  SoloTeam team;
  const Form& form = matrices.form();
  for (int64_t matrix = 0; matrix < matrices.count(); ++matrix) {
    const Factors<W> factors(form, matrices.home(matrix));
    LoadMatrix(team, form, matrices.a(matrix), factors);
    if (Failed(*factors.findings)) continue;
    if (UsesLapack(form)) {
      SOLVENT_RETURN_IF_ERROR(
          LapackQr<W>(factors, scratch.workspace).Triangulate());
    } else {
      Triangulate(team, factors);
    }
    JudgeRank(team, form, factors);
  }
  return absl::OkStatus();
}

// How many right-hand sides, from `first` on, LAPACK may solve at once.
template <typename W>
int PanelWidth(const Systems<W>& systems, const SolveScratch<W>& scratch,
               int64_t first) {
  if (scratch.slots < kLeastPanelSides) return 0;
  const Factors<W> factors = systems.side(first).factors;
  if (Failed(*factors.findings)) return 0;
  const int64_t most = std::min(scratch.slots, systems.all_sides() - first);
  int width = 1;
  while (width < most && systems.side(first + width).factors.qr == factors.qr) {
    ++width;
  }
  return width;
}

template <typename W>
absl::Status SolvePanel(const Systems<W>& systems,
                        const SolveScratch<W>& scratch, int64_t first,
                        int width) {
  SoloTeam team;
  const Form& form = systems.form();
  const int stride = static_cast<int>(form.vectors_size());
  const auto vector = [&](int j) { return scratch.vectors + j * stride; };
  std::array<LoadedSide, kMostPanelSides> loaded;
  for (int j = 0; j < width; ++j) {
    loaded[j] = LoadPanelSide(team, form, systems.side(first + j), vector(j));
  }

  SOLVENT_RETURN_IF_ERROR(SolveByLibrary(
      LapackQr<W>(systems.side(first).factors, scratch.workspace), form,
      Panel<W>{scratch.vectors, width, stride}));

  for (int j = 0; j < width; ++j) {
    const Side<W> side = systems.side(first + j);
    scratch.findings[side.system] |=
        loaded[j].findings |
        StoreSide(team, form, side, loaded[j].shift, vector(j));
  }
  return absl::OkStatus();
}

template <typename W>
absl::Status SolveAll(const Systems<W>& systems,
                      const SolveScratch<W>& scratch) {
  SoloTeam team;
  std::fill_n(scratch.findings, systems.count(), 0);
  for (int64_t next = 0; next < systems.all_sides();) {
    if (const int width = PanelWidth(systems, scratch, next);
        width >= kLeastPanelSides) {
      SOLVENT_RETURN_IF_ERROR(SolvePanel(systems, scratch, next, width));
      next += width;
    } else {
      const Side<W> side = systems.side(next++);
      scratch.findings[side.system] |=
          SolveSide(team, systems.form(), side, scratch.vectors);
    }
  }
  for (int64_t system = 0; system < systems.count(); ++system) {
    systems.Conclude(system, scratch.findings[system]);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunOnCpu(const FactorPlan& plan, UnitRange range,
                      const Operands& operands) {
  return WithWorkingType(plan.form, [&]<typename W>(W) {
    Carver carver(operands.scratch);
    return FactorAll<W>({plan, range, operands},
                        {plan, DeviceKind::kCpu, carver});
  });
}

absl::Status RunOnCpu(const SolvePlan& plan, UnitRange range,
                      const Operands& operands) {
  return WithWorkingType(plan.form, [&]<typename W>(W) {
    Carver carver(operands.scratch);
    return SolveAll<W>({plan, range, operands},
                       {plan, DeviceKind::kCpu, carver});
  });
}

}  // namespace solvent::kernels::lstsq
