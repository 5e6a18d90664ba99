// Holds, tickets for memory or a slot alone, and resident bytes.

#include <cstdint>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kernels/core/errors.h"
#include "tests/simulation/pool.h"

namespace solvent::server {
namespace {

using ::solvent::kernels::ReasonName;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Ticket Memory(JobId job, int64_t bytes) {
  return {.id = job, .device_bytes = bytes, .demand = Demand::kMemory};
}

Ticket Slot(JobId job, double cost_seconds) {
  return {.id = job,
          .cost_seconds = cost_seconds,
          .device = 0,
          .demand = Demand::kSlot};
}

// Two half-full devices, and job 3, which needs a whole one. Device 1 has less
// work left, so job 3 holds that.
class HoldTest : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(pool_.Submit(1, 50, 0.009), Only(1, 0));
    ASSERT_EQ(pool_.Submit(2, 50, 0.005), Only(2, 1));
    ASSERT_THAT(pool_.Submit({.id = 3, .device_bytes = 100, .deadline = At(7)}),
                IsEmpty());
  }

  Pool pool_{{.bytes = 100, .slots = 4}, {.bytes = 100, .slots = 4}};
};

TEST_F(HoldTest, YoungerJobsPassOnlyOnTheOtherDevice) {
  EXPECT_EQ(pool_.Submit(4, 50), Only(4, 0));
  EXPECT_THAT(pool_.Submit(5, 50), IsEmpty());
  EXPECT_EQ(pool_.Complete(2), Only(3, 1));
}

TEST_F(HoldTest, StaysWhenTheOtherDeviceComesToLookBetter) {
  ASSERT_EQ(pool_.Submit(4, 10, 0.001), Only(4, 0));
  ASSERT_THAT(pool_.Complete(1), IsEmpty());  // Now 1 against 5.
  EXPECT_EQ(pool_.Submit(5, 10), Only(5, 0));
}

TEST_F(HoldTest, EndsWhenItsJobStartsElsewhere) {
  // It holds device 0, but not against job 3.
  ASSERT_THAT(pool_.Submit(4, 51), IsEmpty());
  ASSERT_THAT(pool_.Submit(5, 10), IsEmpty());
  EXPECT_EQ(pool_.Complete(1), (Starts{{{3}, 0}, {{5}, 1}}));
}

TEST_F(HoldTest, EndsWhenItsJobIsCancelled) {
  ASSERT_EQ(pool_.Submit(4, 50), Only(4, 0));
  ASSERT_THAT(pool_.Submit(5, 50), IsEmpty());
  ASSERT_TRUE(pool_.Cancel(3));
  EXPECT_EQ(pool_.Decide(At(0)).starts, Only(5, 1));
}

TEST_F(HoldTest, EndsWhenItsJobExpires) {
  ASSERT_EQ(pool_.Submit(4, 50), Only(4, 0));
  ASSERT_THAT(pool_.Submit(5, 50), IsEmpty());
  const Decisions decisions = pool_.Decide(At(7));
  EXPECT_THAT(decisions.expired, ElementsAre(3));
  EXPECT_EQ(decisions.starts, Only(5, 1));
}

TEST(PassingTest, ShortJobsPassAHoldOnlyWhileALongJobIsInItsWay) {
  Pool pool{{.bytes = 100, .slots = 4}};
  ASSERT_EQ(pool.Submit(1, 50, kLong, 7), Only(1));
  ASSERT_THAT(pool.Submit(2, 100, kLong, 8), IsEmpty());
  EXPECT_THAT(pool.Submit(3, 10, kLong, 9), IsEmpty());
  EXPECT_THAT(pool.Submit(Memory(4, 10)), IsEmpty());
  EXPECT_THAT(pool.Submit(5, 51, kShort, 9), IsEmpty());
  EXPECT_EQ(pool.Submit(6, 10, kShort, 9), Only(6));

  EXPECT_THAT(pool.Complete(1), IsEmpty());
  EXPECT_THAT(pool.Submit(7, 10, kShort, 9), IsEmpty());
  EXPECT_EQ(pool.Complete(6), Only(2));
}

TEST(PassingTest, ShortJobsDoNotPassAHolderThatFitsBesideTheLongJob) {
  Pool pool{{.bytes = 100, .slots = 4}};
  ASSERT_EQ(pool.Submit(1, 50, kLong), Only(1));
  ASSERT_EQ(pool.Submit(2, 10), Only(2));
  ASSERT_THAT(pool.Submit(3, 50), IsEmpty());
  EXPECT_THAT(pool.Submit(4, 10), IsEmpty());
  EXPECT_EQ(pool.Complete(2), Only(3));
}

