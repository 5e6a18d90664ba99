// A GPU deals each slice to lanes, some of which get nothing, and merges their
// states in trees. This does the same on the host, in random groupings, and
// holds the result to a plain computation in long double.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <limits>
#include <random>
#include <type_traits>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "kernels/reduce/cpu.h"
#include "kernels/reduce/reducers.h"
#include "kernels/reduce/sources.h"

namespace solvent::kernels {
namespace {

using enum Reduction;
using Exact = long double;

// Every `lanes`-th element of a slice, from `lane` on.
template <typename T>
struct LaneShare {
  T first() const { return data[start]; }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (int i = lane; i < length; i += lanes) visit(data[start + i], i);
  }

  const T* data;
  int64_t start;
  int length;
  int lane;
  int lanes;
};

template <typename Reducer, typename T>
auto MergeAtRandom(const Reducer& reducer, const std::vector<T>& x,
                   std::mt19937& random) {
  using State = typename Reducer::State;
  std::vector<State> states(1 + random() % 4);  // Identities.
  for (int64_t start = 0; start < std::ssize(x);) {
    const int length = std::min<int64_t>(1 + random() % 24, x.size() - start);
    const int lanes = 1 << random() % 4;
    for (int lane = 0; lane < lanes; ++lane) {
      states.push_back(
          reducer.Fold(LaneShare<T>{x.data(), start, length, lane, lanes}));
    }
    start += length;
  }
  while (states.size() > 1) {
    std::shuffle(states.begin(), states.end(), random);
    const State last = states.back();
    states.pop_back();
    states.back() = State::Merge(states.back(), last);
  }
  return states[0];
}

template <typename T>
Exact ReduceAtRandom(Reduction reduction, const std::vector<T>& x,
                     std::mt19937& random) {
  const Formula formula{
      .dtype = std::is_same_v<T, float> ? Dtype::kFloat32 : Dtype::kFloat64,
      .reduction = reduction};
  const bool gives_index = reduction == kArgmin || reduction == kArgmax;
  int64_t index = 0;
  T value = 0;
  void* const result = gives_index ? static_cast<void*>(&index) : &value;
  WithReducer(formula, [&]<typename Reducer>(const Reducer& reducer) {
    if constexpr (std::is_same_v<typename Reducer::Element, T>) {
      reducer.Store(MergeAtRandom(reducer, x, random),
                    {result, 0, std::ssize(x), nullptr});
    }
  });
  return gives_index ? static_cast<Exact>(index) : value;
}

template <typename Term>
Exact SumOf(const std::vector<Exact>& x, Term term) {
  Exact sum = 0;
  for (const Exact value : x) sum += term(value);
  return sum;
}

// As in NumPy: the first NaN, or else the first of the greatest keys.
template <typename Key>
int64_t FirstGreatest(const std::vector<Exact>& x, Key key) {
  const auto nan =
      std::ranges::find_if(x, [](Exact v) { return std::isnan(v); });
  return (nan != x.end() ? nan : std::ranges::max_element(x, {}, key)) -
         x.begin();
}

Exact Variance(const std::vector<Exact>& x) {
  // Even long double cancels unless the offset goes first.
  const Exact mean = SumOf(x, [&](Exact v) { return v - x[0]; }) / x.size();
  const auto deviation = [&](Exact v) { return std::pow(v - x[0] - mean, 2); };
  return SumOf(x, deviation) / x.size();
}

Exact Reference(Reduction reduction, const std::vector<Exact>& x) {
  const auto magnitude = [](Exact v) { return std::fabs(v); };
  switch (reduction) {
    case kSum:
      return SumOf(x, std::identity());
    case kMean:
      return SumOf(x, std::identity()) / x.size();
    case kVar:
      return Variance(x);
    case kStd:
      return std::sqrt(Variance(x));
    case kMin:
      return x[FirstGreatest(x, std::negate())];
    case kMax:
      return x[FirstGreatest(x, std::identity())];
    case kArgmin:
      return FirstGreatest(x, std::negate());
    case kArgmax:
      return FirstGreatest(x, std::identity());
    case kNorm1:
      return SumOf(x, magnitude);
    case kNorm2:
      return std::sqrt(SumOf(x, [](Exact v) { return v * v; }));
    case kNormInfinity:
      return std::fabs(x[FirstGreatest(x, magnitude)]);
  }
  std::abort();
}

template <typename T>
bool Agree(Exact actual, T expected, int ulps) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (std::isinf(expected)) return actual == expected;
  const Exact ulp =
      std::max(std::fabs(expected) * std::numeric_limits<T>::epsilon(),
               std::numeric_limits<T>::denorm_min());
  return std::fabs(actual - expected) <= ulps * ulp;
}

template <typename T>
class MergeTest : public testing::Test {
 protected:
  using Limits = std::numeric_limits<T>;

  // Values between `low` and `high`.
  std::vector<T> Uniform(T low, T high, int length = 70) {
    std::uniform_real_distribution<Exact> uniform(low, high);
    std::vector<T> x(length);
    for (T& value : x) value = static_cast<T>(uniform(random_));
    return x;
  }

  void ExpectRightInAnyGrouping(const std::vector<T>& x) {
    for (const auto& [reduction, ulps] : {std::pair{kSum, 2},
                                          {kMean, 2},
                                          {kVar, 4},
                                          {kStd, 4},
                                          {kMin, 0},
                                          {kMax, 0},
                                          {kArgmin, 0},
                                          {kArgmax, 0},
                                          {kNorm1, 2},
                                          {kNorm2, 2},
                                          {kNormInfinity, 0}}) {
      const auto expected =
          static_cast<T>(Reference(reduction, {x.begin(), x.end()}));
      for (int grouping = 0; grouping < 30; ++grouping) {
        const Exact actual = ReduceAtRandom(reduction, x, random_);
        ASSERT_TRUE(Agree(actual, expected, ulps))
            << "reduction " << static_cast<int>(reduction) << " gave " << actual
            << ", not " << expected << ", for " << testing::PrintToString(x);
      }
    }
  }

