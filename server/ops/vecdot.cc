#include "kernels/vecdot/vecdot.h"

#include "server/ops/binding.h"

namespace solvent::server {

absl::StatusOr<ValueIds> BindVecdot(const v1::Step& step,
                                    const ValueIds& inputs, JobPlan& job) {
  const int64_t axis = step.vecdot().has_axis() ? step.vecdot().axis() : -1;
  return AddOperation(
      job, kernels::PlanVecdot(job.spec(inputs[0]), job.spec(inputs[1]), axis),
      inputs);
}

}  // namespace solvent::server
