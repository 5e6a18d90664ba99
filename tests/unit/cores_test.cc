#include "server/device/cores.h"

#include <numeric>
#include <vector>

#include <gtest/gtest.h>

namespace solvent::server {
namespace {

using Cores = std::vector<int>;

TEST(CoresTest, PreferKeepsTheAllowedCoresThatTheListNames) {
  const Cores allowed = {1, 2, 3, 8, 9, 40};
  EXPECT_EQ(PreferCores(allowed, "0-2,9"), (Cores{1, 2, 9}));
  EXPECT_EQ(PreferCores(allowed, "3,32-63\n"), (Cores{3, 40}));
  EXPECT_EQ(PreferCores(allowed, "8\n"), Cores{8});
}

TEST(CoresTest, PreferFallsBackToAllThatAreAllowed) {
  const Cores allowed = {0, 1, 5};
  for (const char* list : {"", "\n", "2-4", "none", "-1", "5-0"}) {
    EXPECT_EQ(PreferCores(allowed, list), allowed) << list;
  }
}

TEST(CoresTest, SharesAreEvenAndDisjointWhileThereAreEnoughCores) {
  for (int count = 1; count <= 12; ++count) {
    Cores allowed(count);
    std::iota(allowed.begin(), allowed.end(), 100);
    for (int parts = 1; parts <= count; ++parts) {
      Cores joined;
      for (int index = 0; index < parts; ++index) {
        const Cores share = ShareOfCores(allowed, index, parts);
        EXPECT_GE(std::ssize(share), count / parts);
        EXPECT_LE(std::ssize(share), count / parts + 1);
        joined.insert(joined.end(), share.begin(), share.end());
      }
      EXPECT_EQ(joined, allowed) << parts << " parts";
    }
  }
}

TEST(CoresTest, TooFewCoresAreSharedEvenly) {
  const Cores allowed = {3, 7};
  for (int index = 0; index < 4; ++index) {
    EXPECT_EQ(ShareOfCores(allowed, index, 4), Cores{allowed[index / 2]});
  }
}

TEST(CoresTest, ListTextJoinsRuns) {
  EXPECT_EQ(CoreListText({}), "");
  EXPECT_EQ(CoreListText({0}), "0");
  EXPECT_EQ(CoreListText({0, 1, 2, 3, 8}), "0-3,8");
  EXPECT_EQ(CoreListText({1, 3, 4, 6, 1024, 1025}), "1,3-4,6,1024-1025");
}

}  // namespace
}  // namespace solvent::server
