// Reductions of the segments into which offsets divide a vector. A unit is one
// segment; with none, there is still one unit, which checks the only offset.
// Inputs: values and offsets. Output: the results.

#ifndef SOLVENT_KERNELS_SEGMENTS_SEGMENTS_H_
#define SOLVENT_KERNELS_SEGMENTS_SEGMENTS_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/operation.h"
#include "kernels/reduce/reduction.h"

namespace solvent::kernels {

struct SegmentsPlan {
  UnitRange SegmentsIn(UnitRange range) const {
    return {range.begin, std::min(range.end, segments)};
  }

  std::vector<ArraySpec> outputs;
  int64_t units = 0;
  Formula formula;
  int64_t segments = 0;
  int64_t values = 0;
};

absl::StatusOr<SegmentsPlan> PlanSegments(const ArraySpec& values,
                                          const ArraySpec& offsets,
                                          Reduction reduction, double ddof = 0);

Cost CostOf(const SegmentsPlan& plan, DeviceKind kind);
absl::Status RunOnCpu(const SegmentsPlan& plan, UnitRange range,
                      const Operands& operands);
absl::Status EnqueueOnCuda(const SegmentsPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SEGMENTS_SEGMENTS_H_