TEST(PassingTest, AShortJobThatHoldsOneDevicePassesAHoldOnAnother) {
  Pool pool{{.bytes = 100, .slots = 4}, {.bytes = 100, .slots = 4}};
  ASSERT_EQ(pool.Submit(1, 50, kLong), Only(1, 0));
  ASSERT_EQ(pool.Submit(2, 100, kLong), Only(2, 1));
  ASSERT_EQ(pool.Submit(3, 50), Only(3, 0));
  ASSERT_THAT(pool.Submit({.id = 4, .device_bytes = 100, .device = 0}),
              IsEmpty());
  ASSERT_THAT(pool.Submit(5, 50), IsEmpty());  // Holds device 1.
  EXPECT_EQ(pool.Complete(3), Only(5, 0));
}

TEST(PassingTest, ALowJobThatHoldsAFullDeviceGetsItsTurnOnAnother) {
  Pool pool({{.bytes = 100, .slots = 1}, {.bytes = 100, .slots = 1}});
  const auto high = [](JobId id) {
    return Ticket{.id = id,
                  .device_bytes = 1,
                  .cost_seconds = kShort,
                  .priority = Priority::kHigh,
                  .device = 0};
  };
  constexpr JobId kLow = 1000;
  ASSERT_EQ(pool.Submit({.id = 999,
                         .device_bytes = 100,
                         .device = 1,
                         .demand = Demand::kMemory}),
            Only(999, 1));
  ASSERT_EQ(pool.Submit(high(1)), Only(1));
  pool.Add(high(2));
  ASSERT_THAT(pool.Submit({.id = kLow,
                           .device_bytes = 1,
                           .cost_seconds = kShort,
                           .priority = Priority::kLow}),
              IsEmpty());

  JobId ended = 0;
  for (Starts starts; starts != Only(kLow) && ended < 200;) {
    pool.Add(high(++ended + 2));
    starts = pool.Complete(ended);
  }
  EXPECT_NEAR(ended, 64, 2);
}

TEST(DemandTest, MemoryAloneTakesNoSlot) {
  Pool pool{{.bytes = 100, .slots = 1}};
  ASSERT_EQ(pool.Submit(1, 10), Only(1));
  EXPECT_EQ(pool.Submit(Memory(2, 90)), Only(2));
  EXPECT_EQ(pool.load(0).running_jobs, 1);
  EXPECT_EQ(pool.load(0).reserved_bytes, 100);
  EXPECT_THAT(pool.Submit(Memory(3, 90)), IsEmpty());
  EXPECT_EQ(pool.Complete(2), Only(3));
}

TEST(DemandTest, AJobThatWaitsForAStreamsMemoryDoesNotKeepItsSlotFromIt) {
  Pool pool{{.bytes = 100, .slots = 1}};
  ASSERT_EQ(pool.Submit(Memory(1, 60)), Only(1));
  ASSERT_THAT(pool.Submit(2, 100), IsEmpty());
  EXPECT_EQ(pool.Submit(3, 40), Only(3));  // A short job passes meanwhile.
  EXPECT_THAT(pool.Submit(Slot(4, kLong)), IsEmpty());
  EXPECT_EQ(pool.Complete(3), Only(4));
  EXPECT_THAT(pool.Complete(4), IsEmpty());
  EXPECT_EQ(pool.Complete(1), Only(2));
}

TEST(DemandTest, ATicketThatTakesNothingPassesAHold) {
  Pool pool{{.bytes = 100, .slots = 4}};
  ASSERT_EQ(pool.Submit(1, 50), Only(1));
  ASSERT_THAT(pool.Submit(2, 100), IsEmpty());
  EXPECT_EQ(pool.Submit(Memory(3, 0)), Only(3));
}

class ResidentTest : public ::testing::Test {
 protected:
  void Keep(int device, int64_t bytes) {
    ASSERT_EQ(pool_.AddResident(device, bytes), absl::OkStatus());
  }

  Pool pool_{{.bytes = 100, .slots = 4, .resident_bytes = 75},
             {.bytes = 80, .slots = 4, .resident_bytes = 60}};
};

TEST_F(ResidentTest, StopsAtTheShareAndGivesTheFigures) {
  Keep(0, 70);
  const absl::Status status = pool_.AddResident(0, 6);
  EXPECT_EQ(ReasonName(status), "RESIDENT_LIMIT");
  EXPECT_THAT(status.ToString(),
              AllOf(HasSubstr(" 6 "), HasSubstr("70"), HasSubstr("75"),
                    HasSubstr("--resident-share")));
  Keep(0, 5);
  EXPECT_EQ(pool_.load(0).resident_bytes, 75);
}

