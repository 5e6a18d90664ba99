// Reduces on the host: slices of a fixed length, merged in order.

#include <algorithm>
#include <array>

#include "kernels/reduce/reduce.h"
#include "kernels/reduce/reducers.h"

namespace solvent::kernels {
namespace {

// Neighbouring results of a strided axis share cache lines, so they advance
// together, a slice at a time.
constexpr int64_t kSliceLength = 512;
constexpr int64_t kResultsTogether = 16;

template <typename T>
struct CpuSlice {
  T first() const { return length > 0 ? data[0] : T{0}; }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (int i = 0; i < length; ++i) visit(data[i * stride], i);
  }

  const T* data;
  int64_t start;
  int64_t stride;
  int length;
};

template <typename Reducer>
void Reduce(const Reducer& reducer, const ReducePlan& plan, UnitRange range,
            const Operands& operands) {
  using T = typename Reducer::Element;
  using State = typename Reducer::State;
  const int64_t stride = plan.stride;
  std::array<State, kResultsTogether> states;

  for (int64_t unit = range.begin; unit < range.end;) {
    const int64_t column = unit % stride;
    const int64_t count =
        std::min({kResultsTogether, stride - column, range.end - unit});
    const T* block =
        operands.inputs[0].as<const T>() + (unit - column) * plan.length;

    // An empty axis is one empty slice.
    for (int64_t start = 0; start == 0 || start < plan.length;
         start += kSliceLength) {
      const auto length =
          static_cast<int>(std::min(kSliceLength, plan.length - start));
      for (int64_t i = 0; i < count; ++i) {
        const State part = reducer.Fold(CpuSlice<T>{
            block + start * stride + column + i, start, stride, length});
        states[i] = start == 0 ? part : State::Merge(states[i], part);
      }
    }
    for (int64_t i = 0; i < count; ++i) {
      reducer.Store(states[i], operands.outputs[0].data, unit++);
    }
  }
}

}  // namespace

absl::Status RunOnCpu(const ReducePlan& plan, UnitRange range,
                      const Operands& operands) {
  WithReducer(plan, [&](const auto& reducer) {
    Reduce(reducer, plan, range, operands);
  });
  return absl::OkStatus();
}

}  // namespace solvent::kernels
