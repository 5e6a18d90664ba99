#include "server/worker/busy_clock.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <numeric>
#include <random>

#include <gtest/gtest.h>

namespace solvent::server {
namespace {

Clock::time_point At(int seconds) {
  return Clock::time_point(std::chrono::seconds(seconds));
}

TEST(BusyClockTest, SplitsOverlapsEvenlyAndSkipsIdleTime) {
  BusyClock clock;
  double first = 0;
  double second = 0;
  clock.Start(first, At(100));
  clock.Start(second, At(101));
  clock.Stop(first, At(105));
  clock.Stop(second, At(113));
  clock.Start(first, At(200));
  clock.Stop(first, At(216));

  EXPECT_EQ(first, 1 + 4 / 2 + 16);
  EXPECT_EQ(second, 4 / 2 + 8);
  EXPECT_EQ(clock.seconds(), 13 + 16);
}

TEST(BusyClockTest, SharesAddUpToTheTimeWithWorkInFlight) {
  BusyClock clock;
  std::array<double, 3> shares = {};
  std::array<bool, 3> computing = {};
  std::mt19937 random(1);
  int now = 0;
  int busy = 0;
  for (int event = 0; event < 1000; ++event) {
    const auto elapsed = static_cast<int>(random() % 10);
    now += elapsed;
    if (std::ranges::count(computing, true) > 0) busy += elapsed;

    const auto job = random() % shares.size();
    if (computing[job]) {
      clock.Stop(shares[job], At(now));
    } else {
      clock.Start(shares[job], At(now));
    }
    computing[job] = !computing[job];
    ASSERT_EQ(clock.seconds(), busy);
    ASSERT_NEAR(std::accumulate(shares.begin(), shares.end(), 0.0), busy, 1e-9);
  }
}

}  // namespace
}  // namespace solvent::server
