#include "solvent/client.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <thread>
#include <vector>

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include "tests/client/mock_server.h"
#include "tests/client/support.h"

namespace solvent {
namespace {

using ::absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::array<double, 2> kPair = {3, 4};

template <typename Message>
Message Parse(const char* text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message));
  return message;
}

// An action that answers with the message in `text`.
auto Reply(const char* text) {
  return
      [text]<typename Response>(Context* context, auto*, Response* response) {
        *response = Parse<Response>(text);
        return Finish(context);
      };
}

// An action that fails as the server does when it takes no job for now.
auto Unavailable(const char* reason) {
  return [reason](Context* context, auto*, auto*) {
    context->AddTrailingMetadata("solvent-error-reason", reason);
    return Finish(context, {grpc::UNAVAILABLE, "not now"});
  };
}

Reactor* Echo(Context* context, const v1::ReduceRequest* request,
              v1::ReduceResponse* response) {
  *response->mutable_result() = request->x();
  return Finish(context);
}

class ClientTest : public testing::Test {
 protected:
  Future<ReduceResult> StartHeldCall() {
    EXPECT_CALL(server_, Reduce).WillOnce(server_.Hold());
    Future<ReduceResult> future = client_->ReduceAsync(ReduceOp::kSum, kPair);
    server_.AwaitHeld();
    return future;
  }

  testing::NiceMock<MockServer> server_;
  std::optional<Client> client_ = Client::Connect(server_.address()).value();
};

TEST_F(ClientTest, AReplyThatDoesNotParseIsAnError) {
  EXPECT_CALL(server_, Reduce)
      .WillRepeatedly([](Context* context, auto* request, auto* response) {
        response->mutable_report()->set_device("\xff");  // Not UTF-8.
        return Echo(context, request, response);
      });
  for (const auto& result :
       {client_->Reduce(ReduceOp::kSum, kPair),
        client_->ReduceAsync(ReduceOp::kSum, kPair).Get()}) {
    EXPECT_EQ(result.status().code(), StatusCode::kInternal);
    EXPECT_THAT(result.status().message(), HasSubstr("could not be parsed"));
  }
}

TEST_F(ClientTest, SolveCarriesArraysStatusesAndReport) {
  EXPECT_CALL(server_, Solve)
      .Times(2)
      .WillRepeatedly([](Context* context, auto* request, auto* response) {
        EXPECT_EQ(request->a().dtype(), v1::DTYPE_FLOAT32);
        EXPECT_THAT(request->a().shape(), ElementsAre(2, 1, 1));
        EXPECT_EQ(request->b().data(), std::string("\0\0\x80\x3f", 4));
        *response = Parse<v1::SolveResponse>(R"(
        status { dtype: DTYPE_UINT8 shape: 2 data: "\0\2" }
        report { device: "cuda:1" queue_seconds: 1 transfer_seconds: 2 compute_seconds: 3
                 launch_jobs: 4 request_id: "3f0c" draining: true })");
        *response->mutable_x() = request->a();
        return Finish(context);
      });
  const float a[] = {5, 6};
  const float b[] = {1};

  for (const absl::StatusOr<SolveResult>& result :
       {client_->Solve({a, {2, 1, 1}}, b),
        client_->SolveAsync({a, {2, 1, 1}}, b).Get()}) {
    ASSERT_TRUE(result.ok()) << result.status();
    EXPECT_THAT(result->x.shape(), ElementsAre(2, 1, 1));
    EXPECT_TRUE(std::ranges::equal(result->x.values<float>(), a));
    EXPECT_THAT(result->batch_shape, ElementsAre(2));
    EXPECT_THAT(result->status,
                ElementsAre(SystemStatus::kOk, SystemStatus::kSingular));
    EXPECT_EQ(result->report.device, "cuda:1");
    EXPECT_EQ(result->report.queue_time, absl::Seconds(1));
    EXPECT_EQ(result->report.transfer_time, absl::Seconds(2));
    EXPECT_EQ(result->report.compute_time, absl::Seconds(3));
    EXPECT_EQ(result->report.launch_jobs, 4);
    EXPECT_EQ(result->report.request_id, "3f0c");
    EXPECT_TRUE(result->report.draining);
  }
}

