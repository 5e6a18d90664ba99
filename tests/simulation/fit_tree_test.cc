#include "server/scheduler/fit_tree.h"

#include <array>
#include <cstdint>
#include <optional>

#include <gtest/gtest.h>

#include "tests/simulation/dice.h"

namespace solvent::server {
namespace {

struct Item {
  std::optional<int64_t> bytes;  // While it is in the tree.
  FitTree<int, Item>::Node node;
};

TEST(FitTreeTest, FindsWhatAScanFinds) {
  constexpr int kItems = 200;
  std::array<Item, kItems> items;  // An item's key is its index.
  const auto scan = [&](int from, int64_t max_bytes) -> Item* {
    for (int key = from; key < kItems; ++key) {
      if (items[key].bytes && items[key].bytes <= max_bytes) return &items[key];
    }
    return nullptr;
  };

  FitTree<int, Item> tree;
  Dice dice(1);
  for (int step = 0; step < 20'000; ++step) {
    const int key = static_cast<int>(dice.Between(0, kItems - 1));
    Item& item = items[key];
    if (item.bytes) {
      tree.Erase(item.node);
      item.bytes.reset();
    } else {
      item.bytes = dice.Between(0, 200);
      tree.Insert(item.node, item, key, *item.bytes);
    }
    const int64_t max_bytes = dice.Between(-1, 20);
    ASSERT_EQ(tree.First(max_bytes), scan(0, max_bytes));
    ASSERT_EQ(tree.FirstFrom(key, max_bytes), scan(key, max_bytes));
    const auto is_later = [&](const Item& other) { return &other > &item; };
    ASSERT_EQ(tree.FirstIf(max_bytes, is_later), scan(key + 1, max_bytes));
  }
}

}  // namespace
}  // namespace solvent::server
