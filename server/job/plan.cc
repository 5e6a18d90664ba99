#include "server/job/plan.h"

#include <algorithm>
#include <utility>

#include "kernels/core/portable.h"
#include "kernels/core/span.h"

namespace solvent::server {
namespace {

int64_t AlignedBytes(const PlannedValue& value) {
  return kernels::RoundUp(value.spec.bytes(), kernels::kAlignment);
}

}  // namespace

ValueId JobPlan::AddInput(const kernels::ArraySpec& spec) {
  inputs_.push_back(static_cast<ValueId>(values_.size()));
  values_.push_back({.spec = spec, .last_step = 0});
  Stage(values_.back());
  return inputs_.back();
}

const PlannedStep& JobPlan::AddStep(
    std::unique_ptr<const kernels::Operation> operation,
    std::vector<ValueId> inputs) {
  const auto index = static_cast<int>(steps_.size());
  for (const ValueId input : inputs) values_[input].last_step = index;
  std::vector<ValueId> outputs;
  for (const kernels::ArraySpec& spec : operation->outputs()) {
    outputs.push_back(static_cast<ValueId>(values_.size()));
    values_.push_back({.spec = spec, .last_step = index});
  }
  steps_.push_back(
      {std::move(operation), std::move(inputs), std::move(outputs)});
  return steps_.back();
}

void JobPlan::Return(ValueId value) {
  returned_.push_back(value);
  values_[value].last_step.reset();
  Stage(values_[value]);
}

JobNeeds JobPlan::NeedsOn(kernels::DeviceKind kind) const {
  std::vector<int64_t> freed_after(steps_.size());
  for (const PlannedValue& value : values_) {
    if (value.last_step) freed_after[*value.last_step] += AlignedBytes(value);
  }

  JobNeeds needs;
  int64_t live = 0;
  for (const ValueId input : inputs_) live += AlignedBytes(values_[input]);
  for (size_t i = 0; i < steps_.size(); ++i) {
    const kernels::Operation& operation = *steps_[i].operation;
    const kernels::Cost cost = operation.CostOn(kind);
    for (const ValueId output : steps_[i].outputs) {
      live += AlignedBytes(values_[output]);
    }
    needs.device_bytes =
        std::max(needs.device_bytes, live + cost.scratch_bytes);
    needs.seconds +=
        cost.seconds_per_unit * static_cast<double>(operation.units());
    live -= freed_after[i];
  }
  return needs;
}

void JobPlan::Stage(PlannedValue& value) {
  value.staging_offset = staging_bytes_;
  staging_bytes_ += AlignedBytes(value);
}

}  // namespace solvent::server