TEST_F(ClientTest, ReduceSendsItsOptions) {
  std::vector<std::string> sent;
  EXPECT_CALL(server_, Reduce)
      .WillRepeatedly([&](Context* context, auto* request, auto* response) {
        sent.push_back(request->options().SerializeAsString());
        return Echo(context, request, response);
      });
  const auto wire = [](const char* text) {
    return Parse<v1::ReduceOptions>(text).SerializeAsString();
  };

  EXPECT_TRUE(client_
                  ->Reduce(ReduceOp::kStd, kPair,
                           {.axes = {-1}, .keepdims = true, .ddof = 1})
                  .ok());
  EXPECT_TRUE(
      client_->Reduce(ReduceOp::kNorm, kPair, {.ord = NormOrder::kInfinity})
          .ok());
  EXPECT_THAT(
      sent,
      ElementsAre(wire("op: REDUCE_OP_STD axes: -1 keepdims: true ddof: 1"),
                  wire("op: REDUCE_OP_NORM ord: NORM_ORDER_INFINITY")));
}

TEST_F(ClientTest, DescribesTheServer) {
  EXPECT_CALL(server_, Describe).WillRepeatedly(Reply(R"(
      version: "1.2.3" queue_jobs: 4 resident_arrays: 6
      draining: true owner: "alice" owner_resident_bytes: 7
      limits { max_rank: 8 array_ttl_seconds: 600 stall_timeout_seconds: 30
               max_job_seconds: 60 max_open_calls: 9 }
      devices { name: "cuda:0" kind: DEVICE_KIND_CUDA cores: [2, 3] busy_seconds: 5
                resident_bytes: 256 resident_limit_bytes: 512 })"));

  const ServerInfo info = client_->Describe().value();
  EXPECT_EQ(info.version, "1.2.3");
  EXPECT_EQ(info.limits.max_rank, 8);
  EXPECT_EQ(info.queue_jobs, 4);
  ASSERT_EQ(info.devices.size(), 1);
  EXPECT_EQ(info.devices[0].kind, DeviceKind::kCuda);
  EXPECT_THAT(info.devices[0].cores, ElementsAre(2, 3));
  EXPECT_EQ(info.devices[0].busy_time, absl::Seconds(5));
  EXPECT_EQ(info.devices[0].resident_bytes, 256);
  EXPECT_EQ(info.devices[0].resident_limit_bytes, 512);
  EXPECT_EQ(info.resident_arrays, 6);
  EXPECT_EQ(info.limits.array_ttl, absl::Minutes(10));
  EXPECT_EQ(info.limits.stall_timeout, absl::Seconds(30));
  EXPECT_EQ(info.limits.max_job_time, absl::Minutes(1));
  EXPECT_EQ(info.limits.max_open_calls, 9);
  EXPECT_TRUE(info.draining);
  EXPECT_EQ(info.owner, "alice");
  EXPECT_EQ(info.owner_resident_bytes, 7);
}

TEST_F(ClientTest, CallsInTurnShareAConnectionAndCarryTheirJobOptions) {
  std::vector<v1::JobOptions> jobs;
  std::vector<std::string> peers;
  ON_CALL(server_, Reduce)
      .WillByDefault([&](Context* context, auto* request, auto* response) {
        jobs.push_back(request->job());
        peers.push_back(context->peer());
        return Echo(context, request, response);
      });
  const Client humble =
      Client::Connect(server_.address(), {.priority = Priority::kLow}).value();
  const CallOptions urgent = {.priority = Priority::kHigh, .device = "cpu:1"};
  ASSERT_TRUE(humble.Reduce(ReduceOp::kSum, kPair).ok());
  ASSERT_TRUE(humble.ReduceAsync(ReduceOp::kSum, kPair, {}, urgent).Get().ok());
  ASSERT_TRUE(humble.Reduce(ReduceOp::kSum, kPair).ok());
  ASSERT_TRUE(client_->Reduce(ReduceOp::kSum, kPair).ok());

  EXPECT_EQ(jobs[0].priority(), v1::PRIORITY_LOW);
  EXPECT_EQ(jobs[1].priority(), v1::PRIORITY_HIGH);
  EXPECT_EQ(jobs[1].device(), "cpu:1");
  EXPECT_EQ(jobs[3].priority(), v1::PRIORITY_NORMAL);
  EXPECT_EQ(jobs[1].client_id(), jobs[0].client_id());
  EXPECT_NE(jobs[3].client_id(), jobs[0].client_id());
  EXPECT_EQ(std::ranges::count(peers, peers[0]), 3);
}

TEST_F(ClientTest, ACallTakesAnotherConnectionWhileTheFirstIsBusy) {
  std::vector<std::string> peers;
  ON_CALL(server_, Describe).WillByDefault([&](Context* context, auto*, auto*) {
    peers.push_back(context->peer());
    return Finish(context);
  });
  ASSERT_TRUE(client_->Describe().ok());
  const Future<ReduceResult> held = StartHeldCall();
  ASSERT_TRUE(client_->Describe().ok());
  EXPECT_NE(peers[0], peers[1]);
}

TEST_F(ClientTest, ErrorsKeepTheirCodeMessageAndReasonAndAreNotRetried) {
  EXPECT_CALL(server_, Solve)
      .Times(2)
      .WillRepeatedly([](Context* context, auto*, auto*) {
        context->AddTrailingMetadata("solvent-error-reason", "DEVICE_FAULT");
        return Finish(context, {grpc::INTERNAL, "it broke"});
      });
  for (const absl::Status& error :
       {client_->Solve(kPair, kPair).status(),
        client_->SolveAsync(kPair, kPair).Get().status()}) {
    EXPECT_EQ(error.code(), StatusCode::kInternal);
    EXPECT_EQ(error.message(), "it broke");
    EXPECT_EQ(ErrorReason(error), "DEVICE_FAULT");
  }
}

TEST_F(ClientTest, AFullServerIsAskedAgain) {
  const auto full = Unavailable("QUEUE_FULL");
  EXPECT_CALL(server_, Reduce)
      .WillOnce(full)
      .WillOnce(full)
      .WillOnce(Echo)
      .WillOnce(full)
      .WillOnce(full)
      .WillOnce(Echo);
  EXPECT_TRUE(client_->Reduce(ReduceOp::kSum, kPair).ok());
  EXPECT_TRUE(client_->ReduceAsync(ReduceOp::kSum, kPair).Get().ok());
}

TEST_F(ClientTest, RetriesEndWithTheDeadlineTheFutureOrTheClient) {
  std::atomic<int> refusals = 0;
  ON_CALL(server_, Solve).WillByDefault([&](auto... arguments) {
    ++refusals;
    return Unavailable("QUEUE_FULL")(arguments...);
  });
  const CallOptions hasty = {.timeout = absl::Milliseconds(50)};
  for (const absl::Status& error :
       {client_->Solve(kPair, kPair, {}, hasty).status(),
        client_->SolveAsync(kPair, kPair, {}, hasty).Get().status()}) {
    EXPECT_THAT(error.code(), testing::AnyOf(StatusCode::kUnavailable,
                                             StatusCode::kDeadlineExceeded));
  }
  EXPECT_LE(refusals, 12);  // Pauses of at least 1, 2, 4, 8 and 16 ms.

  Future<SolveResult> cancelled = client_->SolveAsync(kPair, kPair);
  Future<SolveResult> orphaned = client_->SolveAsync(kPair, kPair);
  ASSERT_TRUE(Eventually([&] { return refusals > 20; }));
  cancelled.Cancel();
  EXPECT_EQ(cancelled.Get().status().code(), StatusCode::kCancelled);
  client_.reset();
  EXPECT_EQ(orphaned.Get().status().code(), StatusCode::kCancelled);
  server_.Stop();
}

TEST_F(ClientTest, ConnectRefusesNoConnections) {
  EXPECT_EQ(Client::Connect(server_.address(), {.connections = 0}).status(),
            absl::InvalidArgumentError("connections is 0; expected 1 to 256"));
}

TEST_F(ClientTest, DoesNotSendAShapeThatDisagreesWithItsElements) {
  EXPECT_CALL(server_, Solve).Times(0);
  for (const absl::Status& error :
       {client_->Solve(kPair, {kPair, {3}}).status(),
        client_->SolveAsync(kPair, {kPair, {3}}).Get().status()}) {
    EXPECT_EQ(error,
              absl::InvalidArgumentError(
                  "b: the shape [3] does not match its 16 bytes of float64"));
  }
}

TEST_F(ClientTest, RefusesAReplyThatContradictsItself) {
  EXPECT_CALL(server_, Reduce)
      .WillOnce(
          Reply(R"(result { dtype: DTYPE_FLOAT64 shape: 9 data: "short" })"));
  EXPECT_EQ(client_->Reduce(ReduceOp::kSum, kPair).status().code(),
            StatusCode::kInternal);
}

TEST_F(ClientTest, ConnectNamesTheAddressWhereNobodyListens) {
  server_.Stop();
  const absl::Status error = Client::Connect(server_.address()).status();
  EXPECT_EQ(error.code(), StatusCode::kUnavailable);
  EXPECT_THAT(std::string(error.message()), HasSubstr(server_.address()));
  EXPECT_EQ(ErrorReason(error), "");
}

TEST_F(ClientTest, ConnectWaitsForAFullServerPastItsOwnTimeout) {
  EXPECT_CALL(server_, Describe)
      .WillOnce([](Context* context, auto*, auto*) {
        context->AddTrailingMetadata("grpc-retry-pushback-ms", "6000");
        return Finish(context, {grpc::UNAVAILABLE, "not now"});
      })
      .WillOnce(Unavailable("TOO_MANY_CALLS"))
      .WillOnce(testing::DoDefault());
  EXPECT_TRUE(Client::Connect(server_.address()).ok());
}

TEST_F(ClientTest, ConnectGivesUpOnASilentServer) {
  ON_CALL(server_, Describe).WillByDefault(server_.Hold());
  EXPECT_EQ(Client::Connect(server_.address(),
                            {.connect_timeout = absl::Milliseconds(20)})
                .status()
                .code(),
            StatusCode::kUnavailable);
}

TEST_F(ClientTest, BlockingCallTimesOut) {
  ON_CALL(server_, Solve).WillByDefault(server_.Hold());
  EXPECT_EQ(
      client_->Solve(kPair, kPair, {}, {.timeout = absl::Milliseconds(20)})
          .status()
          .code(),
      StatusCode::kDeadlineExceeded);
}

TEST_F(ClientTest, AsyncCallTakesTheClientsTimeoutUnlessItHasItsOwn) {
  ON_CALL(server_, Solve).WillByDefault(server_.Hold());
  ON_CALL(server_, Reduce).WillByDefault(Echo);
  const Client hasty =
      Client::Connect(server_.address(), {.timeout = absl::ZeroDuration()})
          .value();

  EXPECT_EQ(hasty.SolveAsync(kPair, kPair).Get().status().code(),
            StatusCode::kDeadlineExceeded);
  EXPECT_TRUE(hasty
                  .ReduceAsync(ReduceOp::kSum, kPair, {},
                               {.timeout = absl::InfiniteDuration()})
                  .Get()
                  .ok());
}

TEST_F(ClientTest, AsyncCallYieldsItsResultOnce) {
  EXPECT_CALL(server_, Reduce).WillOnce(Echo);
  const std::vector<double> x = {7};
  Future<ReduceResult> future = client_->ReduceAsync(ReduceOp::kSum, x);

  EXPECT_TRUE(future.WaitFor(absl::InfiniteDuration()));
  EXPECT_EQ(future.Get().value().value.values<double>()[0], 7);
  EXPECT_EQ(future.Get().status().code(), StatusCode::kFailedPrecondition);
}

TEST_F(ClientTest, CancelFromAnotherThreadReachesTheServer) {
  Future<ReduceResult> future = StartHeldCall();
  EXPECT_FALSE(future.WaitFor(absl::ZeroDuration()));

  const std::jthread canceller([&] { future.Cancel(); });
  EXPECT_EQ(future.Get().status().code(), StatusCode::kCancelled);
  server_.AwaitAbandoned();
}

TEST_F(ClientTest, OverwritingAFutureCancelsItsCall) {
  Future<ReduceResult> future = StartHeldCall();
  EXPECT_CALL(server_, Reduce).WillOnce(Echo);

  future = client_->ReduceAsync(ReduceOp::kSum, kPair);
  server_.AwaitAbandoned();
  EXPECT_TRUE(future.Get().ok());
}

TEST_F(ClientTest, DestroyingTheClientCancelsItsCalls) {
  Future<ReduceResult> future = StartHeldCall();
  client_.reset();

  EXPECT_TRUE(future.WaitFor(absl::ZeroDuration()));
  EXPECT_EQ(future.Get().status().code(), StatusCode::kCancelled);
  server_.AwaitAbandoned();
}

TEST_F(ClientTest, ThreadsGetTheirOwnAnswersWhileCancelsRaceReplies) {
  ON_CALL(server_, Reduce).WillByDefault(Echo);
  const auto work = [this](double first) {
    for (int i = 0; i < 100; ++i) {
      const double x[] = {first + i};
      Future<ReduceResult> kept = client_->ReduceAsync(ReduceOp::kSum, x);
      Future<ReduceResult> raced = client_->ReduceAsync(ReduceOp::kSum, x);
      if (i % 2 == 0) raced.Cancel();
      EXPECT_EQ(
          client_->Reduce(ReduceOp::kSum, x).value().value.values<double>()[0],
          x[0]);
      raced.Cancel();
      EXPECT_THAT(raced.Get().status().code(),
                  testing::AnyOf(StatusCode::kOk, StatusCode::kCancelled));
      EXPECT_EQ(kept.Get().value().value.values<double>()[0], x[0]);
    }
  };
  std::vector<std::jthread> threads(4);
  for (size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread(work, 1000.0 * i);
  }
}

TEST(ArrayTest, TakesOverAVectorAndSharesItWithCopies) {
  std::vector<float> values = {1, 2};
  const float* const elements = values.data();
  Array copy;
  {
    const Array original(std::move(values), {2, 1});
    copy = original;
  }
  EXPECT_EQ(copy.values<float>().data(), elements);
  EXPECT_EQ(copy.values<float>()[1], 2);
  EXPECT_THAT(copy.shape(), ElementsAre(2, 1));
}

TEST(ArrayTest, ByteSizeRefusesNegativeAndOverflowingShapes) {
  EXPECT_EQ(ByteSize(Dtype::kFloat32, {}), 4);
  EXPECT_EQ(ByteSize(Dtype::kFloat64, {3, 0}), 0);
  EXPECT_EQ(ByteSize(Dtype::kFloat64, {-1}), std::nullopt);
  EXPECT_EQ(ByteSize(Dtype::kFloat64, {0, INT64_MAX}), std::nullopt);
}

TEST(ArrayDeathTest, ReadingAsAnotherTypeAborts) {
  EXPECT_DEATH(Array().values<float>(), "a float64 array was read as float32");
}

}  // namespace
}  // namespace solvent
