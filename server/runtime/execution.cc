#include "server/runtime/execution.h"

#include <algorithm>

#include "kernels/core/errors.h"

namespace solvent::server {
namespace {

// How long a cancellation or a short job waits on a long one, by its estimate.
constexpr double kSliceSeconds = 0.05;

}  // namespace

Execution::Execution(const Job& job, const DeviceInfo& device, Stream& stream)
    : job_(job),
      kind_(device.kind),
      in_place_(job.plan.staging_bytes() <= device.in_place_bytes),
      stream_(stream),
      phase_(in_place_ ? Phase::kCompute : Phase::kCopyIn),
      values_(job.plan.values().size()) {}

absl::Status Execution::EnqueueSlice() {
  if (phase_ == Phase::kCopyIn) return CopyIn();
  return phase_ == Phase::kCompute ? Compute() : CopyOut();
}

absl::Status Execution::CopyIn() {
  for (const ValueId input : job_.plan.inputs()) {
    SOLVENT_RETURN_IF_ERROR(Place(input));
    SOLVENT_RETURN_IF_ERROR(
        stream_.CopyIn(job_.Staged(input), values_[input].span));
  }
  phase_ = Phase::kCompute;
  return absl::OkStatus();
}

absl::Status Execution::Compute() {
  const PlannedStep& step = job_.plan.steps()[step_];
  if (next_unit_ == 0) SOLVENT_RETURN_IF_ERROR(BeginStep());

  const int64_t units = step.operation->units();
  const kernels::UnitRange range{next_unit_,
                                 std::min(next_unit_ + slice_units_, units)};
  if (range.size() > 0) {
    SOLVENT_RETURN_IF_ERROR(stream_.Enqueue(
        *step.operation, range,
        {Spans(step.inputs), Spans(step.outputs), scratch_.span}));
  }
  next_unit_ = range.end;
  if (next_unit_ == units) EndStep();
  return absl::OkStatus();
}

absl::Status Execution::CopyOut() {
  for (const ValueId value : job_.plan.returned()) {
    SOLVENT_RETURN_IF_ERROR(
        stream_.CopyOut(values_[value].span, job_.Staged(value)));
  }
  phase_ = Phase::kDone;
  return absl::OkStatus();
}

absl::Status Execution::BeginStep() {
  if (in_place_ && step_ == 0) {
    for (const ValueId input : job_.plan.inputs()) {
      SOLVENT_RETURN_IF_ERROR(Place(input));
    }
  }
  const PlannedStep& step = job_.plan.steps()[step_];
  for (const ValueId output : step.outputs) {
    SOLVENT_RETURN_IF_ERROR(Place(output));
  }
  const kernels::Cost cost = step.operation->CostOn(kind_);
  const double units = std::min(kSliceSeconds / cost.seconds_per_unit,
                                static_cast<double>(step.operation->units()));
  slice_units_ = std::max<int64_t>(static_cast<int64_t>(units), 1);
  return Allocate(cost.scratch_bytes, scratch_);
}

void Execution::EndStep() {
  scratch_ = {};
  for (size_t i = 0; i < values_.size(); ++i) {
    if (job_.plan.values()[i].last_step == step_) values_[i] = {};
  }
  next_unit_ = 0;
  if (++step_ == std::ssize(job_.plan.steps())) {
    phase_ = in_place_ ? Phase::kDone : Phase::kCopyOut;
  }
}

absl::Status Execution::Place(ValueId value) {
  const PlannedValue& planned = job_.plan.values()[value];
  if (!in_place_ || !planned.staging_offset || planned.spec.bytes() == 0) {
    return Allocate(planned.spec.bytes(), values_[value]);
  }
  SOLVENT_ASSIGN_OR_RETURN(values_[value].span,
                           stream_.Borrow(job_.Staged(value)));
  return absl::OkStatus();
}

absl::Status Execution::Allocate(int64_t bytes, Memory& memory) {
  if (bytes == 0) return absl::OkStatus();
  SOLVENT_ASSIGN_OR_RETURN(memory.buffer, stream_.Allocate(bytes));
  memory.span = {memory.buffer.get(), bytes};
  return absl::OkStatus();
}

std::vector<kernels::DeviceSpan> Execution::Spans(
    const std::vector<ValueId>& ids) const {
  std::vector<kernels::DeviceSpan> spans;
  spans.reserve(ids.size());
  for (const ValueId id : ids) spans.push_back(values_[id].span);
  return spans;
}

}  // namespace solvent::server
