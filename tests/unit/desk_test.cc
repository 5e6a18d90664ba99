#include "server/runtime/desk.h"

#include <atomic>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

namespace solvent::server {
namespace {

TEST(DeskTest, WorkLeftAtATakenDeskIsDoneInOrderByWhoeverHasIt) {
  std::string journal;
  Desk desk([&] { journal += "|"; });
  std::latch taken(1);
  std::latch left(1);
  std::jthread holder([&] {
    desk.Post([&] {
      journal += "a";
      desk.Afterwards([&] { desk.Post([&] { journal += "d"; }); });
      taken.count_down();
      left.wait();
    });
  });
  const std::thread::id holder_id = holder.get_id();
  taken.wait();
  desk.Post([&] { journal += "b"; });
  desk.Post([&] {
    journal += "c";
    EXPECT_EQ(std::this_thread::get_id(), holder_id);
  });
  EXPECT_EQ(journal, "a");
  left.count_down();
  holder.join();
  EXPECT_EQ(journal, "a|bc|d|");
}

TEST(DeskTest, ManyThreadsLoseNoWorkAndSeeTheirOwn) {
  constexpr int kThreads = 6;
  constexpr int kRounds = 20'000;
  std::vector<int> counts(kThreads);
  int total = 0;
  int settled_total = 0;
  std::atomic<int> afterwards = 0;
  Desk desk([&] { settled_total = total; });

  std::vector<std::jthread> threads(kThreads);
  for (int i = 0; i < kThreads; ++i) {
    threads[i] = std::jthread([&, i] {
      for (int round = 1; round <= kRounds; ++round) {
        desk.Post([&, i] {
          ++counts[i];
          ++total;
          desk.Afterwards([&] { ++afterwards; });
        });
        int seen = 0;
        desk.Call([&] { seen = counts[i]; });
        ASSERT_EQ(seen, round);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(settled_total, kThreads * kRounds);
  EXPECT_EQ(afterwards, kThreads * kRounds);
}

}  // namespace
}  // namespace solvent::server
