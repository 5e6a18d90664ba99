#include "server/ops/reduce.h"

#include "kernels/core/errors.h"
#include "kernels/reduce/reduce.h"
#include "server/ops/binding.h"

namespace solvent::server {
namespace {

using kernels::Error;
using kernels::Reason;
using kernels::Reduction;

absl::StatusOr<Reduction> NormOf(v1::NormOrder ord) {
  switch (ord) {
    case v1::NORM_ORDER_ONE:
      return Reduction::kNorm1;
    case v1::NORM_ORDER_UNSPECIFIED:
    case v1::NORM_ORDER_TWO:
      return Reduction::kNorm2;
    case v1::NORM_ORDER_INFINITY:
      return Reduction::kNormInfinity;
    default:
      return Error(Reason::kBadOption, "ord is ", static_cast<int>(ord),
                   "; expected NORM_ORDER_ONE, NORM_ORDER_TWO or "
                   "NORM_ORDER_INFINITY");
  }
}

absl::StatusOr<Reduction> FindReduction(v1::ReduceOp op, v1::NormOrder ord) {
  switch (op) {
    case v1::REDUCE_OP_SUM:
      return Reduction::kSum;
    case v1::REDUCE_OP_MEAN:
      return Reduction::kMean;
    case v1::REDUCE_OP_VAR:
      return Reduction::kVar;
    case v1::REDUCE_OP_STD:
      return Reduction::kStd;
    case v1::REDUCE_OP_MIN:
      return Reduction::kMin;
    case v1::REDUCE_OP_MAX:
      return Reduction::kMax;
    case v1::REDUCE_OP_ARGMIN:
      return Reduction::kArgmin;
    case v1::REDUCE_OP_ARGMAX:
      return Reduction::kArgmax;
    case v1::REDUCE_OP_NORM:
      return NormOf(ord);
    default:
      return Error(Reason::kUnknownOperation, "op is ", static_cast<int>(op),
                   "; expected a reduction from REDUCE_OP_SUM to ",
                   v1::ReduceOp_Name(v1::ReduceOp_MAX));
  }
}

}  // namespace

absl::StatusOr<Reduction> ReductionOf(v1::ReduceOp op, v1::NormOrder ord) {
  SOLVENT_ASSIGN_OR_RETURN(const Reduction reduction, FindReduction(op, ord));
  if (op != v1::REDUCE_OP_NORM && ord != v1::NORM_ORDER_UNSPECIFIED) {
    return Error(Reason::kBadOption, "ord is ", static_cast<int>(ord),
                 "; expected none, since only norm takes it");
  }
  return reduction;
}

absl::StatusOr<ValueIds> BindReduce(const v1::Step& step,
                                    const ValueIds& inputs, JobPlan& job) {
  const v1::ReduceOptions& message = step.reduce();
  kernels::ReduceOptions options{.keepdims = message.keepdims(),
                                 .ddof = message.ddof()};
  SOLVENT_ASSIGN_OR_RETURN(options.reduction,
                           ReductionOf(message.op(), message.ord()));
  if (!message.axes().empty() || message.no_axes()) {
    options.axes.emplace(message.axes().begin(), message.axes().end());
  }
  return AddOperation(job, kernels::PlanReduce(job.spec(inputs[0]), options),
                      inputs);
}

}  // namespace solvent::server
