// A validated job: its arrays, its steps, and the memory they need. Pure.

#ifndef SOLVENT_SERVER_JOB_PLAN_H_
#define SOLVENT_SERVER_JOB_PLAN_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/core/array_spec.h"
#include "kernels/core/operation.h"

namespace solvent::server {

// With kMaxArrayBytes, these keep every sum of a job's sizes within 64 bits.
inline constexpr int kMaxSteps = 256;
inline constexpr int kMaxInputs = 1024;

// An index into JobPlan::values().
using ValueId = int;

struct PlannedValue {
  kernels::ArraySpec spec;
  // Where it lies in the job's staging, if it is an input or is returned.
  std::optional<int64_t> staging_offset;
  // The step after which its device memory is freed, unless it is returned.
  std::optional<int> last_step;
};

struct PlannedStep {
  std::unique_ptr<const kernels::Operation> operation;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
};

struct JobNeeds {
  int64_t device_bytes = 0;  // At the peak, scratch included.
  double seconds = 0;
};

class JobPlan {
 public:
  ValueId AddInput(const kernels::ArraySpec& spec);
  // `operation` must have been planned for the specs of `inputs`.
  const PlannedStep& AddStep(
      std::unique_ptr<const kernels::Operation> operation,
      std::vector<ValueId> inputs);
  // Call at most once for a step's output, after the last AddStep.
  void Return(ValueId value);

  const std::vector<PlannedValue>& values() const { return values_; }
  const std::vector<PlannedStep>& steps() const { return steps_; }
  const std::vector<ValueId>& inputs() const { return inputs_; }
  const std::vector<ValueId>& returned() const { return returned_; }

  // Host memory for the inputs and the returned values together.
  int64_t staging_bytes() const { return staging_bytes_; }
  JobNeeds NeedsOn(kernels::DeviceKind kind) const;

 private:
  void Stage(PlannedValue& value);

  std::vector<PlannedValue> values_;
  std::vector<PlannedStep> steps_;
  std::vector<ValueId> inputs_;
  std::vector<ValueId> returned_;
  int64_t staging_bytes_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_JOB_PLAN_H_
