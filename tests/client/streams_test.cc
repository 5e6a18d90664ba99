// How large calls travel, seen from a fake server.

#include <algorithm>
#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/cpp/tuning.h"
#include "solvent/client.h"
#include "tests/client/fake_server.h"
#include "tests/client/support.h"

namespace solvent {
namespace {

using ::absl::StatusCode;
using ::testing::DoDefault;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr int kConnections = 2;
constexpr int kLanes = kConnections * internal::kPiecesPerConnection;

class StreamsTest : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    // More pieces than lanes, whatever the tuning.
    const int64_t systems = (kLanes + 2) * internal::kMaxPieceBytes / 8192 + 1;
    a = RandomArray({systems, 32, 32});
    b = RandomArray({systems, 32, 1});
    one_a = RandomArray({1100, 1100});
    one_b = RandomArray({1100});
  }

  // Makes every stream hang, and counts them.
  void HangStreams() {
    ON_CALL(server_, RunStream).WillByDefault([this](auto* context, auto*) {
      ++hanging_;
      grpc::Status status = kHang(context);
      ++abandoned_;
      return status;
    });
  }

  static inline Array a, b;          // A batch that is cut.
  static inline Array one_a, one_b;  // A system that is staged.
  std::atomic<int> hanging_ = 0;
  std::atomic<int> abandoned_ = 0;
  testing::NiceMock<FakeServer> server_;
  std::optional<Client> client_ =
      Client::Connect(server_.address(), {.connections = kConnections}).value();
};

TEST_F(StreamsTest, ABatchGoesInPiecesOverEveryConnectionAsOneClient) {
  const SolveResult result =
      client_->Solve(a, b, {}, {.priority = Priority::kHigh, .device = "cpu:1"})
          .value();
  EXPECT_TRUE(SameBits(result.x, b));
  EXPECT_EQ(std::ssize(result.status), a.shape()[0]);

  const FakeServer::Record record = server_.record();
  EXPECT_GT(record.jobs.size(), kLanes);
  EXPECT_EQ(record.peers.size(), kConnections);
  EXPECT_EQ(record.received_bytes, a.bytes().size() + b.bytes().size());
  EXPECT_EQ(record.largest_chunk, internal::kChunkBytes);
  for (const v1::RunRequest& job : record.jobs) {
    EXPECT_EQ(job.job().priority(), v1::PRIORITY_HIGH);
    EXPECT_EQ(job.job().device(), "cpu:1");
    EXPECT_EQ(job.job().client_id(), record.jobs[0].job().client_id());
  }
  EXPECT_EQ(result.report.pieces, record.jobs.size());
  EXPECT_EQ(result.report.compute_time, absl::Seconds(result.report.pieces));
}

TEST_F(StreamsTest, ALargeBroadcastOperandIsSentOnceAndUsedOnEveryDevice) {
  const Array shared = RandomArray({100, 32, 32});
  const Array many = RandomArray({320, 100, 32, 1});
  const SolveResult result = client_->Solve(shared, many).value();
  EXPECT_TRUE(SameBits(result.x, many));
  EXPECT_GT(result.report.pieces, 2);
  EXPECT_EQ(result.report.device, "cpu:0,cpu:1");
  EXPECT_EQ(server_.record().received_bytes,
            shared.bytes().size() + many.bytes().size());
  EXPECT_TRUE(Eventually([&] { return server_.record().arrays.empty(); }));
}

TEST_F(StreamsTest, ACostlyBroadcastMatrixIsSentAndFactoredOnce) {
  const Array matrix = RandomArray({512, 512});
  const Array many = RandomArray({2000, 512, 1});
  EXPECT_TRUE(SameBits(client_->Solve(matrix, many).value().x, many));
  EXPECT_EQ(server_.record().jobs.size(), 1);
  EXPECT_EQ(server_.record().received_bytes,
            matrix.bytes().size() + many.bytes().size());
}

TEST_F(StreamsTest, WithNoRoomForThatItGoesInOrdinaryPieces) {
  EXPECT_CALL(server_, RunStream)
      .WillOnce(Refuse(grpc::RESOURCE_EXHAUSTED, "NO_ROOM"))
      .WillRepeatedly(DoDefault());
  const Array many = RandomArray({2000, 512, 1});
  const SolveResult result =
      client_->Solve(RandomArray({512, 512}), many).value();
  EXPECT_TRUE(SameBits(result.x, many));
  EXPECT_GT(result.report.pieces, 2);
}

