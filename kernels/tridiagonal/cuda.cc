#include "kernels/tridiagonal/cuda.h"

#include "kernels/core/errors.h"

namespace solvent::kernels {

absl::Status EnqueueOnCuda(const TridiagonalPlan& plan,
                           const CudaContext& context, UnitRange range,
                           const Operands& operands) {
  return WithInexactType(plan.dtype, [&]<typename T>(T) {
    const tridiagonal::Systems<T> systems(plan, range, operands);
    if (plan.order <= tridiagonal::kMaxShortOrder) {
      return EnqueueShort(context, systems);
    }
    Carver carver(operands.scratch);
    const tridiagonal::Scratch<T> scratch(plan, carver);
    SOLVENT_RETURN_IF_ERROR(EnqueueDominant(context, systems, scratch.attempt));
    return EnqueueDeclined(context, systems, scratch);
  });
}

}  // namespace solvent::kernels
