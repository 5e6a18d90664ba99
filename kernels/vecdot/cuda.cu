#include "kernels/reduce/levels.cuh"
#include "kernels/reduce/reducers.h"
#include "kernels/vecdot/pairs.h"
#include "kernels/vecdot/products.h"
#include "kernels/vecdot/vecdot.h"

namespace solvent::kernels {

absl::Status EnqueueOnCuda(const VecdotPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands) {
  return WithSummableType(plan.dtype, [&]<typename T>(T) {
    return LaunchLevels(context, DotReducer<T>{}, PairSource<T>(plan, operands),
                        LayoutOf(plan), range, operands);
  });
}

}  // namespace solvent::kernels
