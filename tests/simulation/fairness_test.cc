// How priorities and clients share a device.

#include <algorithm>
#include <map>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/simulation/pool.h"

namespace solvent::server {
namespace {

using ::testing::IsEmpty;

// One slot, so that jobs start in a plain sequence. A client is a letter, and
// the sequence a string.
class FairnessTest : public ::testing::Test {
 protected:
  void Add(char client, int count, double cost_seconds = kShort,
           Priority priority = Priority::kNormal) {
    for (int added = 0; added < count; ++added) {
      client_of_[++last_job_] = client;
      pool_.Add({.id = last_job_,
                 .cost_seconds = cost_seconds,
                 .priority = priority,
                 .client = static_cast<ClientId>(client)});
    }
  }

  std::string Run(int count) {
    std::string order;
    while (std::ssize(order) < count) {
      const JobId job = pool_.Next().at(0).jobs.at(0);
      order += client_of_.at(job);
      pool_.Finish(job);
      pool_.Release(job);
    }
    return order;
  }

  static double Count(const std::string& order, char client) {
    return static_cast<double>(std::ranges::count(order, client));
  }

  Pool pool_{{.slots = 1}};
  std::map<JobId, char> client_of_;
  JobId last_job_ = 0;
};

TEST_F(FairnessTest, HigherPrioritiesGoFirst) {
  Add('l', 2, kShort, Priority::kLow);
  Add('n', 2);
  Add('h', 2, kShort, Priority::kHigh);
  EXPECT_EQ(Run(6), "hhnnll");
}

TEST_F(FairnessTest, ANewHighJobGoesNextWhateverItCosts) {
  Add('l', 100, 1e-4, Priority::kLow);
  Add('n', 100, 1e-4);
  Run(20);
  Add('h', 1, 100, Priority::kHigh);
  EXPECT_EQ(Run(1), "h");
}

TEST_F(FairnessTest, PrioritiesShareTime64To8To1) {
  for (const double cost : {kShort, kLong}) {
    Add('h', 1000, cost, Priority::kHigh);
    Add('n', 1000, cost / 2);
    Add('l', 1000, cost, Priority::kLow);
    const std::string order = Run(640 + 160 + 10);
    EXPECT_NEAR(Count(order, 'h'), 640, 2);
    EXPECT_NEAR(Count(order, 'n'), 160, 2);
    EXPECT_NEAR(Count(order, 'l'), 10, 1);
    Run(3000 - 810);
  }
}

TEST_F(FairnessTest, AnIdlePriorityBanksNoCredit) {
  Add('n', 2000);
  Run(1000);
  Add('l', 100, kShort, Priority::kLow);
  EXPECT_NEAR(Count(Run(90), 'l'), 10, 1);
}

TEST_F(FairnessTest, ALongJobDoesNotPutItsPrioritysShortJobsBehindLowerOnes) {
  Add('l', 100, kShort, Priority::kLow);
  Add('a', 1, 100, Priority::kHigh);
  ASSERT_EQ(Run(2), "al");
  Add('b', 3, kShort, Priority::kHigh);
  EXPECT_EQ(Run(3), "bbb");
}

TEST_F(FairnessTest, ClientsShareByCostAndNotByCount) {
  Add('a', 1000, 0.001);
  Add('b', 1000, 0.01);
  Add('c', 1000, 0.1);
  const std::string order = Run(555);
  EXPECT_NEAR(Count(order, 'a'), 500, 30);
  EXPECT_NEAR(Count(order, 'b'), 50, 3);
  EXPECT_NEAR(Count(order, 'c'), 5, 1);
}

TEST_F(FairnessTest, JobsThatCostNothingStillTakeTurns) {
  Add('a', 4, 0);
  Add('b', 4, 0);
  EXPECT_EQ(Run(8), "abababab");
}

TEST_F(FairnessTest, ANewClientGoesNextAndBanksNoCredit) {
  Add('a', 1000);
  Run(500);
  Add('b', 100);
  EXPECT_EQ(Run(6), "bababa");
}

TEST_F(FairnessTest, ShortAndLongJobsTogetherGetOneShare) {
  Add('a', 1000, 0.01);
  Add('a', 1000, 0.1);
  Add('b', 1000, 0.01);
  // A second each for the first two, and two for the third.
  EXPECT_NEAR(Count(Run(100 + 10 + 200), 'b'), 200, 10);
}

TEST_F(FairnessTest, OneCostlyJobAtATimeGetsNoMoreThanItsShare) {
  Add('a', 2000);
  Add('b', 1, kLong);
  int costly_jobs = 0;
  for (int count = 0; count < 1000; ++count) {
    if (Run(1) != "b") continue;
    ++costly_jobs;
    Add('b', 1, kLong);
  }
  EXPECT_NEAR(costly_jobs, 10, 1);
}

TEST_F(FairnessTest, AnEndlessRunOfNewClientsStarvesNobodyAndIsForgotten) {
  Add('a', 1000);
  Add(0, 1);
  std::string order;
  for (char client = 1; client <= 40; ++client) {
    Add(client, 1);
    order += Run(1);
  }
  EXPECT_GE(Count(order, 'a'), 4);
  // Two records for each client that waits, and one for each of the last few.
  EXPECT_LE(pool_.client_records(), 2 * (Count(order, 'a') + 2) + 10);
}

TEST_F(FairnessTest, CancelledJobsCostTheirClientNothing) {
  Add('a', 100);
  Add('b', 103);
  for (JobId job = 101; job <= 200; ++job) ASSERT_TRUE(pool_.Cancel(job));
  EXPECT_EQ(Run(6), "ababab");
}

TEST_F(FairnessTest, NoRecordOutlastsTheLastJob) {
  Add('a', 3, kLong);
  Add('b', 3);
  Run(6);
  EXPECT_THAT(pool_.Next(), IsEmpty());
  EXPECT_EQ(pool_.client_records(), 0);
}

}  // namespace
}  // namespace solvent::server
