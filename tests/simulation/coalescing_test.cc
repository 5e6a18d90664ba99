// Which waiting jobs share a launch.

#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/simulation/pool.h"

namespace solvent::server {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// Two devices of one slot, busy with jobs 100 and 101.
class CoalescingTest : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(pool_.Submit({.id = 100}), Only(100, 0));
    ASSERT_EQ(pool_.Submit({.id = 101}), Only(101, 1));
  }

  void Add(Ticket ticket) {
    if (ticket.group.empty()) ticket.group = "solve";
    pool_.Add(ticket);
  }

  // Ends the launch on device 0, and returns the jobs of its next.
  std::vector<JobId> NextLaunch() {
    Starts starts;
    for (const JobId job : running_) {
      EXPECT_THAT(starts, IsEmpty()) << "the slot was freed early";
      starts = pool_.Complete(job);
    }
    EXPECT_THAT(starts, SizeIs(1));
    return running_ = starts.at(0).jobs;
  }

  Pool pool_{{.bytes = 100, .launch_bytes = 10},
             {.bytes = 100, .launch_bytes = 10}};
  std::vector<JobId> running_ = {100};
};

TEST_F(CoalescingTest, AJobNeverWaitsForCompany) {
  pool_.Complete(100);
  EXPECT_EQ(pool_.Submit({.id = 1, .group = "solve"}), Only(1, 0));
}

TEST_F(CoalescingTest, AGroupSharesASlotAcrossClientsAndPriorities) {
  Add({.id = 1, .client = 1});
  Add({.id = 2, .client = 1, .group = "reduce"});
  Add({.id = 3, .priority = Priority::kLow, .client = 2});
  Add({.id = 4, .client = 3});
  EXPECT_THAT(NextLaunch(), ElementsAre(1, 4, 3));
  EXPECT_EQ(pool_.load(0).running_jobs, 3);
  EXPECT_EQ(pool_.queued_jobs(), 1);
  EXPECT_THAT(NextLaunch(), ElementsAre(2));
}

TEST_F(CoalescingTest, JobsWithoutAGroupRunAlone) {
  for (const JobId job : {1, 2}) pool_.Add({.id = job});
  EXPECT_THAT(NextLaunch(), ElementsAre(1));
}

TEST_F(CoalescingTest, StopsAtTheLaunchsHostBytes) {
  for (const JobId job : {1, 2, 3}) Add({.id = job, .host_bytes = 5});
  EXPECT_THAT(NextLaunch(), ElementsAre(1, 2));
}

TEST_F(CoalescingTest, StopsAtTwoMilliseconds) {
  for (const JobId job : {1, 2, 3, 4}) Add({.id = job, .cost_seconds = 6e-4});
  EXPECT_THAT(NextLaunch(), ElementsAre(1, 2, 3));
}

TEST_F(CoalescingTest, SkipsJobsThatDoNotFitOrBelongElsewhere) {
  Add({.id = 1, .device_bytes = 60});
  Add({.id = 2, .device_bytes = 41});
  Add({.id = 3, .device = 1});
  Add({.id = 4, .device_bytes = 40, .device = 0});
  EXPECT_THAT(NextLaunch(), ::testing::UnorderedElementsAre(1, 4));
}

TEST_F(CoalescingTest, LeavesOutJobsThatWereCancelledOrAreLate) {
  Add({.id = 1});
  Add({.id = 2, .deadline = At(0)});
  Add({.id = 3});
  Add({.id = 4});
  ASSERT_TRUE(pool_.Cancel(3));
  EXPECT_THAT(NextLaunch(), ElementsAre(1, 4));
}

TEST_F(CoalescingTest, AFloodDoesNotTakeEverySeat) {
  for (JobId job = 1000; job < 2000; ++job) Add({.id = job, .host_bytes = 2});
  NextLaunch();
  for (const JobId job : {1, 2, 3})
    Add({.id = job, .host_bytes = 2, .client = job});
  EXPECT_THAT(NextLaunch(), ElementsAre(1, 2, 3, 1005, 1006));
}

TEST_F(CoalescingTest, RidersAreChargedToTheirOwnClient) {
  Add({.id = 1, .cost_seconds = 1e-4, .client = 1});
  for (const JobId job : {2, 3, 4})
    Add({.id = job, .cost_seconds = 6e-4, .client = 2});
  pool_.Add({.id = 5, .client = 2});
  pool_.Add({.id = 6, .client = 1});
  EXPECT_THAT(NextLaunch(), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(NextLaunch(), ElementsAre(6));
}

TEST_F(CoalescingTest, RidersDoNotPutOffTheirClientsOlderJob) {
  Add({.id = 1, .cost_seconds = 1e-4, .client = 1});
  pool_.Add({.id = 2, .client = 2});
  Add({.id = 3, .cost_seconds = 1e-3, .client = 2});
  pool_.Add({.id = 4, .client = 1});
  EXPECT_THAT(NextLaunch(), Contains(3));
  EXPECT_THAT(NextLaunch(), ElementsAre(2));
}

}  // namespace
}  // namespace solvent::server
