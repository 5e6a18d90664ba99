// The GPU's route without pivoting, run on the host by a team of one. Only here
// can a test see which systems it accepts.

#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "kernels/core/team.h"
#include "kernels/tridiagonal/scratch.h"
#include "kernels/tridiagonal/tiles.h"

namespace solvent::kernels::tridiagonal {
namespace {

template <typename T>
DeviceSpan SpanOf(std::vector<T>& values) {
  return {values.data(), static_cast<int64_t>(values.size() * sizeof(T))};
}

// Memory that is aligned for any row, and holds garbage.
std::vector<Row<double>> Garbage(int64_t bytes) {
  return std::vector(CeilDiv(bytes, sizeof(Row<double>)),
                     Row<double>{NAN, NAN, NAN, NAN});
}

// Each test changes (-1, 2, -1), with a random right-hand side.
class WithoutPivoting : public testing::TestWithParam<int> {
 protected:
  static constexpr int kSystems = 3;  // Of one matrix.

  WithoutPivoting() {
    for (double& value : b_) value = Random();
  }

  double Random() { return std::uniform_real_distribution(-1.0, 1.0)(dice_); }

  // Whether every system is accepted. Any that is must be solved.
  bool Accepted() {
    const auto spec = [](ShapeView shape) {
      return ArraySpec::Create(Dtype::kFloat64, shape).value();
    };
    const TridiagonalPlan plan =
        PlanTridiagonal(spec({n_ - 1}), spec({n_}), spec({n_ - 1}),
                        spec({kSystems, n_}))
            .value();
    std::vector<double> x(b_.size(), NAN);
    const DeviceSpan inputs[] = {SpanOf(lower_), SpanOf(diag_), SpanOf(upper_),
                                 SpanOf(b_)};
    const DeviceSpan outputs[] = {SpanOf(x), {}};
    const Systems<double> systems(plan, {0, kSystems}, {inputs, outputs});
    auto scratch = Garbage(CostOf(plan, DeviceKind::kCuda).scratch_bytes);
    Carver carver(SpanOf(scratch));
    const Attempt<double> attempt = Scratch<double>(plan, carver).attempt;

    Solve(systems, attempt);
    bool accepted = true;
    for (int i = 0; i < kSystems; ++i) {
      if (attempt.declined[i] == 0) ExpectSolved(systems[i]);
      accepted &= attempt.declined[i] == 0;
    }
    return accepted;
  }

  const int n_ = GetParam();
  std::mt19937 dice_{7};
  std::vector<double> lower_ = std::vector(n_ - 1, -1.0);
  std::vector<double> diag_ = std::vector(n_, 2.0);
  std::vector<double> upper_ = lower_;
  std::vector<double> b_ = std::vector(kSystems * n_, 0.0);

 private:
  static void Solve(const Systems<double>& systems,
                    const Attempt<double>& attempt) {
    SoloTeam team;
    const auto run = [&](Pass pass) {
      for (int64_t i = 0; i < attempt.tiling.Tiles(kSystems); ++i) {
        auto memory = Garbage(attempt.tiling.tile_bytes());
        Tile<double>(attempt, kSystems, i, SpanOf(memory).as<std::byte>())
            .Run(team, systems, pass);
      }
    };
    if (!attempt.tiling.is_long()) return run(Pass::kWhole);
    run(Pass::kCondense);
    for (int i = 0; i < kSystems; ++i) SolveOuterTree(team, attempt, i);
    run(Pass::kExpand);
  }

  // Every test's matrix has a norm near 4.
  void ExpectSolved(const System<double>& system) const {
    const auto x = [&](int i) { return 0 <= i && i < n_ ? system.x[i] : 0; };
    double x_norm = 0;
    for (int i = 0; i < n_; ++i) x_norm = std::max(x_norm, std::fabs(x(i)));
    for (int i = 0; i < n_; ++i) {
      const Row<double> row = system.RowAt(i);
      ASSERT_NEAR(row.lower * x(i - 1) + row.diag * x(i) + row.upper * x(i + 1),
                  row.rhs, 32 * kEpsilon<double> * x_norm);
    }
  }
};

TEST_P(WithoutPivoting, AcceptsALaplacianWithAFixedEnd) {
  EXPECT_TRUE(Accepted());
  diag_.front() = 1;
  EXPECT_TRUE(Accepted());
  std::swap(diag_.front(), diag_.back());
  EXPECT_TRUE(Accepted());
}

TEST_P(WithoutPivoting, AcceptsRowsOrColumnsThatBalanceToWithinRounding) {
  for (double& value : upper_) value += Random() / 2;
  lower_ = upper_;
  for (int i = 1; i < n_ - 1; ++i) diag_[i] = -(lower_[i - 1] + upper_[i]);
  EXPECT_TRUE(Accepted());

  for (int i = 0; i < n_ - 1; ++i) lower_[i] *= 1 + Random() / n_;
  for (int i = 1; i < n_ - 1; ++i) diag_[i] = -(lower_[i - 1] + upper_[i]);
  EXPECT_TRUE(Accepted());
  std::swap(lower_, upper_);
  EXPECT_TRUE(Accepted());
}

TEST_P(WithoutPivoting, AcceptsNeumannEndsOnlyWithAShift) {
  diag_.front() = diag_.back() = 1;
  EXPECT_FALSE(Accepted());
  for (double& value : diag_) value += 1e-6;
  EXPECT_TRUE(Accepted());
}

TEST_P(WithoutPivoting, DeclinesOneRowThatIsNotDominant) {
  for (const int row : {0, 7, 8, n_ / 2, n_ - 1}) {
    diag_[row] = 0.9;
    EXPECT_FALSE(Accepted()) << row;
    diag_[row] = 2;
  }
}

TEST_P(WithoutPivoting, DeclinesWhatNeedsScalingOrIsNotFinite) {
  b_.assign(b_.size(), 0);
  EXPECT_TRUE(Accepted());
  for (const double value : {1e-310, 1e308, double{NAN}}) {
    b_[n_ / 2] = value;
    EXPECT_FALSE(Accepted()) << value;
  }
}

INSTANTIATE_TEST_SUITE_P(Orders, WithoutPivoting,
                         testing::Values(9, 16, 65, 340, 512, 513, 1024, 1025,
                                         4097, 33'000));

}  // namespace
}  // namespace solvent::kernels::tridiagonal
