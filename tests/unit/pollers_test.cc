// Pollers on several queues, which a server has only with many cores. With four
// cores or more, these also meet a leader.

#include "server/rpc/transport/pollers.h"

#include <atomic>
#include <deque>
#include <latch>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include <grpcpp/server_builder.h>
#include <gtest/gtest.h>

namespace solvent::server {
namespace {

class PollersTest : public testing::Test {
 protected:
  PollersTest() {
    for (int i = 0; i < 3; ++i)
      queues_.emplace_back(builder_.AddCompletionQueue());
    pollers_.emplace(queues_, open_calls_, Pollers::Duty::kFull);
  }

  // Returns when a poller has run work of that queue.
  static void RoundTrip(TagQueue& queue) {
    const auto done = std::make_shared<std::latch>(1);
    queue.Post([done] { done->count_down(); });
    done->wait();
  }

  grpc::ServerBuilder builder_;
  std::deque<TagQueue> queues_;
  OpenCalls open_calls_ = 0;
  std::optional<Pollers> pollers_;
};

TEST_F(PollersTest, RunAllPostedWorkOnceBeforeTheyStop) {
  constexpr int kEach = 5'000;
  std::vector<std::atomic<int>> runs(kEach);
  {
    std::vector<std::jthread> posters(4);
    for (std::jthread& poster : posters) {
      poster = std::jthread([&] {
        for (int i = 0; i < kEach; ++i) {
          open_calls_ = i / 500 % 2 * 100;  // A crowd comes and goes.
          queues_[i % 3].Post([&runs, i] { ++runs[i]; });
        }
      });
    }
  }
  pollers_.reset();
  for (const std::atomic<int>& count : runs) ASSERT_EQ(count, 4);
}

TEST_F(PollersTest, LongWorkHoldsUpNoQueue) {
  for (int i = 0; i < 1'000; ++i) RoundTrip(queues_[0]);
  std::latch begun(1);
  std::latch may_end(1);
  std::atomic<bool> ended = false;
  queues_[0].Post([&] {
    begun.count_down();
    may_end.wait();
    ended = true;
  });
  begun.wait();

  for (TagQueue& queue : queues_) RoundTrip(queue);
  EXPECT_FALSE(ended);
  may_end.count_down();
  pollers_.reset();
  EXPECT_TRUE(ended);
}

}  // namespace
}  // namespace solvent::server
