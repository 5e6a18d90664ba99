#include <utility>

#include "kernels/core/errors.h"
#include "kernels/dense/tuning.h"
#include "kernels/solve/scratch.h"
#include "kernels/solve/solve.h"

namespace solvent::kernels {

absl::StatusOr<SolvePlan> PlanSolve(const ArraySpec& a, const ArraySpec& b,
                                    Method method) {
  SOLVENT_ASSIGN_OR_RETURN(SystemShapes shapes, MatchSystems("a", a, b));
  return SolvePlan{std::move(shapes), method};
}

bool ShouldFactorFirst(const SolvePlan& plan) {
  return plan.matrices < plan.units ||
         (plan.units > 0 && plan.order <= kMaxBlockOrder &&
          plan.columns > MaxFusedColumns(plan.order));
}

Cost CostOf(const SolvePlan& plan, DeviceKind kind) {
  Carver carver;
  WithInexactType(plan.dtype, [&]<typename T>(T) {
    if (kind == DeviceKind::kCpu) {
      [[maybe_unused]] const CpuSolveScratch<T> layout(plan, carver);
    } else if (!AlwaysFitsBlock(sizeof(T), plan.order)) {
      [[maybe_unused]] const GroupSolveScratch<T> layout(plan, carver);
    }
  });
  return {.scratch_bytes = carver.bytes(),
          .seconds_per_unit =
              SecondsToFactor(kind, plan.dtype, plan.order) +
              SecondsToSubstitute(kind, plan.dtype, plan.order, plan.columns),
          .independent = true};
}

// A library's arithmetic may depend on the size of the batch.
std::string StackKeyOf(const SolvePlan& plan) {
  if (plan.order > kMaxSmallOrder || plan.shares_b) return "";
  return absl::StrCat("solve ", static_cast<int>(plan.method), " ",
                      NameOf(plan.dtype), " ", plan.order, " ", plan.columns);
}

SolvePlan Stacked(const SolvePlan& plan, int64_t units) {
  const auto batch_of = [&](int64_t columns) {
    return ArraySpec::Create(plan.dtype, {units, plan.order, columns}).value();
  };
  return PlanSolve(batch_of(plan.order), batch_of(plan.columns), plan.method)
      .value();
}

}  // namespace solvent::kernels
