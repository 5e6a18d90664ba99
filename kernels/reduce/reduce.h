// Reductions over any of an array's axes. A unit is one result.
// Input: x. Output: the results.

#ifndef SOLVENT_KERNELS_REDUCE_REDUCE_H_
#define SOLVENT_KERNELS_REDUCE_REDUCE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/operation.h"
#include "kernels/reduce/axis_map.h"
#include "kernels/reduce/reduction.h"

namespace solvent::kernels {

struct ReduceOptions {
  Reduction reduction = Reduction::kSum;
  std::optional<Shape> axes;  // None means all of them.
  bool keepdims = false;
  double ddof = 0;
};

// Element i of result r is x[kept.Offset(r) + reduced.Offset(i)].
struct ReducePlan {
  std::vector<ArraySpec> outputs;
  int64_t units = 0;
  Formula formula;
  int64_t length = 0;  // The number of elements in each result.
  AxisMap kept;
  AxisMap reduced;
  // The lengths of x's runs of reduced and of kept axes, alternately and from
  // the innermost, up to the last that is reduced. They fix both maps.
  Shape runs;
};

// The index from 0 of an `axis` of the array `field`.
absl::StatusOr<int> FindAxis(const char* field, const ArraySpec& array,
                             int64_t axis);

absl::StatusOr<ReducePlan> PlanReduce(const ArraySpec& x,
                                      const ReduceOptions& options);

Cost CostOf(const ReducePlan& plan, DeviceKind kind);
std::string StackKeyOf(const ReducePlan& plan);
ReducePlan Stacked(ReducePlan plan, int64_t units);
absl::Status RunOnCpu(const ReducePlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const ReducePlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_REDUCE_REDUCE_H_
