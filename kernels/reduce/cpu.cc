#include "kernels/reduce/cpu.h"

#include "kernels/reduce/reduce.h"
#include "kernels/reduce/reducers.h"
#include "kernels/reduce/sources.h"

namespace solvent::kernels {

absl::Status RunOnCpu(const ReducePlan& plan, UnitRange range,
                      const Operands& operands) {
  return WithReducer(
      plan.formula, [&]<typename Reducer>(const Reducer& reducer) {
        using T = typename Reducer::Element;
        const AxesSource<T> source{operands.inputs[0].as<const T>(), plan.kept,
                                   plan.reduced};
        return ReduceOnCpu(reducer, source, plan.length, range,
                           operands.outputs[0].data);
      });
}

}  // namespace solvent::kernels
