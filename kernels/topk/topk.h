// The k best elements along an axis, in order. A unit is one row: the elements
// along that axis. Input: x. Outputs: values, indices.

#ifndef SOLVENT_KERNELS_TOPK_TOPK_H_
#define SOLVENT_KERNELS_TOPK_TOPK_H_

#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/operation.h"

namespace solvent::kernels {

struct TopkOptions {
  int64_t k = 0;
  int64_t axis = -1;
  bool smallest = false;
};

struct TopkPlan {
  std::vector<ArraySpec> outputs;
  int64_t units = 0;  // None if k is 0.
  Dtype dtype = Dtype::kFloat64;
  int64_t k = 0;
  bool smallest = false;
  int64_t length = 0;  // Of a row.
  int64_t stride = 1;  // Between a row's elements, in x and in the outputs.
};

absl::StatusOr<TopkPlan> PlanTopk(const ArraySpec& x,
                                  const TopkOptions& options);

Cost CostOf(const TopkPlan& plan, DeviceKind kind);
std::string StackKeyOf(const TopkPlan& plan);
TopkPlan Stacked(TopkPlan plan, int64_t units);
absl::Status RunOnCpu(const TopkPlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const TopkPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_TOPK_TOPK_H_
