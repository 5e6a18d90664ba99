#include <utility>

#include "kernels/core/errors.h"
#include "kernels/dense/cpu.h"
#include "kernels/dense/library.h"
#include "kernels/factor/factor.h"
#include "kernels/factor/groups.h"

namespace solvent::kernels {
namespace {

absl::Status CheckCompanion(const char* field, const ArraySpec& given,
                            const ArraySpec& expected) {
  if (given == expected) return absl::OkStatus();
  return Error(
      given.dtype() == expected.dtype() ? Reason::kBadShape : Reason::kBadDtype,
      field, " is ", NameOf(given.dtype()), " ", ShapeText(given.shape()),
      "; expected ", NameOf(expected.dtype()), " ", ShapeText(expected.shape()),
      ", as factor makes beside those factors");
}

}  // namespace

absl::StatusOr<FactorPlan> PlanFactor(const ArraySpec& a, Method method) {
  SOLVENT_RETURN_IF_ERROR(CheckMatrices("a", a));
  Shape pivots_shape(a.shape().begin(), a.shape().end());
  pivots_shape.back() = sizeof(PivotRow) / sizeof(int32_t);
  SOLVENT_ASSIGN_OR_RETURN(const ArraySpec pivots,
                           ArraySpec::Create(Dtype::kInt32, pivots_shape));
  SOLVENT_ASSIGN_OR_RETURN(
      const ArraySpec status,
      ArraySpec::Create(Dtype::kUint8, a.shape().first(a.rank() - 2)));
  return FactorPlan{.outputs = {a, pivots, status},
                    .units = status.elements(),
                    .dtype = a.dtype(),
                    .order = static_cast<int>(a.shape().back()),
                    .method = method};
}

Cost CostOf(const FactorPlan& plan, DeviceKind kind) {
  Carver carver;
  WithInexactType(plan.dtype, [&]<typename T>(T) {
    if (kind == DeviceKind::kCpu) {
      [[maybe_unused]] const CpuSolver<T> layout(plan.order, 0, carver);
    } else if (plan.order > kMaxBlockOrder) {
      [[maybe_unused]] const LibraryFactorer<T> layout(
          plan.order, LibraryGroupOf(plan), carver);
    }
  });
  return {.scratch_bytes = carver.bytes(),
          .seconds_per_unit = SecondsToFactor(kind, plan.dtype, plan.order),
          .independent = true};
}

absl::StatusOr<SolveFactoredPlan> PlanSolveFactored(const ArraySpec& factors,
                                                    const ArraySpec& pivots,
                                                    const ArraySpec& status,
                                                    const ArraySpec& b) {
  SOLVENT_ASSIGN_OR_RETURN(SystemShapes shapes,
                           MatchSystems("factors", factors, b));
  SOLVENT_ASSIGN_OR_RETURN(const FactorPlan made,
                           PlanFactor(factors, Method::kLu));
  SOLVENT_RETURN_IF_ERROR(CheckCompanion("pivots", pivots, made.outputs[1]));
  SOLVENT_RETURN_IF_ERROR(CheckCompanion("status", status, made.outputs[2]));
  return SolveFactoredPlan{std::move(shapes)};
}

Cost CostOf(const SolveFactoredPlan& plan, DeviceKind kind) {
  Carver carver;
  WithInexactType(plan.dtype, [&]<typename T>(T) {
    if (kind == DeviceKind::kCpu) {
      [[maybe_unused]] const CpuSolver<T> layout(
          plan.order, CpuGroupOf(plan) * plan.columns, carver);
    } else if (plan.order <= kMaxBlockOrder) {
      carver.Take<Findings>(plan.units);
    } else {
      [[maybe_unused]] const LibrarySubstituter<T> layout(
          plan.order, plan.columns, LibraryGroupOf(plan), carver);
    }
  });
  return {.scratch_bytes = carver.bytes(),
          .seconds_per_unit =
              SecondsToSubstitute(kind, plan.dtype, plan.order, plan.columns),
          .independent = true};
}

}  // namespace solvent::kernels
