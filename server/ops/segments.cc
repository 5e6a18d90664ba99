#include "kernels/segments/segments.h"

#include "kernels/core/errors.h"
#include "server/ops/binding.h"
#include "server/ops/reduce.h"

namespace solvent::server {

absl::StatusOr<ValueIds> BindSegmentReduce(const v1::Step& step,
                                           const ValueIds& inputs,
                                           JobPlan& job) {
  const v1::SegmentReduceOptions& options = step.segment_reduce();
  SOLVENT_ASSIGN_OR_RETURN(const kernels::Reduction reduction,
                           ReductionOf(options.op(), options.ord()));
  return AddOperation(
      job,
      kernels::PlanSegments(job.spec(inputs[0]), job.spec(inputs[1]), reduction,
                            options.ddof()),
      inputs);
}

}  // namespace solvent::server
