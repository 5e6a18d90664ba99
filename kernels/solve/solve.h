// Batched `a x = b` by LU with partial pivoting. A unit is one system.
// Inputs: a, b. Outputs: x, status.

#ifndef SOLVENT_KERNELS_SOLVE_SOLVE_H_
#define SOLVENT_KERNELS_SOLVE_SOLVE_H_

#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/broadcast.h"
#include "kernels/core/operation.h"

namespace solvent::kernels {

struct SolvePlan {
  std::vector<ArraySpec> outputs;
  int64_t units = 0;
  Dtype dtype = Dtype::kFloat64;
  int order = 0;    // n.
  int columns = 0;  // Right-hand sides of each system.
  Broadcast batch;  // From a system to its a (first) and its b (second).
  bool shares_inputs = false;  // Whether an a or a b serves several systems.
};

absl::StatusOr<SolvePlan> PlanSolve(const ArraySpec& a, const ArraySpec& b);

Cost CostOf(const SolvePlan& plan, DeviceKind kind);
std::string StackKeyOf(const SolvePlan& plan);
SolvePlan Stacked(const SolvePlan& plan, int64_t units);
absl::Status RunOnCpu(const SolvePlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const SolvePlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SOLVE_SOLVE_H_
