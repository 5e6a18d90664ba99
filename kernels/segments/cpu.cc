#include "kernels/reduce/cpu.h"

#include "kernels/core/errors.h"
#include "kernels/reduce/reducers.h"
#include "kernels/segments/offsets.h"
#include "kernels/segments/segments.h"

namespace solvent::kernels {
namespace {

// Those at both ends of each of `segments`.
absl::Status CheckOffsets(const Offsets& offsets, UnitRange segments) {
  for (int64_t i = segments.begin; i <= segments.end; ++i) {
    const Refusal refusal = offsets.Check(i);
    if (refusal.kind != Refusal::Kind::kNone) return ToStatus(refusal);
  }
  return absl::OkStatus();
}

template <typename Reducer>
absl::Status ReduceSegments(const Reducer& reducer, const int64_t* offsets,
                            UnitRange segments, const Operands& operands) {
  const auto* values = operands.inputs[0].as<const typename Reducer::Element>();
  Refusal refusal;
  for (int64_t i = segments.begin; i < segments.end; ++i) {
    const int64_t length = offsets[i + 1] - offsets[i];
    CpuTotal<Reducer> total;
    ForEachCpuSlice(length, [&](int64_t start) {
      total.Fold(reducer, values + offsets[i], start, length);
    });
    reducer.Store(total.UpTo(length),
                  {operands.outputs[0].data, i, length, &refusal});
  }
  return ToStatus(refusal);
}

}  // namespace

absl::Status RunOnCpu(const SegmentsPlan& plan, UnitRange range,
                      const Operands& operands) {
  const Offsets offsets{operands.inputs[1].as<const int64_t>(), plan.values};
  const UnitRange segments = plan.SegmentsIn(range);
  SOLVENT_RETURN_IF_ERROR(CheckOffsets(offsets, segments));
  absl::Status status = WithReducer(plan.formula, [&](const auto& reducer) {
    return ReduceSegments(reducer, offsets.data, segments, operands);
  });
  // A later bad offset outranks an overflow, as on a GPU, whose ranges are
  // long.
  if (!status.ok()) {
    SOLVENT_RETURN_IF_ERROR(
        CheckOffsets(offsets, {segments.end, plan.segments}));
  }
  return status;
}

}  // namespace solvent::kernels