TEST_F(StreamsTest, OneLargeArrayIsStripedIntoATemporaryArray) {
  EXPECT_CALL(server_, WriteArray).Times(kConnections);
  EXPECT_TRUE(SameBits(client_->Solve(one_a, one_b).value().x, one_b));

  const FakeServer::Record record = server_.record();
  ASSERT_EQ(record.jobs.size(), 1);
  EXPECT_EQ(record.jobs[0].inputs().at("a").handle(), "fake-1");
  EXPECT_TRUE(Eventually([&] { return server_.record().arrays.empty(); }));
}

TEST_F(StreamsTest, WithNoResidentRoomItGoesAsOneStream) {
  EXPECT_CALL(server_, CreateArray)
      .WillOnce(Refuse(grpc::RESOURCE_EXHAUSTED, "RESIDENT_LIMIT"));
  EXPECT_CALL(server_, RunStream).Times(1);
  EXPECT_TRUE(SameBits(client_->Solve(one_a, one_b).value().x, one_b));
}

TEST_F(StreamsTest, IfItsTemporaryArrayLeavesNoRoomThatGoesFirst) {
  EXPECT_CALL(server_, RunStream)
      .WillOnce(Refuse(grpc::RESOURCE_EXHAUSTED, "NO_ROOM"))
      .WillOnce([this](auto* context, auto* stream) {
        EXPECT_THAT(server_.record().arrays, IsEmpty());
        return server_.Answer(context, stream);
      });
  EXPECT_TRUE(SameBits(client_->Solve(one_a, one_b).value().x, one_b));
}

TEST_F(StreamsTest, RefusedPiecesAreSentAgainAndCountedOnce) {
  const auto full = Refuse(grpc::UNAVAILABLE, "QUEUE_FULL");
  EXPECT_CALL(server_, RunStream)
      .WillOnce(full)
      .WillOnce(full)
      .WillOnce(full)
      .WillRepeatedly(DoDefault());
  std::vector<Progress> seen;
  const CallOptions call = {
      .on_progress = [&](const Progress& now) { seen.push_back(now); }};
  EXPECT_TRUE(SameBits(client_->SolveAsync(a, b, {}, call).Get().value().x, b));

  ASSERT_GT(seen.size(), kLanes);
  EXPECT_TRUE(std::ranges::is_sorted(seen, {}, &Progress::moved_bytes));
  EXPECT_TRUE(std::ranges::is_sorted(seen, {}, &Progress::computed));
  const int64_t total = a.bytes().size() + 2 * b.bytes().size() + a.shape()[0];
  EXPECT_EQ(seen.back().total_bytes, total);
  EXPECT_EQ(seen.back().computed, 1);
  // The bytes add up by themselves, before the call's last word.
  EXPECT_EQ(seen[seen.size() - 2].moved_bytes, total);
}

TEST_F(StreamsTest, TheFirstErrorCancelsTheOtherPieces) {
  HangStreams();
  EXPECT_CALL(server_, RunStream)
      .Times(kLanes)
      .WillOnce([this](auto* context, auto*) {
        EXPECT_TRUE(Eventually([this] { return hanging_ == kLanes - 1; }));
        return Refuse(grpc::INTERNAL, "DEVICE_FAULT")(context);
      })
      .WillRepeatedly(DoDefault());
  EXPECT_EQ(ErrorReason(client_->Solve(a, b).status()), "DEVICE_FAULT");
  EXPECT_TRUE(Eventually([this] { return abandoned_ == kLanes - 1; }));
}

TEST_F(StreamsTest, CallsShareABoundOnPiecesAndCancelEndsThemAll) {
  HangStreams();
  Future<SolveResult> first = client_->SolveAsync(a, b);
  ASSERT_TRUE(Eventually([this] { return hanging_ == kLanes; }));
  Future<SolveResult> second = client_->SolveAsync(a, b);
  ASSERT_TRUE(Eventually([this] { return hanging_ > kLanes; }));

  second.Cancel();
  EXPECT_EQ(second.Get().status().code(), StatusCode::kCancelled);
  client_.reset();
  EXPECT_TRUE(first.WaitFor(absl::ZeroDuration()));
  EXPECT_EQ(first.Get().status().code(), StatusCode::kCancelled);
  server_.Stop();
  EXPECT_EQ(hanging_, kLanes + 1);
  EXPECT_EQ(abandoned_, kLanes + 1);
}

