// Converts an array to another dtype. A unit is one element.
// Input: x. Output: result.

#ifndef SOLVENT_KERNELS_CAST_CAST_H_
#define SOLVENT_KERNELS_CAST_CAST_H_

#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/operation.h"

namespace solvent::kernels {

struct CastPlan {
  std::vector<ArraySpec> outputs;
  int64_t units = 0;
  Dtype from = Dtype::kFloat64;
  Dtype to = Dtype::kFloat64;
};

absl::StatusOr<CastPlan> PlanCast(const ArraySpec& x, Dtype dtype);

Cost CostOf(const CastPlan& plan, DeviceKind kind);
std::string StackKeyOf(const CastPlan& plan);
CastPlan Stacked(const CastPlan& plan, int64_t units);
absl::Status RunOnCpu(const CastPlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const CastPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CAST_CAST_H_
