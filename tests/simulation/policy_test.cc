// Which job starts where, on cases small enough to work out by hand.

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ostream>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "server/scheduler/scheduler.h"

namespace solvent::server {

void PrintTo(const Decisions::Start& start, std::ostream* out) {
  *out << "job " << start.job << " on device " << start.device;
}

namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Starts = std::vector<Decisions::Start>;  // Each is {job, device}.

TimePoint At(int seconds) { return TimePoint(std::chrono::seconds(seconds)); }

// A scheduler that decides after each event, on a clock that stands at zero.
class Pool : public Scheduler {
 public:
  Pool(std::initializer_list<DeviceCapacity> devices)
      : Scheduler(devices, {.jobs = 1'000'000}) {}

  Starts Submit(const Ticket& ticket) {
    EXPECT_TRUE(Admit(ticket).ok());
    Enqueue(ticket.id);
    return Decide(At(0)).starts;
  }

  Starts Submit(JobId job, int64_t device_bytes, double cost_seconds = 1) {
    return Submit({.id = job,
                   .device_bytes = device_bytes,
                   .cost_seconds = cost_seconds});
  }

  Starts Complete(JobId job) {
    Finish(job);
    Release(job);
    return Decide(At(0)).starts;
  }
};

TEST(OrderTest, JobsStartInTheOrderThatTheirInputsArrived) {
  Pool pool{{.bytes = 100, .slots = 3}};
  for (const JobId job : {1, 2, 3, 4}) ASSERT_TRUE(pool.Admit({job}).ok());
  for (const JobId job : {3, 1, 4, 2}) pool.Enqueue(job);
  EXPECT_EQ(pool.Decide(At(0)).starts, (Starts{{3, 0}, {1, 0}, {4, 0}}));
  EXPECT_EQ(pool.Complete(1), (Starts{{2, 0}}));
}

TEST(OrderTest, AJobWaitsForWhicheverDeviceFreesFirst) {
  Pool pool{{.bytes = 100}, {.bytes = 100}};
  ASSERT_EQ(pool.Submit(1, 10, 1), (Starts{{1, 0}}));
  ASSERT_EQ(pool.Submit(2, 10, 9), (Starts{{2, 1}}));
  EXPECT_THAT(pool.Submit(3, 10), IsEmpty());
  EXPECT_EQ(pool.Complete(2), (Starts{{3, 1}}));  // Against the estimates.
}

TEST(PlacementTest, MemoryIsReservedToTheByte) {
  Pool pool{{.bytes = 100, .slots = 4}};
  ASSERT_EQ(pool.Submit(1, 60), (Starts{{1, 0}}));
  EXPECT_EQ(pool.Submit(2, 40), (Starts{{2, 0}}));
  EXPECT_THAT(pool.Submit(3, 1), IsEmpty());
  EXPECT_EQ(pool.load(0).reserved_bytes, 100);
  EXPECT_EQ(pool.load(0).running_jobs, 2);
}

TEST(PlacementTest, OneSequentialClientReachesEveryDevice) {
  Pool pool{{.bytes = 100}, {.bytes = 200}, {.bytes = 100}};
  for (JobId job = 0; job < 7; ++job) {
    EXPECT_EQ(pool.Submit(job, 10), (Starts{{job, static_cast<int>(job % 3)}}));
    pool.Complete(job);
  }
}

TEST(PlacementTest, AnIdleDeviceBeatsOneWhoseWorkCostsNothing) {
  Pool pool{{.bytes = 100, .slots = 2}, {.bytes = 100, .slots = 2}};
  ASSERT_EQ(pool.Submit(1, 10, 0), (Starts{{1, 0}}));
  ASSERT_EQ(pool.Submit(2, 10, 0), (Starts{{2, 1}}));
  pool.Complete(2);
  EXPECT_EQ(pool.Submit(3, 10), (Starts{{3, 1}}));
}

TEST(PlacementTest, AmongBusyDevicesTheLeastOutstandingCostWins) {
  Pool pool{{.bytes = 100, .slots = 4}, {.bytes = 100, .slots = 4}};
  ASSERT_EQ(pool.Submit(1, 10, 5), (Starts{{1, 0}}));
  ASSERT_EQ(pool.Submit(2, 10, 2), (Starts{{2, 1}}));
  EXPECT_EQ(pool.Submit(3, 10, 2), (Starts{{3, 1}}));  // 5 against 2.
  EXPECT_EQ(pool.Submit(4, 10, 2), (Starts{{4, 1}}));  // 5 against 4.
  EXPECT_EQ(pool.Submit(5, 10, 0), (Starts{{5, 0}}));  // 5 against 6.
  pool.Complete(2);
  EXPECT_EQ(pool.Submit(6, 10), (Starts{{6, 1}}));  // 5 against 4.
}

TEST(PlacementTest, RoundingDoesNotMakeAnIdleDeviceLookBusy) {
  Pool pool{{.bytes = 200, .slots = 2}, {.bytes = 100}};
  ASSERT_EQ(pool.Submit(1, 101, 0.1), (Starts{{1, 0}}));
  ASSERT_EQ(pool.Submit(2, 10), (Starts{{2, 1}}));
  ASSERT_EQ(pool.Submit(3, 10, 0.2), (Starts{{3, 0}}));
  pool.Complete(2);
  ASSERT_EQ(pool.Submit(4, 10), (Starts{{4, 1}}));
  for (const JobId job : {1, 3, 4}) pool.Complete(job);
  EXPECT_EQ(pool.Submit(5, 10), (Starts{{5, 0}}));  // 0.1 + 0.2 - 0.1 - 0.2 > 0
}

// Two half-full devices, and job 3, which needs a whole one. Device 1 has less
// work left, so job 3 holds that.
class HoldTest : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(pool_.Submit(1, 50, 9), (Starts{{1, 0}}));
    ASSERT_EQ(pool_.Submit(2, 50, 5), (Starts{{2, 1}}));
    ASSERT_THAT(pool_.Submit({.id = 3, .device_bytes = 100, .deadline = At(7)}),
                IsEmpty());
  }

  Pool pool_{{.bytes = 100, .slots = 4}, {.bytes = 100, .slots = 4}};
};

