// The queue's limits, and which events a job accepts in each state.

#include <cstdint>
#include <limits>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kernels/core/errors.h"
#include "server/scheduler/scheduler.h"

namespace solvent::server {
namespace {

using ::solvent::kernels::ReasonName;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class AdmissionTest : public ::testing::Test {
 protected:
  absl::Status Admit(JobId job, int64_t host_bytes = 0) {
    return scheduler_.Admit({.id = job, .host_bytes = host_bytes});
  }

  void Start(JobId job, int64_t host_bytes = 0) {
    ASSERT_TRUE(Admit(job, host_bytes).ok());
    scheduler_.Enqueue(job);
    ASSERT_EQ(scheduler_.Decide({}).starts.size(), 1);
  }

  Scheduler scheduler_{{{.bytes = 100}, {.bytes = 300}},
                       {.jobs = 2, .bytes = 1000}};
};

TEST_F(AdmissionTest, AcceptsAJobAtBothLimits) {
  EXPECT_TRUE(scheduler_.Admit({.host_bytes = 1000, .device_bytes = 300}).ok());
  EXPECT_EQ(scheduler_.queued_jobs(), 1);
  EXPECT_EQ(scheduler_.queued_bytes(), 1000);
}

TEST_F(AdmissionTest, RefusesAJobThatNoDeviceCouldHold) {
  const absl::Status status = scheduler_.Admit({.device_bytes = 301});
  EXPECT_EQ(status.code(), absl::StatusCode::kResourceExhausted);
  EXPECT_EQ(ReasonName(status), "JOB_TOO_LARGE");
  EXPECT_THAT(status.ToString(), AllOf(HasSubstr("301"), HasSubstr("300"),
                                       HasSubstr("--device-memory")));
}

TEST_F(AdmissionTest, RefusesAJobThatAnEmptyQueueCouldNotHold) {
  const absl::Status status = Admit(1, 1001);
  EXPECT_EQ(status.code(), absl::StatusCode::kResourceExhausted);
  EXPECT_EQ(ReasonName(status), "JOB_TOO_LARGE");
  EXPECT_THAT(status.ToString(), AllOf(HasSubstr("1001"), HasSubstr("1000"),
                                       HasSubstr("--queue-memory")));
}

TEST_F(AdmissionTest, NeverAsksForARetryThatCannotSucceed) {
  ASSERT_TRUE(Admit(1).ok());
  ASSERT_TRUE(Admit(2).ok());
  EXPECT_EQ(ReasonName(Admit(3, 1001)), "JOB_TOO_LARGE");
}

TEST_F(AdmissionTest, APlaceInTheQueueIsFreedWhenItsJobStarts) {
  ASSERT_TRUE(Admit(1).ok());
  ASSERT_TRUE(Admit(2).ok());
  scheduler_.Enqueue(1);
  const absl::Status status = Admit(3, 10);
  EXPECT_EQ(status.code(), absl::StatusCode::kUnavailable);
  EXPECT_EQ(ReasonName(status), "QUEUE_FULL");
  EXPECT_EQ(scheduler_.queued_bytes(), 0);

  scheduler_.Decide({});
  EXPECT_TRUE(Admit(3, 10).ok());
}

TEST_F(AdmissionTest, HostBytesAreHeldUntilRelease) {
  Start(1, 600);
  scheduler_.Finish(1);
  EXPECT_EQ(ReasonName(Admit(2, 401)), "QUEUE_FULL");

  scheduler_.Release(1);
  EXPECT_TRUE(Admit(2, 1000).ok());
}

TEST_F(AdmissionTest, TheSumOfHostBytesCannotOverflow) {
  constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
  Scheduler scheduler({{}}, {.jobs = 2, .bytes = kMost});
  ASSERT_TRUE(scheduler.Admit({.id = 1, .host_bytes = kMost}).ok());
  EXPECT_EQ(ReasonName(scheduler.Admit({.id = 2, .host_bytes = kMost})),
            "QUEUE_FULL");
}

TEST_F(AdmissionTest, CancelEndsAStagingOrWaitingJobOnce) {
  ASSERT_TRUE(Admit(1).ok());
  ASSERT_TRUE(Admit(2).ok());
  scheduler_.Enqueue(2);
  for (const JobId job : {1, 2}) {
    EXPECT_TRUE(scheduler_.Cancel(job));
    EXPECT_FALSE(scheduler_.Cancel(job));
  }
  EXPECT_EQ(scheduler_.queued_jobs(), 0);
  EXPECT_THAT(scheduler_.Decide({}).starts, IsEmpty());
}

TEST_F(AdmissionTest, CancelLeavesRunningAndUnknownJobsAlone) {
  Start(1);
  EXPECT_FALSE(scheduler_.Cancel(1));
  EXPECT_FALSE(scheduler_.Cancel(2));
  EXPECT_EQ(scheduler_.load(0).running_jobs, 1);
}

TEST_F(AdmissionTest, ATicketForASlotIsAdmittedPastTheLimit) {
  ASSERT_TRUE(Admit(1).ok());
  ASSERT_TRUE(Admit(2).ok());
  EXPECT_TRUE(
      scheduler_.Admit({.id = 3, .device = 0, .demand = Demand::kSlot}).ok());
}

TEST_F(AdmissionTest, ATinyQueueKeepsNothingBack) {
  ASSERT_TRUE(Admit(1, 500).ok());
  EXPECT_TRUE(Admit(2, 500).ok());
}

class AdmissionShareTest : public ::testing::Test {
 protected:
  absl::Status Admit(ClientId client, int64_t host_bytes = 0) {
    return scheduler_.Admit(
        {.id = ++last_job_, .host_bytes = host_bytes, .client = client});
  }

