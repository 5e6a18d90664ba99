#include "kernels/reduce/cpu.h"

#include "kernels/reduce/reducers.h"
#include "kernels/vecdot/pairs.h"
#include "kernels/vecdot/products.h"
#include "kernels/vecdot/vecdot.h"

namespace solvent::kernels {

absl::Status RunOnCpu(const VecdotPlan& plan, UnitRange range,
                      const Operands& operands) {
  return WithSummableType(plan.dtype, [&]<typename T>(T) {
    return ReduceOnCpu(DotReducer<T>{}, PairSource<T>(plan, operands),
                       plan.length, range, operands.outputs[0].data);
  });
}

}  // namespace solvent::kernels
