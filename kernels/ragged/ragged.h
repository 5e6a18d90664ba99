// Systems of different orders, laid end to end. Two operations: the first
// checks the offsets, and the second runs only if they passed, and trusts them.

#ifndef SOLVENT_KERNELS_RAGGED_RAGGED_H_
#define SOLVENT_KERNELS_RAGGED_RAGGED_H_

#include <cstdint>
#include <vector>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/operation.h"

namespace solvent::kernels {

// A member's team solves for its right-hand sides in turn, and cannot be
// stopped.
inline constexpr int kMaxRaggedColumns = 4096;

// A unit is one system. Inputs: a, b, offsets, starts. Outputs: x, status.
struct RaggedPlan {
  std::vector<ArraySpec> outputs;
  int64_t units = 0;
  Dtype dtype = Dtype::kFloat64;
  int64_t elements = 0;  // Of a.
  int64_t rows = 0;      // Of b.
  int columns = 0;
  int max_order = 0;  // That arrays of these sizes could hold.
};

absl::StatusOr<RaggedPlan> PlanRagged(const ArraySpec& a, const ArraySpec& b,
                                      const ArraySpec& offsets);

Cost CostOf(const RaggedPlan& plan, DeviceKind kind);
absl::Status RunOnCpu(const RaggedPlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const RaggedPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands);

// One unit. Input: offsets. Output: starts, where each matrix begins in a and,
// last, where they end.
struct RaggedStartsPlan {
  std::vector<ArraySpec> outputs;
  int64_t units = 1;
  int64_t systems = 0;
  int64_t elements = 0;
  int64_t rows = 0;
  int columns = 0;
};

absl::StatusOr<RaggedStartsPlan> PlanRaggedStarts(const RaggedPlan& solve,
                                                  const ArraySpec& offsets);

Cost CostOf(const RaggedStartsPlan& plan, DeviceKind kind);
absl::Status RunOnCpu(const RaggedStartsPlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const RaggedStartsPlan& plan,
                           const CudaContext& context, UnitRange range,
                           const Operands& operands);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_RAGGED_RAGGED_H_
