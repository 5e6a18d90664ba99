// Factor once, solve many: two operations, with the factors as arrays between.

#ifndef SOLVENT_KERNELS_FACTOR_FACTOR_H_
#define SOLVENT_KERNELS_FACTOR_FACTOR_H_

#include <cstdint>
#include <vector>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/operation.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/shapes.h"

namespace solvent::kernels {

// A unit is one matrix. Input: a. Outputs: factors, pivots, status.
struct FactorPlan {
  std::vector<ArraySpec> outputs;
  int64_t units = 0;
  Dtype dtype = Dtype::kFloat64;
  int order = 0;
  Method method = Method::kLu;
};

absl::StatusOr<FactorPlan> PlanFactor(const ArraySpec& a, Method method);

Cost CostOf(const FactorPlan& plan, DeviceKind kind);
absl::Status RunOnCpu(const FactorPlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const FactorPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands);

// A unit is one system. Inputs: factors, pivots, status, b. Outputs: x, status.
// Made-up factors give a meaningless x, but do no harm.
struct SolveFactoredPlan : SystemShapes {};

absl::StatusOr<SolveFactoredPlan> PlanSolveFactored(const ArraySpec& factors,
                                                    const ArraySpec& pivots,
                                                    const ArraySpec& status,
                                                    const ArraySpec& b);

Cost CostOf(const SolveFactoredPlan& plan, DeviceKind kind);
absl::Status RunOnCpu(const SolveFactoredPlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const SolveFactoredPlan& plan,
                           const CudaContext& context, UnitRange range,
                           const Operands& operands);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_FACTOR_FACTOR_H_
