#include "kernels/solve/cuda.h"

#include "kernels/solve/tuning.h"

namespace solvent::kernels {

absl::Status EnqueueOnCuda(const SolvePlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands) {
  return WithFloatType(plan.dtype, [&]<typename T>(T) {
    return plan.order <= kMaxSmallOrder
               ? EnqueueFused<T>(plan, context, range, operands)
               : EnqueueWithLibrary<T>(plan, context, range, operands);
  });
}

}  // namespace solvent::kernels