TEST_F(HoldTest, YoungerJobsPassOnlyOnTheOtherDevice) {
  EXPECT_EQ(pool_.Submit(4, 50), (Starts{{4, 0}}));
  EXPECT_THAT(pool_.Submit(5, 50), IsEmpty());
  EXPECT_EQ(pool_.Complete(2), (Starts{{3, 1}}));
}

TEST_F(HoldTest, StaysWhenTheOtherDeviceComesToLookBetter) {
  ASSERT_EQ(pool_.Submit(4, 10, 1), (Starts{{4, 0}}));
  ASSERT_THAT(pool_.Complete(1), IsEmpty());  // Now 1 against 5.
  EXPECT_EQ(pool_.Submit(5, 10), (Starts{{5, 0}}));
}

TEST_F(HoldTest, EndsWhenItsJobStartsElsewhere) {
  ASSERT_THAT(pool_.Submit(4, 51),
              IsEmpty());  // Holds device 0, but not from 3.
  ASSERT_THAT(pool_.Submit(5, 10), IsEmpty());
  EXPECT_EQ(pool_.Complete(1), (Starts{{3, 0}, {5, 1}}));
}

TEST_F(HoldTest, EndsWhenItsJobIsCancelled) {
  ASSERT_EQ(pool_.Submit(4, 50), (Starts{{4, 0}}));
  ASSERT_THAT(pool_.Submit(5, 50), IsEmpty());
  ASSERT_TRUE(pool_.Cancel(3));
  EXPECT_EQ(pool_.Decide(At(0)).starts, (Starts{{5, 1}}));
}

TEST_F(HoldTest, EndsWhenItsJobExpires) {
  ASSERT_EQ(pool_.Submit(4, 50), (Starts{{4, 0}}));
  ASSERT_THAT(pool_.Submit(5, 50), IsEmpty());
  const Decisions decisions = pool_.Decide(At(7));
  EXPECT_THAT(decisions.expired, ElementsAre(3));
  EXPECT_EQ(decisions.starts, (Starts{{5, 1}}));
}

// Were each decision to step over the backlog, this would take 10^10 steps.
TEST(MixedSizesTest, SmallJobsFlowPastABacklogThatOnlyALargeDeviceCanHold) {
  constexpr JobId kBacklog = 100'000;
  Pool pool{{.bytes = 10}, {.bytes = 100}};
  for (JobId job = 0; job < kBacklog; ++job) pool.Submit(job, 11);
  for (JobId job = kBacklog; job < 2 * kBacklog; ++job) {
    ASSERT_EQ(pool.Submit(job, 10), (Starts{{job, 0}}));
    pool.Complete(job);
  }
  EXPECT_EQ(pool.Complete(0), (Starts{{1, 1}}));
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
