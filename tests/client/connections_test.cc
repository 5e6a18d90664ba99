// Which connection an RPC takes. None of them is ever opened.

#include "client/cpp/rpc/connections.h"

#include <thread>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/cpp/tuning.h"

namespace solvent::internal {
namespace {

using testing::ElementsAre;

class ConnectionsTest : public testing::Test {
 protected:
  void Take(int count, bool keeps_company) {
    for (int i = 0; i < count; ++i)
      uses_.push_back(connections_.Take(keeps_company));
  }

  std::vector<int> Loads() const {
    std::vector<int> loads(3);
    for (const Connections::Use& use : uses_) ++loads[use->index];
    return loads;
  }

  const Endpoint endpoint_{"127.0.0.1:1", "127.0.0.1:1", nullptr};
  Connections connections_{endpoint_, 3};
  std::vector<Connections::Use> uses_;
};

TEST_F(ConnectionsTest, OrdinaryCallsSpreadEvenly) {
  Take(7, /*keeps_company=*/false);
  EXPECT_THAT(Loads(), ElementsAre(3, 2, 2));
}

TEST_F(ConnectionsTest, SmallCallsFillOneConnectionAndThenTheNext) {
  Take(kMostCompanions + 5, /*keeps_company=*/true);
  EXPECT_THAT(Loads(), ElementsAre(kMostCompanions, 5, 0));
}

TEST_F(ConnectionsTest, EachThreadsSmallCallsHaveTheirOwnConnection) {
  Take(4, /*keeps_company=*/true);
  std::jthread([this] { Take(6, /*keeps_company=*/true); }).join();
  Take(1, /*keeps_company=*/true);
  EXPECT_THAT(Loads(), ElementsAre(5, 6, 0));
}

}  // namespace
}  // namespace solvent::internal
