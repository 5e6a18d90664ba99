// Two operations that measure a solve whose factors were kept.

#ifndef SOLVENT_KERNELS_DIAGNOSE_DIAGNOSE_H_
#define SOLVENT_KERNELS_DIAGNOSE_DIAGNOSE_H_

#include <cstdint>
#include <vector>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/operation.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/shapes.h"

namespace solvent::kernels {

// A unit is one matrix. Inputs: a, and its factors, pivots and status by
// `method`. Output: rcond.
struct ConditionPlan {
  std::vector<ArraySpec> outputs;
  int64_t units = 0;
  Dtype dtype = Dtype::kFloat64;
  int order = 0;
  Method method = Method::kLu;
};

// `a` has been planned for already.
absl::StatusOr<ConditionPlan> PlanCondition(const ArraySpec& a, Method method);

Cost CostOf(const ConditionPlan& plan, DeviceKind kind);
absl::Status RunOnCpu(const ConditionPlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const ConditionPlan& plan,
                           const CudaContext& context, UnitRange range,
                           const Operands& operands);

// A unit is one system. Inputs: a, its pivots and rcond, b, x and status.
// Outputs: the status that the figures call for, backward_error and rcond.
struct VerdictPlan : SystemShapes {
  Method method = Method::kLu;
};

absl::StatusOr<VerdictPlan> PlanVerdict(SystemShapes solved, Method method);

Cost CostOf(const VerdictPlan& plan, DeviceKind kind);
absl::Status RunOnCpu(const VerdictPlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const VerdictPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DIAGNOSE_DIAGNOSE_H_
