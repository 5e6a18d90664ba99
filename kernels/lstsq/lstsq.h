// Batched least squares by Householder QR, as two operations, so that a matrix
// is factored once however many systems share it.

#ifndef SOLVENT_KERNELS_LSTSQ_LSTSQ_H_
#define SOLVENT_KERNELS_LSTSQ_LSTSQ_H_

#include <cstdint>
#include <vector>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/broadcast.h"
#include "kernels/core/operation.h"
#include "kernels/lstsq/form.h"

namespace solvent::kernels::lstsq {

// A unit is one matrix. Input: a. Output: factors.
struct FactorPlan {
  std::vector<ArraySpec> outputs;
  int64_t units = 0;
  Form form;
};

// A unit is one system. Inputs: factors, b. Outputs: x, status.
struct SolvePlan {
  std::vector<ArraySpec> outputs;
  int64_t units = 0;
  Form form;
  int64_t sides = 0;  // Right-hand sides of each system.
  Broadcast batch;    // From a system to its a (first) and its b (second).
};

struct Plans {
  FactorPlan factor;
  SolvePlan solve;
};

absl::StatusOr<Plans> Plan(const ArraySpec& a, const ArraySpec& b, bool refine);

Cost CostOf(const FactorPlan& plan, DeviceKind kind);
absl::Status RunOnCpu(const FactorPlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const FactorPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands);

Cost CostOf(const SolvePlan& plan, DeviceKind kind);
absl::Status RunOnCpu(const SolvePlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const SolvePlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands);

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_LSTSQ_H_
