// Jobs of every size on a real server.

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <absl/synchronization/notification.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "solvent/client.h"
#include "tests/client/live_server.h"
#include "tests/client/support.h"

namespace solvent {
namespace {

using ::absl::StatusCode;
using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class LiveJobsTest : public LiveTest {
 protected:
  // A chain is never cut.
  Array SolveWhole(const Operand& a, const Operand& b) {
    Chain chain;
    const Value x = chain.Solve(a, b).x;
    return client_->Run(chain, {.outputs = {x}}).value().outputs[0];
  }

  Array ReduceWhole(ReduceOp op, const Operand& x,
                    const ReduceOptions& options) {
    Chain chain;
    const Value result = chain.Reduce(op, x, options);
    return client_->Run(chain, {.outputs = {result}}).value().outputs[0];
  }
};

TEST_F(LiveJobsTest, ASolveHasTheSameBitsHoweverItIsCut) {
  Start();
  const std::pair<Shape, Shape> cases[] = {
      {{3001, 16, 16}, {3001, 16, 2}},
      {{3001, 16, 16}, {16}},
      {{8, 8}, {20001, 8, 3}},
      {{2, 1501, 16, 16}, {2, 1, 16, 1}},
      {{3, 1, 8, 8}, {5001, 8, 4}},  // b is shared, slice by slice.
      {{1, 401, 32, 32}, {3, 1, 32, 1}},
      {{90, 1, 8, 8}, {1, 90, 8, 8}},  // Only the reply is large.
  };
  for (const auto& [a_shape, b_shape] : cases) {
    SCOPED_TRACE(testing::PrintToString(std::pair(a_shape, b_shape)));
    const Array a = RandomArray(a_shape);
    const Array b = RandomArray(b_shape);
    const SolveResult result = client_->Solve(a, b).value();
    EXPECT_GT(result.report.pieces, 1);
    EXPECT_TRUE(SameBits(result.x, SolveWhole(a, b)));
    EXPECT_EQ(result.status.size(),
              *ByteSize(Dtype::kUint8, result.batch_shape));
  }
}

TEST_F(LiveJobsTest, AReductionHasTheSameBitsHoweverItTravels) {
  Start();
  const Array x = RandomArray<float>({3, 701, 1201});
  const Client narrow = Connect({.connections = 1});
  for (const ReduceOp op : {ReduceOp::kVar, ReduceOp::kArgmax}) {
    for (const std::vector<int64_t>& axes : {Shape{}, {0}, {1}, {-1}}) {
      const ReduceOptions options = {.axes = axes,
                                     .keepdims = op == ReduceOp::kVar};
      const ReduceResult result = client_->Reduce(op, x, options).value();
      EXPECT_EQ(result.report.pieces > 1, !axes.empty() && axes[0] != 0);
      EXPECT_TRUE(SameBits(result.value, ReduceWhole(op, x, options)));
      EXPECT_TRUE(
          SameBits(result.value, narrow.Reduce(op, x, options).value().value));
    }
  }
}

TEST_F(LiveJobsTest, ABatchLargerThanTheDevicesUsesBothAndNamesItsBadSystem) {
  Start({{"device-memory", "8MiB"}});
  constexpr int64_t kSystems = 5000;
  constexpr int64_t kBad = 4321;
  std::vector<double> a(kSystems * 32 * 32);
  for (int64_t row = 0; row < kSystems * 32; ++row) {
    a[row * 32 + row % 32] = row / 32 == kBad ? 0 : 2;
  }
  const Array b = RandomArray({kSystems, 32, 1});

  const SolveResult result =
      client_->SolveAsync({a, {kSystems, 32, 32}}, b).Get().value();
  EXPECT_EQ(result.report.device, devices_[0] + "," + devices_[1]);
  EXPECT_GT(result.report.compute_time, absl::ZeroDuration());
  EXPECT_EQ(result.status[kBad], SystemStatus::kSingular);
  EXPECT_EQ(std::ranges::count(result.status, SystemStatus::kOk), kSystems - 1);
  const std::span<const double> x = result.x.values<double>();
  for (int64_t i = 0; i < kSystems * 32; ++i) {
    ASSERT_TRUE(i / 32 == kBad ? std::isnan(x[i])
                               : x[i] == b.values<double>()[i] / 2)
        << i;
  }
}

TEST_F(LiveJobsTest, OneLargeSystemWorksWithOrWithoutResidentRoom) {
  Start({{"resident-share", "0.25"}});
  const Array a = Diagonal(1100, 2);
  const Array b = RandomArray({1100});
  EXPECT_TRUE(SameBits(client_->Solve(a, b).value().x, Halved(b)));

  std::vector<RemoteArray> ballast;
  ballast.reserve(devices_.size());
  for (const std::string& device : devices_) {
    ballast.push_back(client_->Upload(a, {.device = device}).value());
  }
  ASSERT_EQ(ErrorReason(client_->Upload(a).status()), "RESIDENT_LIMIT");
  EXPECT_TRUE(SameBits(client_->Solve(a, b).value().x, Halved(b)));
}

TEST_F(LiveJobsTest, LargeCallsAtOnceDoNotCrowdEachOtherOut) {
  Start();
  const Array x(std::vector<double>(kPoolBytes * 6 / 10 / 8, 1),
                {kPoolBytes * 6 / 10 / 8});
  std::vector<Future<ReduceResult>> sums;
  sums.reserve(5);
  while (sums.size() < 5)
    sums.push_back(client_->ReduceAsync(ReduceOp::kSum, x));
  for (Future<ReduceResult>& sum : sums) {
    EXPECT_EQ(sum.Get().value().value.values<double>()[0], x.shape()[0]);
  }
}

TEST_F(LiveJobsTest, ALargeResultOfResidentInputsComesBack) {
  Start();
  const Array b = RandomArray({70000, 4, 4});
  const RemoteArray remote = client_->Upload(b).value();
  EXPECT_TRUE(
      SameBits(client_->Solve(Diagonal(4, 2), remote).value().x, Halved(b)));
}

TEST_F(LiveJobsTest, PiecesFollowAResidentOperand) {
  Start();
  const RemoteArray a =
      client_->Upload(Diagonal(8, 2), {.device = devices_[1]}).value();
  const Array b = RandomArray({20000, 8, 2});
  const SolveResult result = client_->Solve(a, b).value();
  EXPECT_GT(result.report.pieces, 1);
  EXPECT_EQ(result.report.device, devices_[1]);
  EXPECT_TRUE(SameBits(result.x, Halved(b)));
}

TEST_F(LiveJobsTest, ResultsStayResidentWhenAskedTo) {
  Start();
  const RemoteArray a =
      client_->Upload(Diagonal(8, 2), {.device = devices_[1]}).value();
  for (const Array& b : {RandomArray({8}), RandomArray({20000, 8, 2})}) {
    const auto solved = client_->Solve<RemoteArray>(a, b).value();
    EXPECT_EQ(solved.x.device(), devices_[1]);
    EXPECT_EQ(solved.status.back(), SystemStatus::kOk);
    const auto again =
        client_->SolveAsync<RemoteArray>(a, solved.x).Get().value();
    EXPECT_TRUE(
        SameBits(client_->Download(again.x).value(), Halved(Halved(b))));

    const auto most =
        client_->Reduce<RemoteArray>(ReduceOp::kMax, solved.x).value();
    EXPECT_THAT(client_->Download(most.value).value().values<double>()[0],
                std::ranges::max(b.values<double>()) / 2);
  }
}

TEST_F(LiveJobsTest, AChainReturnsKeepsAndFlags) {
  Start();
  const double a[] = {2, 0, 0, 2, /**/ 1, 2, 2, 4};
  const double b[] = {6, 8};
  Chain chain;
  const SolveValues good = chain.Solve({std::span(a).first(4), {2, 2}}, b);
  const Value norm = chain.Reduce(ReduceOp::kNorm, good.x);
  const SolveValues mixed = chain.Solve({a, {2, 2, 2}}, good.x);

  const ChainResult result =
      client_->Run(chain, {.outputs = {norm}, .keep = {good.x}}).value();
  EXPECT_EQ(Sum(&DeviceInfo::finished_jobs), 1);
  EXPECT_THAT(result.outputs.at(0).values<double>()[0], DoubleEq(5));
  EXPECT_TRUE(SameBits(client_->Download(result.kept.at(0)).value(),
                       std::vector{3.0, 4.0}));
  ASSERT_EQ(result.flagged.size(), 1);
  EXPECT_EQ(result.flagged[0].which, mixed.status);
  EXPECT_THAT(result.flagged[0].status,
              ElementsAre(SystemStatus::kOk, SystemStatus::kSingular));

  // Again, as a stream, and with those statuses asked for.
  const ChainResult asked =
      client_
          ->RunAsync(
              chain,
              {.outputs = {mixed.status, norm, norm}, .keep = {good.status}},
              {.on_progress = [](const Progress&) {}})
          .Get()
          .value();
  EXPECT_TRUE(SameBits(asked.outputs.at(0), std::vector<uint8_t>{0, 2}));
  EXPECT_TRUE(SameBits(asked.outputs.at(2), result.outputs[0]));
  EXPECT_THAT(asked.flagged, IsEmpty());
}

TEST_F(LiveJobsTest, AChainOwnsItsTemporaryVectors) {
  Start();
  std::vector<double> a = {2, 0, 0, 4};
  std::vector<double> b = {2, 8};
  Chain chain;
  const Value x = chain.Solve({std::move(a), {2, 2}}, std::move(b)).x;
  a.assign(4, 0.0);  // Would overwrite the elements, had they been borrowed.
  b.assign(2, 0.0);
  const ChainResult result = client_->Run(chain, {.outputs = {x}}).value();
  EXPECT_THAT(result.outputs[0].values<double>(), ElementsAre(1, 2));
}

TEST_F(LiveJobsTest, MessagesFitAServerWithASmallLimit) {
  Start({{"max-message-size", "256KiB"}});
  for (const int64_t count : {5'000, 100'000}) {  // Under 1 MiB, and over.
    SCOPED_TRACE(count);
    const Array b = RandomArray({count, 8, 1});
    EXPECT_TRUE(
        SameBits(client_->Solve(Diagonal(8, 2), b).value().x, Halved(b)));
    EXPECT_TRUE(
        SameBits(client_->Download(client_->Upload(b).value()).value(), b));
  }
}

TEST_F(LiveJobsTest, ALargeMistakeGetsTheServersOwnWords) {
  Start();
  const absl::Status error =
      client_->Solve(RandomArray({5000, 16, 16}), RandomArray({4999, 16, 1}))
          .status();
  EXPECT_EQ(ErrorReason(error), "BAD_SHAPE");
  EXPECT_THAT(std::string(error.message()), HasSubstr("4999"));
  EXPECT_EQ(ErrorReason(client_
                            ->Reduce(ReduceOp::kSum,
                                     std::vector<float>(kPoolBytes / 4 + 1))
                            .status()),
            "JOB_TOO_LARGE");
}

TEST_F(LiveJobsTest, CancelStopsALongJobOnTheServer) {
  Start();
  // A billion systems, with no right-hand sides and so no bytes to send.
  const Array b(std::vector<double>(), {1 << 30, 32, 0});
  Future<SolveResult> future = client_->SolveAsync(Diagonal(32, 1), b);
  ASSERT_TRUE(Eventually([&] { return Sum(&DeviceInfo::running_jobs) > 0; }));
  future.Cancel();
  EXPECT_EQ(future.Get().status().code(), StatusCode::kCancelled);
}

TEST_F(LiveJobsTest, ACallCancelledMidwayLeavesNothingBehind) {
  Start();
  const Array batch = RandomArray({5000, 32, 32});
  for (const Shape& axes : {Shape{}, {-1}}) {  // Staged, and in pieces.
    absl::Notification moving;
    absl::Notification cancelled;
    const auto hold = [&](const Progress&) {
      if (!moving.HasBeenNotified()) moving.Notify();
      cancelled.WaitForNotification();
    };
    Future<ReduceResult> future = client_->ReduceAsync(
        ReduceOp::kSum, batch, {.axes = axes}, {.on_progress = hold});
    moving.WaitForNotification();
    future.Cancel();
    cancelled.Notify();
    EXPECT_EQ(future.Get().status().code(), StatusCode::kCancelled);
  }
}

TEST_F(LiveJobsTest, AFloodOfSmallCallsGetsThroughAShortQueue) {
  Start({{"queue-jobs", "2"}});
  const Array a = Diagonal(16, 2);
  std::vector<std::pair<Array, Future<SolveResult>>> calls;
  for (int i = 0; i < 300; ++i) {
    const Array b = RandomArray({16});
    calls.emplace_back(b, client_->SolveAsync(a, b));
  }
  for (auto& [b, future] : calls) {
    const SolveResult result = future.Get().value();
    EXPECT_TRUE(SameBits(result.x, Halved(b)));
    EXPECT_GE(result.report.launch_jobs, 1);
  }
}

}  // namespace
}  // namespace solvent
