// The sum of conj(x) y along an axis, with the other axes broadcast. A unit is
// one result. Inputs: x and y. Output: the results.

#ifndef SOLVENT_KERNELS_VECDOT_VECDOT_H_
#define SOLVENT_KERNELS_VECDOT_VECDOT_H_

#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/broadcast.h"
#include "kernels/core/operation.h"

namespace solvent::kernels {

// Each input is seen as [any, length, stride], whose vectors are the members of
// its batch.
struct VecdotPlan {
  std::vector<ArraySpec> outputs;
  int64_t units = 0;
  Dtype dtype = Dtype::kFloat64;
  int64_t length = 0;
  int64_t x_stride = 1;
  int64_t y_stride = 1;
  Broadcast batches;
  bool repeats = false;  // Whether any vector serves other than one result.
};

absl::StatusOr<VecdotPlan> PlanVecdot(const ArraySpec& x, const ArraySpec& y,
                                      int64_t axis = -1);

Cost CostOf(const VecdotPlan& plan, DeviceKind kind);
std::string StackKeyOf(const VecdotPlan& plan);
VecdotPlan Stacked(VecdotPlan plan, int64_t units);
absl::Status RunOnCpu(const VecdotPlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const VecdotPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_VECDOT_VECDOT_H_
