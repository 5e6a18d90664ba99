#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "bench/kernel_cases.h"
#include "bench/sum_peer.h"
#include "kernels/core/errors.h"
#include "kernels/reduce/reduce.h"

namespace solvent::bench {
namespace {

using kernels::DeviceSpan;
using kernels::Reduction;

// The peer is cub::DeviceReduce::Sum over the same bytes.
struct ReduceCase {
  kernels::Dtype dtype;
  Reduction reduction;     // kSum, kVar or kArgmin.
  int64_t row_length = 0;  // Zero means one row.
};

constexpr int64_t kBytes = int64_t{2} << 30;

// Whether result `index` is right for `row`, by plain loops in long double.
template <typename T>
bool IsRight(Reduction reduction, std::span<const T> row,
             const std::byte* results, int64_t index) {
  if (reduction == Reduction::kArgmin) {
    return reinterpret_cast<const int64_t*>(results)[index] ==
           std::ranges::min_element(row) - row.begin();
  }
  long double sum = 0;
  long double squares = 0;
  for (const long double value : row) {
    sum += value;
    squares += value * value;
  }
  const auto count = static_cast<long double>(row.size());
  const long double expected = reduction == Reduction::kSum
                                   ? sum
                                   : (squares - sum * sum / count) / count;
  // A rounding of the result, and the drift of the loop above.
  const long double tolerance =
      std::numeric_limits<T>::epsilon() * std::fabs(expected) +
      std::numeric_limits<long double>::epsilon() * count;
  return std::fabs(reinterpret_cast<const T*>(results)[index] - expected) <=
         tolerance;
}

template <typename T>
absl::StatusOr<Measurement> MeasureAs(Gpu& gpu, const ReduceCase& reduce) {
  const int64_t count = kBytes / sizeof(T);
  const int64_t length = reduce.row_length > 0 ? reduce.row_length : count;
  SOLVENT_ASSIGN_OR_RETURN(
      const kernels::ArraySpec spec,
      kernels::ArraySpec::Create(reduce.dtype, {count / length, length}));
  SOLVENT_ASSIGN_OR_RETURN(const kernels::ReducePlan plan,
                           PlanReduce(spec, {.reduction = reduce.reduction,
                                             .axes = kernels::Shape{1}}));
  SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan x, gpu.Random(spec));

  SOLVENT_ASSIGN_OR_RETURN(const Gpu::Timed ours,
                           gpu.Time(*MakeOperation(plan), {x}));
  SOLVENT_ASSIGN_OR_RETURN(const double peer_seconds, TimeCubSum<T>(gpu, x));

  SOLVENT_ASSIGN_OR_RETURN(const T* data, gpu.Download<T>(x));
  SOLVENT_ASSIGN_OR_RETURN(const std::byte* results,
                           gpu.Download<std::byte>(ours.outputs[0]));
  for (int64_t row = 0; row < plan.units; ++row) {
    if (!IsRight(reduce.reduction, std::span(data + row * length, length),
                 results, row)) {
      return absl::InternalError(absl::StrCat("result ", row, " is wrong"));
    }
  }
  return Measurement{ours.seconds, peer_seconds, gpu.model()};
}

KernelCase Case(const ReduceCase& reduce) {
  return [reduce](Gpu& gpu) {
    return WithFloatType(
        reduce.dtype, [&]<typename T>(T) { return MeasureAs<T>(gpu, reduce); });
  };
}

}  // namespace

KernelCase FindReduceCase(const std::string& name) {
  using enum kernels::Dtype;
  if (name == "sum_f32") return Case({kFloat32, Reduction::kSum});
  if (name == "sum_f64") return Case({kFloat64, Reduction::kSum});
  if (name == "var_f32") return Case({kFloat32, Reduction::kVar});
  if (name == "argmin_f32") return Case({kFloat32, Reduction::kArgmin});
  if (name == "rows16_f32") return Case({kFloat32, Reduction::kSum, 16});
  return nullptr;
}

}  // namespace solvent::bench
