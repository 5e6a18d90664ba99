#include <algorithm>

#include "kernels/core/errors.h"
#include "kernels/segments/segments.h"
#include "kernels/segments/tasks.h"

namespace solvent::kernels {

absl::StatusOr<SegmentsPlan> PlanSegments(const ArraySpec& values,
                                          const ArraySpec& offsets,
                                          Reduction reduction, double ddof) {
  const Formula formula{values.dtype(), reduction, ddof};
  SOLVENT_ASSIGN_OR_RETURN(const Dtype dtype, ResultDtype("values", formula));
  if (values.rank() != 1) {
    return Error(Reason::kBadShape, "values has shape ",
                 ShapeText(values.shape()), "; expected a vector");
  }
  SOLVENT_RETURN_IF_ERROR(CheckOffsetsSpec(offsets));
  const int64_t segments = offsets.elements() - 1;
  const absl::StatusOr<ArraySpec> result = ArraySpec::Create(dtype, {segments});
  SOLVENT_RETURN_IF_ERROR(Within("result", result.status()));
  return SegmentsPlan{.outputs = {*result},
                      .units = std::max<int64_t>(segments, 1),
                      .formula = formula,
                      .segments = segments,
                      .values = values.elements()};
}

Cost CostOf(const SegmentsPlan& plan, DeviceKind kind) {
  // A plan cannot see the lengths, only their greatest possible mean.
  const double work =
      static_cast<double>(plan.values) / static_cast<double>(plan.units) + 4;
  if (kind == DeviceKind::kCpu) return {.seconds_per_unit = work * 4e-9};
  const int64_t state_bytes = StateBytes(plan.formula);
  return {.scratch_bytes = SegmentsScratch(plan, state_bytes, Carver()).bytes,
          .seconds_per_unit = work * 5e-12};
}

}  // namespace solvent::kernels