  std::mt19937 random_{1};
};

using Floats = testing::Types<float, double>;
TYPED_TEST_SUITE(MergeTest, Floats);

// An identity that acted as a zero would show on data of one sign.
TYPED_TEST(MergeTest, IdentitiesAroundFewElements) {
  for (const int length : {1, 2, 3}) {
    this->ExpectRightInAnyGrouping(this->Uniform(1, 2, length));
    this->ExpectRightInAnyGrouping(this->Uniform(-2, -1, length));
  }
}

TYPED_TEST(MergeTest, OrdinaryValues) {
  this->ExpectRightInAnyGrouping(this->Uniform(-1, 3));
}

TYPED_TEST(MergeTest, SmallSpreadAboutALargeMean) {
  const TypeParam mean = 1 / TestFixture::Limits::epsilon();
  this->ExpectRightInAnyGrouping(this->Uniform(mean, mean + 8));
}

// About the outlier, these squares would cancel 50 bits.
TYPED_TEST(MergeTest, VarianceOfAnOutlierBeforeVeryManyElements) {
  using Reducer = VarianceReducer<TypeParam>;
  using State = typename Reducer::State;
  constexpr int kDoublings = 50;
  const Reducer reducer;
  const TypeParam x[] = {TypeParam{1e9} / 3, TypeParam{1} / 7};
  const State outlier = reducer.Fold(LaneShare<TypeParam>{x, 0, 1, 0, 1});
  State others = reducer.Fold(LaneShare<TypeParam>{x, 1, 1, 0, 1});
  for (int i = 0; i < kDoublings; ++i) others = State::Merge(others, others);

  const int64_t count = (int64_t{1} << kDoublings) + 1;
  const Exact share = 1 / static_cast<Exact>(count);
  const auto expected = static_cast<TypeParam>(std::pow(Exact{x[0]} - x[1], 2) *
                                               share * (1 - share));
  for (const State& state :
       {State::Merge(outlier, others), State::Merge(others, outlier)}) {
    TypeParam actual = 0;
    reducer.Store(state, {&actual, 0, count, nullptr});
    EXPECT_TRUE(Agree(actual, expected, 1)) << actual << " " << expected;
  }
}

TYPED_TEST(MergeTest, TiesGoToTheFirst) {
  std::vector<TypeParam> x = this->Uniform(-2, 2);
  for (TypeParam& value : x) value = std::round(value);
  this->ExpectRightInAnyGrouping(x);
  this->ExpectRightInAnyGrouping(std::vector<TypeParam>(70, 0));
}

TYPED_TEST(MergeTest, BothEndsOfTheRange) {
  using Limits = typename TestFixture::Limits;
  this->ExpectRightInAnyGrouping(this->Uniform(0, Limits::max()));
  this->ExpectRightInAnyGrouping(this->Uniform(0, 100 * Limits::min()));
  this->ExpectRightInAnyGrouping(this->Uniform(0, 100 * Limits::denorm_min()));
}

// A slice of float64 picks its own scale, so these merge states that differ.
TYPED_TEST(MergeTest, NeighbouringScalesAcrossTheRange) {
  using Limits = typename TestFixture::Limits;
  for (int exponent = -1000; exponent <= 1000; exponent += 40) {
    if (std::abs(exponent) >= Limits::max_exponent) continue;
    const TypeParam edge = std::ldexp(TypeParam{1}, exponent);
    std::vector<TypeParam> x = this->Uniform(0, edge / 16, 30);
    x[7] = 2 * edge;
    this->ExpectRightInAnyGrouping(x);
  }
}

TYPED_TEST(MergeTest, InfinitiesAndNans) {
  constexpr TypeParam kInfinity = TestFixture::Limits::infinity();
  constexpr TypeParam kNan = TestFixture::Limits::quiet_NaN();
  for (const TypeParam early : {kInfinity, -kInfinity, kNan}) {
    this->ExpectRightInAnyGrouping(std::vector<TypeParam>(9, early));
    for (const TypeParam late : {kInfinity, -kInfinity, kNan}) {
      std::vector<TypeParam> x = this->Uniform(-1, 3);
      x[11] = early;
      x[52] = late;
      this->ExpectRightInAnyGrouping(x);
    }
  }
}

// Stands for an array whose slices are all alike, without reading it.
struct RepeatedSliceVariance : VarianceReducer<float> {
  State Fold(const auto&) const { return slice; }

  State slice;
};

// An outlier as the origin would magnify the drift of one long sum.
TEST(HostMergeTest, VarianceOf32GibibytesIsThatOfTheSliceThatTheyRepeat) {
  std::vector<float> x(kCpuSliceLength, 0.3F);
  x[0] = 1;
  const RepeatedSliceVariance reducer{
      {},
      VarianceReducer<float>().Fold(
          LaneShare<float>{x.data(), 0, kCpuSliceLength, 0, 1})};
  float actual = 0;
  ASSERT_TRUE(ReduceOnCpu(reducer, RowSource<float>{x.data(), 0},
                          int64_t{1} << 33, {0, 1}, &actual)
                  .ok());
  const auto expected = static_cast<float>(Variance({x.begin(), x.end()}));
  EXPECT_TRUE(Agree(actual, expected, 1)) << actual << " " << expected;
}

}  // namespace
}  // namespace solvent::kernels