  int AdmitUntilFull(ClientId client, int64_t host_bytes = 0) {
    int count = 0;
    while (Admit(client, host_bytes).ok()) ++count;
    return count;
  }

  Scheduler scheduler_{{{}}, {.jobs = 640, .bytes = 6400}};
  JobId last_job_ = 0;
};

TEST_F(AdmissionShareTest, AFloodLeavesAnEighthOfThePlacesToOthers) {
  EXPECT_EQ(AdmitUntilFull(0), 560);
  EXPECT_EQ(ReasonName(Admit(0)), "QUEUE_FULL");
  for (ClientId client = 1; client <= 8; ++client) {
    EXPECT_EQ(AdmitUntilFull(client), 10);
  }
  EXPECT_EQ(AdmitUntilFull(9), 0);
}

TEST_F(AdmissionShareTest, AFloodLeavesAnEighthOfTheBytesToOthers) {
  EXPECT_EQ(AdmitUntilFull(0, 50), 112);
  EXPECT_EQ(ReasonName(Admit(0, 1)), "QUEUE_FULL");
  EXPECT_TRUE(Admit(0, 0).ok());
  EXPECT_EQ(AdmitUntilFull(1, 50), 2);
}

TEST_F(AdmissionShareTest, AClientThatHoldsNothingMayTakeAllThatIsFree) {
  EXPECT_TRUE(Admit(0, 6400).ok());
}

TEST_F(AdmissionShareTest, BorrowedBytesCountUntilTheyAreReleased) {
  ASSERT_TRUE(Admit(0, 5600).ok());
  ASSERT_TRUE(scheduler_.Cancel(1));
  EXPECT_EQ(ReasonName(Admit(0, 1)), "QUEUE_FULL");
  scheduler_.Release(1);
  EXPECT_EQ(scheduler_.client_records(), 0);
  EXPECT_TRUE(Admit(0, 6400).ok());
}

using AdmissionDeathTest = AdmissionTest;

TEST_F(AdmissionDeathTest, AnEventOutOfOrderAborts) {
  Start(1);
  ASSERT_TRUE(Admit(2).ok());
  EXPECT_DEATH(Admit(1).IgnoreError(), "Admit: job 1 is already known");
  EXPECT_DEATH(scheduler_.Enqueue(1), "Enqueue: job 1 is running, not staging");
  EXPECT_DEATH(scheduler_.Release(1), "Release: job 1 is running, not ended");
  EXPECT_DEATH(scheduler_.Finish(2), "Finish: job 2 is staging, not running");
  EXPECT_DEATH(scheduler_.Finish(3), "Finish: job 3 is unknown");
}

TEST_F(AdmissionDeathTest, ImpossibleFiguresAbort) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_DEATH(Admit(1, -1).IgnoreError(), "negative or non-finite");
  EXPECT_DEATH(scheduler_.Admit({.cost_seconds = kNan}).IgnoreError(),
               "negative or non-finite");
  EXPECT_DEATH(scheduler_.load(2), "there is no device 2");
  EXPECT_DEATH(scheduler_.Admit({.device = 2}).IgnoreError(),
               "there is no device 2");
  EXPECT_DEATH(scheduler_.Admit({.demand = Demand::kSlot}).IgnoreError(),
               "needs a device and no bytes");
  EXPECT_DEATH(scheduler_.RemoveResident(0, 1), "1 bytes of 0");
  EXPECT_DEATH(Scheduler({}, {}), "there is no device");
  EXPECT_DEATH(Scheduler({{.slots = 0}}, {}), "0 slots");
}

}  // namespace
}  // namespace solvent::server
