#include "kernels/ragged/ragged.h"

#include <utility>

#include "kernels/core/errors.h"
#include "server/ops/binding.h"

namespace solvent::server {

absl::StatusOr<ValueIds> BindSolveRagged(const v1::Step&,
                                         const ValueIds& inputs, JobPlan& job) {
  const ValueId offsets = inputs[2];
  absl::StatusOr<kernels::RaggedPlan> plan = kernels::PlanRagged(
      job.spec(inputs[0]), job.spec(inputs[1]), job.spec(offsets));
  SOLVENT_RETURN_IF_ERROR(plan.status());
  SOLVENT_ASSIGN_OR_RETURN(
      const ValueIds starts,
      AddOperation(job, PlanRaggedStarts(*plan, job.spec(offsets)), {offsets}));
  return AddOperation(job, std::move(plan),
                      {inputs[0], inputs[1], offsets, starts[0]});
}

}  // namespace solvent::server