TEST_F(StreamsTest, EveryRpcOfACallHasItsOneDeadline) {
  HangStreams();
  const CallOptions call = {.timeout = absl::Milliseconds(100)};
  EXPECT_EQ(client_->Solve(a, b, {}, call).status().code(),
            StatusCode::kDeadlineExceeded);
  EXPECT_EQ(client_->SolveAsync(one_a, one_b, {}, call).Get().status().code(),
            StatusCode::kDeadlineExceeded);
  EXPECT_LE(hanging_, kLanes + 1);
}

TEST_F(StreamsTest, AFutureKeepsAnArrayAlive) {
  Future<SolveResult> future =
      client_->SolveAsync(RandomArray({300, 32, 32}),
                          Array(std::vector(300 * 32, 7.0), {300, 32, 1}));
  const SolveResult result = future.Get().value();
  EXPECT_EQ(std::ranges::count(result.x.values<double>(), 7.0), 300 * 32);
}

TEST_F(StreamsTest, AReplyWithTheWrongBytesIsAnError) {
  const auto reply = [](int64_t length, size_t bytes) {
    return [=](auto*, JobStream* stream) {
      for (v1::RunStreamRequest request; stream->Read(&request);) {
      }
      v1::RunStreamResponse message;
      v1::Array& result = (*message.mutable_output_specs())["result"];
      result.set_dtype(v1::DTYPE_FLOAT64);
      result.add_shape(length);
      message.set_output("result");
      message.set_data(std::string(bytes, '\0'));
      message.mutable_result();
      stream->Write(message);
      return grpc::Status::OK;
    };
  };
  EXPECT_CALL(server_, RunStream)
      .WillOnce(reply(2, 16))
      .WillOnce(reply(2, 8))
      .WillOnce(reply(2, 24))
      .WillOnce(reply(-2, 16));
  const Array x = RandomArray({kMiB / 4});
  std::vector<StatusCode> codes(4);
  for (StatusCode& code : codes) {
    code = client_->Reduce(ReduceOp::kSum, x).status().code();
  }
  EXPECT_THAT(codes, ElementsAre(StatusCode::kOk, StatusCode::kInternal,
                                 StatusCode::kInternal, StatusCode::kInternal));
}

TEST_F(StreamsTest, AChainIsOneCallThatSendsEachArrayOnce) {
  v1::RunRequest sent;
  EXPECT_CALL(server_, Run).WillOnce([&](auto*, auto* request, auto* response) {
    sent = *request;
    v1::Array& norm = (*response->mutable_outputs())[request->outputs(0)];
    norm.set_dtype(v1::DTYPE_FLOAT64);
    norm.set_data(std::string(8, '\0'));
    return grpc::Status::OK;
  });
  const Array matrix = RandomArray({4, 4});
  Chain chain;
  const Value x = chain.Solve(matrix, RandomArray({4})).x;
  const Value norm = chain.Reduce(ReduceOp::kNorm, chain.Solve(matrix, x).x);

  const ChainResult result = client_->Run(chain, {.outputs = {norm}}).value();
  EXPECT_EQ(result.outputs.size(), 1);
  EXPECT_THAT(result.flagged, IsEmpty());
  EXPECT_EQ(sent.inputs_size(), 2);
  EXPECT_THAT(sent.outputs(), ElementsAre(sent.steps(2).outputs(0)));
  EXPECT_THAT(sent.checks(),
              ElementsAre(sent.steps(0).outputs(1), sent.steps(1).outputs(1)));
}

TEST_F(StreamsTest, AMistakenChainIsNotSent) {
  EXPECT_CALL(server_, Run).Times(0);
  Chain one;
  const Value sum = one.Reduce(ReduceOp::kSum, one_b);
  Chain other;
  const Value foreign = other.Reduce(ReduceOp::kSum, sum);
  for (const absl::Status& error :
       {client_->Run(one, {}).status(),
        client_->Run(one, {.outputs = {foreign}}).status(),
        client_->Run(one, {.keep = {Value()}}).status(),
        client_->RunAsync(other, {.outputs = {foreign}}).Get().status(),
        client_->Reduce(ReduceOp::kSum, sum).status()}) {
    EXPECT_EQ(error.code(), StatusCode::kInvalidArgument) << error;
  }
}

}  // namespace
}  // namespace solvent
