// Batched `a x = b`, where each system factors its own matrix and the factors
// are not kept. A unit is one system. Inputs: a, b. Outputs: x, status.

#ifndef SOLVENT_KERNELS_SOLVE_SOLVE_H_
#define SOLVENT_KERNELS_SOLVE_SOLVE_H_

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/operation.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/shapes.h"

namespace solvent::kernels {

struct SolvePlan : SystemShapes {
  Method method = Method::kLu;
};

absl::StatusOr<SolvePlan> PlanSolve(const ArraySpec& a, const ArraySpec& b,
                                    Method method = Method::kLu);

// Whether the work is better done by the two operations of kernels/factor. It
// must be if a matrix serves several systems.
bool ShouldFactorFirst(const SolvePlan& plan);

std::string StackKeyOf(const SolvePlan& plan);
SolvePlan Stacked(const SolvePlan& plan, int64_t units);
Cost CostOf(const SolvePlan& plan, DeviceKind kind);
absl::Status RunOnCpu(const SolvePlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const SolvePlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SOLVE_SOLVE_H_