TEST_F(ResidentTest, AClaimTakesFromTheShareAndNotFromTheRoom) {
  const int64_t share = 75;
  ASSERT_TRUE(pool_.ClaimResident(0, share).ok());
  EXPECT_EQ(ReasonName(pool_.AddResident(0, 1)), "RESIDENT_LIMIT");
  EXPECT_EQ(pool_.Submit({.id = 1, .device_bytes = 100, .device = 0}),
            Only(1, 0));
  pool_.DropClaim(0, share);
  EXPECT_EQ(pool_.RoomiestDevice(), 0);
  EXPECT_EQ(pool_.RoomiestDevice(1), 1);
}

TEST_F(ResidentTest, TheRoomiestDeviceHasMostOfItsShareLeft) {
  EXPECT_EQ(pool_.RoomiestDevice(), 0);
  Keep(0, 16);
  EXPECT_EQ(pool_.RoomiestDevice(), 1);
  pool_.RemoveResident(0, 2);
  EXPECT_EQ(pool_.RoomiestDevice(), 0);
}

TEST_F(ResidentTest, AJobLeftNoRoomFailsAtOnceWithTheFigures) {
  Keep(0, 30);
  const absl::Status status = pool_.Admit({.device_bytes = 71, .device = 0});
  EXPECT_EQ(ReasonName(status), "NO_ROOM");
  EXPECT_THAT(status.ToString(), AllOf(HasSubstr("71"), HasSubstr("70"),
                                       HasSubstr("100"), HasSubstr("30")));
  EXPECT_EQ(ReasonName(pool_.Admit({.device_bytes = 81})), "NO_ROOM");
  EXPECT_EQ(ReasonName(pool_.Admit({.device_bytes = 81, .device = 1})),
            "JOB_TOO_LARGE");
  EXPECT_EQ(pool_.Submit(1, 80), Only(1, 1));
}

TEST_F(ResidentTest, AJobCrowdedOutLaterIsRefusedOnceItWaits) {
  ASSERT_EQ(pool_.Submit(1, 100), Only(1, 0));
  ASSERT_THAT(pool_.Submit(2, 91), IsEmpty());
  ASSERT_THAT(pool_.Submit(3, 90), IsEmpty());
  ASSERT_TRUE(pool_.Admit({.id = 4, .device_bytes = 95}).ok());
  Keep(0, 10);

  Decisions decisions = pool_.Decide(At(0));
  ASSERT_EQ(decisions.refused.size(), 1);
  EXPECT_EQ(decisions.refused[0].job, 2);
  EXPECT_EQ(ReasonName(decisions.refused[0].status), "NO_ROOM");
  pool_.Release(2);

  pool_.Enqueue(4);
  decisions = pool_.Decide(At(0));
  ASSERT_EQ(decisions.refused.size(), 1);
  EXPECT_EQ(decisions.refused[0].job, 4);
  EXPECT_EQ(pool_.Complete(1), Only(3, 0));
}

TEST_F(ResidentTest, WhileRoomIsNegativeOnlyATicketForASlotStarts) {
  ASSERT_EQ(pool_.Submit(Memory(1, 90)), Only(1, 0));
  Keep(0, 20);
  EXPECT_THAT(pool_.Submit({.id = 2, .device = 0, .demand = Demand::kMemory}),
              IsEmpty());
  EXPECT_THAT(pool_.Submit({.id = 3, .device = 0}), IsEmpty());
  EXPECT_EQ(pool_.Submit(Slot(4, kShort)), Only(4, 0));
  EXPECT_EQ(pool_.Complete(1), (Starts{{{2}, 0}, {{3}, 0}}));
}

TEST_F(ResidentTest, AHoldMovesWhenItsDeviceBecomesTooSmall) {
  ASSERT_EQ(pool_.Submit(1, 50, 0.001), Only(1, 0));
  ASSERT_EQ(pool_.Submit(2, 50, 0.009), Only(2, 1));
  ASSERT_THAT(pool_.Submit(3, 80), IsEmpty());  // Holds device 0.
  Keep(0, 21);
  EXPECT_THAT(pool_.Submit({.id = 4, .device_bytes = 1, .device = 1}),
              IsEmpty());
  EXPECT_EQ(pool_.Complete(2), Only(3, 1));
}

}  // namespace
}  // namespace solvent::server
