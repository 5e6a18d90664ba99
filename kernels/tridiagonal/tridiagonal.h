// Batched tridiagonal `a x = b`. A unit is one system.
// Inputs: lower, diag, upper, b. Outputs: x, status.
//
// The CPU eliminates with partial pivoting (pivoting.h). A GPU first tries
// cyclic reduction, which is parallel within a system, and pivots only those
// systems that it cannot vouch for (dominance.h).

#ifndef SOLVENT_KERNELS_TRIDIAGONAL_TRIDIAGONAL_H_
#define SOLVENT_KERNELS_TRIDIAGONAL_TRIDIAGONAL_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/broadcast.h"
#include "kernels/core/operation.h"

namespace solvent::kernels {

struct TridiagonalPlan {
  std::vector<ArraySpec> outputs;
  int64_t units = 0;
  Dtype dtype = Dtype::kFloat64;
  int64_t order = 0;  // n.
  // From a system to its member (first) of each input.
  std::array<Broadcast, 4> members;
  bool shares_inputs = false;  // Whether a member serves several systems.
};

absl::StatusOr<TridiagonalPlan> PlanTridiagonal(const ArraySpec& lower,
                                                const ArraySpec& diag,
                                                const ArraySpec& upper,
                                                const ArraySpec& b);

Cost CostOf(const TridiagonalPlan& plan, DeviceKind kind);
std::string StackKeyOf(const TridiagonalPlan& plan);
TridiagonalPlan Stacked(const TridiagonalPlan& plan, int64_t units);
absl::Status RunOnCpu(const TridiagonalPlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const TridiagonalPlan& plan,
                           const CudaContext& context, UnitRange range,
                           const Operands& operands);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_TRIDIAGONAL_TRIDIAGONAL_H_
