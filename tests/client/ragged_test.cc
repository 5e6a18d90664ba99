// Packing a list of systems, and splitting their solutions.

#include "solvent/ragged.h"

#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/client/support.h"

namespace solvent {
namespace {

using ::testing::HasSubstr;
using Int64s = std::vector<int64_t>;

constexpr float kOne[] = {1}, kTwo[] = {2, 3}, kFour[] = {4, 5, 6, 7};

TEST(RaggedTest, PacksAndSplitsSeveralRightHandSides) {
  RaggedSystems packed = PackSystems({{{kOne, {1, 1}}, {kTwo, {1, 2}}},
                                      {{kFour, {2, 2}}, {kFour, {2, 2}}}})
                             .value();
  EXPECT_TRUE(SameBits(packed.a, std::vector<float>{1, 4, 5, 6, 7}));
  EXPECT_TRUE(SameBits(packed.offsets, Int64s{0, 1, 3}));
  const std::vector<Array> parts = SplitRows(packed.b, packed.offsets).value();
  packed = {};  // The parts keep their elements.
  ASSERT_EQ(parts.size(), 2);
  EXPECT_TRUE(SameBits(parts[0], {kTwo, {1, 2}}));
  EXPECT_TRUE(SameBits(parts[1], {kFour, {2, 2}}));
}

TEST(RaggedTest, AnEmptyListHasOneOffset) {
  const RaggedSystems packed = PackSystems({}).value();
  EXPECT_TRUE(SameBits(packed.offsets, Int64s{0}));
  EXPECT_TRUE(SplitRows(packed.b, packed.offsets).value().empty());
}

TEST(RaggedTest, NamesTheSystemThatDoesNotFit) {
  const auto second = [](const SystemView& system) {
    return PackSystems({{{kOne, {1, 1}}, kOne}, system}).status().ToString();
  };
  const double wide[] = {1};
  EXPECT_THAT(second({{kTwo, {1, 2}}, kOne}),
              HasSubstr("a of system 1 is float32 [1, 2]"));
  EXPECT_THAT(second({{kTwo, {2, 2}}, kTwo}), HasSubstr("[2, 2] in 8 bytes"));
  EXPECT_THAT(second({{wide, {1, 1}}, wide}),
              HasSubstr("expected a square matrix of float32"));
  EXPECT_THAT(second({{kFour, {2, 2}}, {kTwo, {2, 1}}}),
              HasSubstr("b of system 1"));
}

TEST(RaggedTest, RefusesOffsetsThatFallOrOverrun) {
  const Array x = RandomArray({3});
  EXPECT_THAT(SplitRows(x, Int64s{0, 2, 1}).status().ToString(),
              HasSubstr("offsets[2] is 1; expected from 2 to 3"));
  EXPECT_THAT(SplitRows(x, Int64s{0, 4}).status().ToString(),
              HasSubstr("offsets[1] is 4"));
  EXPECT_THAT(SplitRows(x, kTwo).status().ToString(),
              HasSubstr("expected int64"));
}

}  // namespace
}  // namespace solvent
