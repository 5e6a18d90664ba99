#include "kernels/lstsq/lstsq.h"

#include "server/ops/binding.h"

namespace solvent::server {

absl::StatusOr<ValueIds> BindLstsq(const v1::Step& step, const ValueIds& inputs,
                                   JobPlan& job) {
  SOLVENT_ASSIGN_OR_RETURN(
      const kernels::lstsq::Plans plans,
      kernels::lstsq::Plan(job.spec(inputs[0]), job.spec(inputs[1]),
                           step.lstsq().refine()));
  const ValueId factors =
      job.AddStep(kernels::MakeOperation(plans.factor), {inputs[0]}).outputs[0];
  return job.AddStep(kernels::MakeOperation(plans.solve), {factors, inputs[1]})
      .outputs;
}

}  // namespace solvent::server
