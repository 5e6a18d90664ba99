#include "kernels/core/broadcast.h"

#include <cstdint>
#include <optional>
#include <vector>

#include <gtest/gtest.h>

namespace solvent::kernels {
namespace {

// Every shape of up to four axes with lengths of 1 to 3.
std::vector<Shape> SmallShapes() {
  std::vector<Shape> shapes = {{}};
  for (size_t i = 0; shapes[i].size() < 4; ++i) {
    for (const int64_t length : {1, 2, 3}) {
      Shape longer = shapes[i];
      longer.push_back(length);
      shapes.push_back(longer);
    }
  }
  return shapes;
}

// The member of `batch` at a flat index of `whole`, an axis at a time.
int64_t NaiveMember(const Shape& batch, const Shape& whole, int64_t index) {
  int64_t member = 0;
  int64_t stride = 1;
  auto whole_length = whole.rbegin();
  for (auto length = batch.rbegin(); length != batch.rend(); ++length) {
    if (*length > 1) member += index % *whole_length * stride;
    stride *= *length;
    index /= *whole_length++;
  }
  return member;
}

void ExpectNaiveMembers(const Shape& first, const Shape& second,
                        const Shape& whole, int64_t index) {
  const Broadcast::Pair members = Broadcast(first, second).Locate(index);
  ASSERT_TRUE(members.first == NaiveMember(first, whole, index) &&
              members.second == NaiveMember(second, whole, index))
      << ShapeText(first) << " with " << ShapeText(second) << " at " << index;
}

TEST(BroadcastTest, ShapesFollowNumPy) {
  EXPECT_EQ(BroadcastShapes({}, {}), Shape{});
  EXPECT_EQ(BroadcastShapes({8, 1, 6, 1}, {7, 1, 5}), (Shape{8, 7, 6, 5}));
  EXPECT_EQ(BroadcastShapes({1}, {4, 0}), (Shape{4, 0}));
  EXPECT_EQ(BroadcastShapes({0, 1}, {1, 3}), (Shape{0, 3}));
  EXPECT_FALSE(BroadcastShapes({2, 1}, {8, 4, 3}));
  EXPECT_FALSE(BroadcastShapes({0}, {2}));
}

TEST(BroadcastTest, LocatesAsANaiveIndexDoesForAllSmallShapes) {
  const std::vector<Shape> shapes = SmallShapes();
  int pairs = 0;
  for (const Shape& first : shapes) {
    for (const Shape& second : shapes) {
      const std::optional<Shape> whole = BroadcastShapes(first, second);
      if (!whole) continue;
      ++pairs;
      for (int64_t index = 0; index < ElementCount(*whole); ++index) {
        ASSERT_NO_FATAL_FAILURE(
            ExpectNaiveMembers(first, second, *whole, index));
      }
    }
  }
  // Of the nine pairs of lengths on an axis, seven broadcast.
  EXPECT_EQ(pairs, 6821);
}

TEST(BroadcastTest, LocatesBeyond32BitsAtTheGreatestRank) {
  // The batches take turns, so that no two axes merge.
  Shape first(kMaxRank, 1);
  Shape second(kMaxRank, 1);
  for (int axis = 0; axis < kMaxRank; ++axis) {
    (axis % 2 == 0 ? first : second)[axis] = axis % 2 == 0 ? 5 : 2;
  }
  const Shape whole = BroadcastShapes(first, second).value();
  const int64_t count = ElementCount(whole);
  for (const int64_t index : {count / 7, count / 3, count - 1}) {
    ExpectNaiveMembers(first, second, whole, index);
  }
}

}  // namespace
}  // namespace solvent::kernels
