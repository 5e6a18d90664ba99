// Order, placement, slots and deadlines, on literal cases.

#include <optional>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/simulation/pool.h"

namespace solvent::server {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(OrderTest, JobsStartInTheOrderThatTheirInputsArrived) {
  Pool pool{{.bytes = 100, .slots = 3}};
  for (const JobId job : {1, 2, 3, 4}) ASSERT_TRUE(pool.Admit({job}).ok());
  for (const JobId job : {3, 1, 4, 2}) pool.Enqueue(job);
  EXPECT_EQ(pool.Decide(At(0)).starts, (Starts{{{3}, 0}, {{1}, 0}, {{4}, 0}}));
  EXPECT_EQ(pool.Complete(1), Only(2, 0));
}

TEST(OrderTest, AJobWaitsForWhicheverDeviceFreesFirst) {
  Pool pool{{.bytes = 100}, {.bytes = 100}};
  ASSERT_EQ(pool.Submit(1, 10, 0.001), Only(1, 0));
  ASSERT_EQ(pool.Submit(2, 10, 0.009), Only(2, 1));
  EXPECT_THAT(pool.Submit(3, 10), IsEmpty());
  EXPECT_EQ(pool.Complete(2), Only(3, 1));  // Against the estimates.
}

TEST(PlacementTest, MemoryIsReservedToTheByte) {
  Pool pool{{.bytes = 100, .slots = 4}};
  ASSERT_EQ(pool.Submit(1, 60), Only(1, 0));
  EXPECT_EQ(pool.Submit(2, 40), Only(2, 0));
  EXPECT_THAT(pool.Submit(3, 1), IsEmpty());
  EXPECT_EQ(pool.load(0).reserved_bytes, 100);
  EXPECT_EQ(pool.load(0).running_jobs, 2);
}

TEST(PlacementTest, OneSequentialClientReachesEveryDevice) {
  Pool pool{{.bytes = 100}, {.bytes = 200}, {.bytes = 100}};
  for (JobId job = 0; job < 7; ++job) {
    EXPECT_EQ(pool.Submit(job, 10), Only(job, job % 3));
    pool.Complete(job);
  }
}

TEST(PlacementTest, AnIdleDeviceBeatsOneWhoseWorkCostsNothing) {
  Pool pool{{.bytes = 100, .slots = 2}, {.bytes = 100, .slots = 2}};
  ASSERT_EQ(pool.Submit(1, 10, 0), Only(1, 0));
  ASSERT_EQ(pool.Submit(2, 10, 0), Only(2, 1));
  pool.Complete(2);
  EXPECT_EQ(pool.Submit(3, 10), Only(3, 1));
}

TEST(PlacementTest, AmongBusyDevicesTheLeastOutstandingCostWins) {
  Pool pool{{.bytes = 100, .slots = 4}, {.bytes = 100, .slots = 4}};
  ASSERT_EQ(pool.Submit(1, 10, 0.005), Only(1, 0));
  ASSERT_EQ(pool.Submit(2, 10, 0.002), Only(2, 1));
  EXPECT_EQ(pool.Submit(3, 10, 0.002), Only(3, 1));  // 5 against 2.
  EXPECT_EQ(pool.Submit(4, 10, 0.002), Only(4, 1));  // 5 against 4.
  EXPECT_EQ(pool.Submit(5, 10, 0), Only(5, 0));      // 5 against 6.
  pool.Complete(2);
  EXPECT_EQ(pool.Submit(6, 10), Only(6, 1));  // 5 against 4.
}

TEST(PlacementTest, RoundingDoesNotMakeAnIdleDeviceLookBusy) {
  Pool pool{{.bytes = 200, .slots = 2}, {.bytes = 100}};
  ASSERT_EQ(pool.Submit(1, 101, 0.01), Only(1, 0));
  ASSERT_EQ(pool.Submit(2, 10), Only(2, 1));
  ASSERT_EQ(pool.Submit(3, 10, 0.015), Only(3, 0));
  pool.Complete(2);
  ASSERT_EQ(pool.Submit(4, 10), Only(4, 1));
  for (const JobId job : {1, 3, 4}) pool.Complete(job);
  EXPECT_EQ(pool.Submit(5, 10), Only(5, 0));  // 0.01 + 0.015 - 0.01 - 0.015 > 0
}

TEST(PinTest, APinnedJobWaitsForItsDeviceAndBlocksNoOther) {
  Pool pool{{.bytes = 100}, {.bytes = 100}};
  ASSERT_EQ(pool.Submit({.id = 1, .device = 1}), Only(1, 1));
  EXPECT_THAT(pool.Submit({.id = 2, .device = 1}), IsEmpty());
  EXPECT_EQ(pool.Submit({.id = 3}), Only(3, 0));
  EXPECT_THAT(pool.Complete(3), IsEmpty());
  EXPECT_EQ(pool.Complete(1), Only(2, 1));
}

TEST(SlotTest, LongJobsLeaveOneSlotAndOneClientsLeaveTwo) {
  Pool pool{{.slots = 4}};
  ASSERT_EQ(pool.Submit(1, 0, kLong, 7), Only(1));
  ASSERT_EQ(pool.Submit(2, 0, kLong, 7), Only(2));
  EXPECT_THAT(pool.Submit(3, 0, kLong, 7), IsEmpty());
  EXPECT_EQ(pool.Submit(4, 0, kLong, 8), Only(4));
  EXPECT_THAT(pool.Submit(5, 0, kLong, 9), IsEmpty());
  EXPECT_EQ(pool.Submit(6, 0, kShort, 7), Only(6));  // Past its own job 3.
  EXPECT_THAT(pool.Complete(6), IsEmpty());
  EXPECT_EQ(pool.Complete(4), Only(5));
  EXPECT_EQ(pool.Complete(1), Only(3));
}

TEST(SlotTest, AJobIsLongFromJustOverOneSlice) {
  Pool pool{{.slots = 2}};
  ASSERT_EQ(pool.Submit(1, 0, kLong, 7), Only(1));
  EXPECT_THAT(pool.Submit(2, 0, 0.0501, 8), IsEmpty());
  EXPECT_EQ(pool.Submit(3, 0, 0.05, 8), Only(3));
}

TEST(SlotTest, AnOnlySlotTakesLongJobs) {
  Pool pool{{.slots = 1}};
  EXPECT_EQ(pool.Submit(1, 0, kLong), Only(1));
}

TEST(SlotTest, ATicketForASlotAloneKeepsToTheLimitsOnLongJobs) {
  Pool pool{{.slots = 3}};
  ASSERT_EQ(pool.Submit(1, 0, kLong), Only(1));
  EXPECT_THAT(pool.Submit({.id = 2,
                           .cost_seconds = kLong,
                           .device = 0,
                           .demand = Demand::kSlot}),
              IsEmpty());
  EXPECT_EQ(pool.Complete(1), Only(2));
}

TEST(DeadlineTest, WaitingJobsExpireAtTheirDeadlines) {
  Pool pool{{.bytes = 100}};
  pool.Submit({.id = 1, .deadline = At(1)});  // Running: no longer ours to end.
  pool.Submit({.id = 2});
  EXPECT_EQ(pool.NextDeadline(), std::nullopt);
  pool.Submit({.id = 3, .deadline = At(9)});
  pool.Submit({.id = 4, .deadline = At(5)});
  pool.Submit({.id = 5, .deadline = At(5)});

  EXPECT_EQ(pool.NextDeadline(), At(5));
  EXPECT_THAT(pool.Decide(At(4)).expired, IsEmpty());
  EXPECT_THAT(pool.Decide(At(5)).expired, ElementsAre(4, 5));
  EXPECT_EQ(pool.NextDeadline(), At(9));
  ASSERT_TRUE(pool.Cancel(3));
  EXPECT_EQ(pool.NextDeadline(), std::nullopt);
}

TEST(DeadlineTest, ALateJobDoesNotStartEvenOnAnIdleDevice) {
  Pool pool{{.bytes = 100}};
  ASSERT_TRUE(pool.Admit({.id = 1, .deadline = At(5)}).ok());
  EXPECT_THAT(pool.Decide(At(6)).expired, IsEmpty());  // Still staging.

  pool.Enqueue(1);
  const Decisions decisions = pool.Decide(At(6));
  EXPECT_THAT(decisions.starts, IsEmpty());
  EXPECT_THAT(decisions.expired, ElementsAre(1));
}

}  // namespace
}  // namespace solvent::server
