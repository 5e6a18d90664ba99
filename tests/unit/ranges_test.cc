// An operation gives the same bits however its units are cut into ranges, and
// a range writes all of its own part of the outputs and nothing else.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "kernels/reduce/reduce.h"
#include "kernels/segments/segments.h"
#include "kernels/solve/solve.h"
#include "kernels/vecdot/vecdot.h"

namespace solvent::kernels {
namespace {

using Bytes = std::vector<uint8_t>;
using Arrays = std::vector<Bytes>;

// With a NaN in the middle, so that some systems fail.
Bytes RandomArray(const ArraySpec& spec, std::mt19937& random) {
  Bytes bytes(spec.bytes());
  WithFloatType(spec.dtype(), [&]<typename T>(T) {
    std::uniform_real_distribution<T> uniform(-1, 1);
    for (int64_t i = 0; i < spec.elements(); ++i) {
      const T value = i == spec.elements() / 2
                          ? std::numeric_limits<T>::quiet_NaN()
                          : uniform(random);
      std::memcpy(&bytes[i * sizeof(T)], &value, sizeof(T));
    }
  });
  return bytes;
}

std::vector<DeviceSpan> SpansOf(Arrays& arrays) {
  std::vector<DeviceSpan> spans;
  for (Bytes& array : arrays)
    spans.push_back({array.data(), std::ssize(array)});
  return spans;
}

// The outputs after one range. They and the scratch start full of `garbage`.
template <typename Plan>
Arrays RunRange(const Plan& plan, Arrays& inputs, UnitRange range,
                uint8_t garbage) {
  Arrays outputs;
  for (const ArraySpec& spec : plan.outputs) {
    outputs.emplace_back(spec.bytes(), garbage);
  }
  Bytes scratch(CostOf(plan, DeviceKind::kCpu).scratch_bytes, garbage);
  const absl::Status status = RunOnCpu(plan, range,
                                       {SpansOf(inputs),
                                        SpansOf(outputs),
                                        {scratch.data(), std::ssize(scratch)}});
  EXPECT_TRUE(status.ok()) << status;
  return outputs;
}

template <typename Plan>
void ExpectRangesMatchTheWhole(const Plan& plan, Arrays inputs) {
  constexpr uint8_t kGarbage = 0xff;
  const Arrays whole = RunRange(plan, inputs, {0, plan.units}, 0);
  for (const int64_t size : {1, 5, 17}) {
    for (int64_t begin = 0; begin < plan.units; begin += size) {
      const UnitRange range{begin, std::min(begin + size, plan.units)};
      Arrays expected = whole;
      for (Bytes& output : expected) {
        const int64_t unit_bytes = std::ssize(output) / plan.units;
        std::fill_n(output.begin(), range.begin * unit_bytes, kGarbage);
        std::fill(output.begin() + range.end * unit_bytes, output.end(),
                  kGarbage);
      }
      ASSERT_TRUE(RunRange(plan, inputs, range, kGarbage) == expected)
          << "units " << range.begin << " to " << range.end;
    }
  }
}

class RangesTest : public testing::TestWithParam<Dtype> {
 protected:
  static ArraySpec Spec(const Shape& shape) {
    return ArraySpec::Create(GetParam(), shape).value();
  }

  std::mt19937 random_{1};
};

TEST_P(RangesTest, Solve) {
  // LAPACK takes over past 32.
  for (const int64_t n : {1, 7, 32, 33}) {
    SCOPED_TRACE(n);
    const ArraySpec a = Spec({3, 1, n, n});
    const ArraySpec b = Spec({7, n, 2});
    ExpectRangesMatchTheWhole(
        PlanSolve(a, b).value(),
        {RandomArray(a, random_), RandomArray(b, random_)});
  }
}

TEST_P(RangesTest, Reduce) {
  using enum Reduction;
  // Each is reduced along axis 1. The longer ones take several slices, and the
  // strided ones have results that advance together.
  for (const Shape& shape :
       {Shape{23, 3}, Shape{7, 1100}, Shape{3, 4, 19}, Shape{2, 600, 21}}) {
    const ArraySpec x = Spec(shape);
    const Bytes data = RandomArray(x, random_);
    for (const Reduction reduction :
         {kSum, kMean, kVar, kStd, kMin, kMax, kArgmin, kArgmax, kNorm1, kNorm2,
          kNormInfinity}) {
      SCOPED_TRACE(testing::Message()
                   << "reduction " << static_cast<int>(reduction) << " of "
                   << ShapeText(shape));
      ExpectRangesMatchTheWhole(
          PlanReduce(x, {.reduction = reduction, .axes = Shape{1}}).value(),
          {data});
    }
  }
}

TEST_P(RangesTest, ReduceAxesApart) {
  const ArraySpec x = Spec({2, 30, 7, 20, 3});
  ExpectRangesMatchTheWhole(PlanReduce(x, {.axes = Shape{1, 3}}).value(),
                            {RandomArray(x, random_)});
}

TEST_P(RangesTest, Segments) {
  std::vector<int64_t> offsets = {3};
  for (int i = 0; i < 40; ++i)
    offsets.push_back(offsets.back() + i % 4 * i * 7);
  const ArraySpec values = Spec({offsets.back()});
  const ArraySpec offsets_spec =
      ArraySpec::Create(Dtype::kInt64, {std::ssize(offsets)}).value();
  Bytes offset_bytes(offsets_spec.bytes());
  std::memcpy(offset_bytes.data(), offsets.data(), offset_bytes.size());
  ExpectRangesMatchTheWhole(
      PlanSegments(values, offsets_spec, Reduction::kVar).value(),
      {RandomArray(values, random_), offset_bytes});
}

TEST_P(RangesTest, Vecdot) {
  const ArraySpec x = Spec({3, 1, 600, 2});
  const ArraySpec y = Spec({7, 600, 1});
  ExpectRangesMatchTheWhole(PlanVecdot(x, y, -2).value(),
                            {RandomArray(x, random_), RandomArray(y, random_)});
}

INSTANTIATE_TEST_SUITE_P(Floats, RangesTest,
                         testing::Values(Dtype::kFloat32, Dtype::kFloat64),
                         [](const auto& test) { return NameOf(test.param); });

}  // namespace
}  // namespace solvent::kernels
