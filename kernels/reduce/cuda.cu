#include "kernels/reduce/levels.cuh"
#include "kernels/reduce/partition.h"
#include "kernels/reduce/reduce.h"
#include "kernels/reduce/reducers.h"
#include "kernels/reduce/short_lines.cuh"
#include "kernels/reduce/sources.h"
#include "kernels/reduce/tuning.h"

namespace solvent::kernels {

absl::Status EnqueueOnCuda(const ReducePlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands) {
  const Layout layout = LayoutOf(plan);
  return WithReducer(plan.formula, [&]<typename Reducer>(
                                       const Reducer& reducer) {
    if (plan.length <= kShortLength) {
      return LaunchShortLines(context, reducer, plan, range, operands);
    }
    using T = typename Reducer::Element;
    const T* x = operands.inputs[0].as<const T>();
    const auto launch = [&](const auto& source) {
      return LaunchLevels(context, reducer, source, layout, range, operands);
    };
    if (layout.packed) return launch(RowSource<T>{x, plan.length});
    if (layout.period == plan.length &&
        layout.neighbours <= StridedSource<T>::kMaxNeighbours) {
      return launch(StridedSource<T>(x, plan.length, layout.neighbours));
    }
    return launch(AxesSource<T>{x, plan.kept, plan.reduced});
  });
}

}  // namespace solvent::kernels
