#include "kernels/topk/topk.h"

#include "server/ops/binding.h"

namespace solvent::server {

absl::StatusOr<ValueIds> BindTopk(const v1::Step& step, const ValueIds& inputs,
                                  JobPlan& job) {
  const v1::TopkOptions& message = step.topk();
  kernels::TopkOptions options{.k = message.k(),
                               .smallest = message.smallest()};
  if (message.has_axis()) options.axis = message.axis();
  return AddOperation(job, kernels::PlanTopk(job.spec(inputs[0]), options),
                      inputs);
}

}  // namespace solvent::server
