// Reductions over a whole array or one axis. A unit is one result.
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

namespace solvent::kernels {

enum class Reduction {
  kSum,
  kMean,
  kVar,
  kStd,
  kMin,
  kMax,
  kArgmin,
  kArgmax,
  kNorm1,
  kNorm2,
  kNormInfinity,
};

struct ReduceOptions {
  Reduction reduction = Reduction::kSum;
  std::optional<int64_t> axis;  // None means every element.
  bool keepdims = false;
  double ddof = 0;
};

// x is seen as [units / stride, length, stride] and reduced along the middle.
struct ReducePlan {
  std::vector<ArraySpec> outputs;
  int64_t units = 0;
  Dtype dtype = Dtype::kFloat64;
  Reduction reduction = Reduction::kSum;
  double ddof = 0;
  int64_t length = 0;
  int64_t stride = 1;
};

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
