// Jobs flow past a backlog without looking at it. Were each decision to step
// over the backlog, each test would take 10^10 steps, and time out.

#include <gtest/gtest.h>

#include "tests/simulation/pool.h"

namespace solvent::server {
namespace {

constexpr JobId kBacklog = 100'000;

// Half of the backlog is from the client whose jobs pass it, and half from a
// client each.
void ExpectFlowPast(Pool& pool, Ticket stuck, Ticket passing, int device) {
  for (stuck.id = 0; stuck.id < kBacklog; ++stuck.id) {
    stuck.client = stuck.id % 2 == 0 ? 0 : stuck.id;
    pool.Submit(stuck);
  }
  const int64_t waiting = pool.queued_jobs();
  ASSERT_GT(waiting, kBacklog - 4);
  for (passing.id = kBacklog; passing.id < 2 * kBacklog; ++passing.id) {
    ASSERT_EQ(pool.Submit(passing), Only(passing.id, device));
    pool.Complete(passing.id);
  }
  EXPECT_EQ(pool.queued_jobs(), waiting);
}

TEST(BacklogTest, ThatOnlyALargeDeviceCanHold) {
  Pool pool{{.bytes = 10}, {.bytes = 100}};
  ExpectFlowPast(pool, {.device_bytes = 11}, {.device_bytes = 10}, 0);
}

TEST(BacklogTest, ThatResidentArraysKeepOffAnIdleDevice) {
  Pool pool{{.bytes = 100, .resident_bytes = 90}, {.bytes = 100}};
  ASSERT_TRUE(pool.AddResident(0, 90).ok());
  ExpectFlowPast(pool, {.device_bytes = 11}, {.device_bytes = 10}, 0);
}

TEST(BacklogTest, PinnedToABusyDevice) {
  Pool pool{{}, {}};
  ExpectFlowPast(pool, {.device = 1, .group = "solve"}, {.group = "solve"}, 0);
}

TEST(BacklogTest, OfLongJobs) {
  Pool pool{{.slots = 4}};
  ExpectFlowPast(pool, {.cost_seconds = kLong}, {.cost_seconds = kShort}, 0);
}

TEST(BacklogTest, ThatWaitsForMemoryBehindALongJob) {
  Pool pool{{.bytes = 100, .slots = 4}};
  pool.Submit(2 * kBacklog, 60, kLong);
  ExpectFlowPast(pool, {.device_bytes = 41, .group = "solve"},
                 {.device_bytes = 1, .group = "solve"}, 0);
}

}  // namespace
}  // namespace solvent::server
