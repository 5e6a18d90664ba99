#include "server/runtime/host_pool.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include <gtest/gtest.h>

namespace solvent::server {
namespace {

using kernels::HostSpan;
using kernels::kAlignment;

// The first block of the shortest free run that holds `blocks`.
std::optional<int64_t> BestFit(const std::vector<bool>& taken, int64_t blocks) {
  std::optional<int64_t> best;
  int64_t best_length = 0;
  for (auto run = taken.begin(); run != taken.end();) {
    const auto end = std::find(run, taken.end(), true);
    if (end - run >= blocks && (!best || end - run < best_length)) {
      best = run - taken.begin();
      best_length = end - run;
    }
    run = std::find(end, taken.end(), false);
  }
  return best;
}

TEST(HostPoolTest, AgreesWithABitmapSearchedForTheBestFit) {
  constexpr int64_t kBlocks = 96;
  const auto pool = HostPool::Create(kBlocks * kAlignment).value();
  std::byte* const base = pool->whole().data;
  std::vector<bool> taken(kBlocks);
  const auto mark = [&](HostSpan span, bool value) {
    std::fill_n(taken.begin() + (span.data - base) / kAlignment,
                span.size / kAlignment, value);
  };

  std::mt19937 random(1);
  std::vector<HostSpan> spans;
  int refusals = 0;
  for (int event = 0; event < 5000; ++event) {
    if (!spans.empty() && random() % 5 < 2) {
      const auto span = spans.begin() + random() % spans.size();
      pool->Return(*span);
      mark(*span, false);
      spans.erase(span);
      continue;
    }
    const int64_t blocks = 1 + random() % 12;
    const std::optional<int64_t> expected = BestFit(taken, blocks);
    const std::optional<HostSpan> span = pool->Take(blocks * kAlignment);
    ASSERT_EQ(span.has_value(), expected.has_value()) << "event " << event;
    if (!span) {
      ++refusals;
      continue;
    }
    ASSERT_EQ(span->data - base, *expected * kAlignment) << "event " << event;
    ASSERT_EQ(span->size, blocks * kAlignment);
    mark(*span, true);
    spans.push_back(*span);
  }
  EXPECT_GT(refusals, 0);

  for (const HostSpan span : spans) pool->Return(span);
  EXPECT_TRUE(pool->Take(kBlocks * kAlignment));
}

TEST(HostPoolTest, NeverLendsARaggedEnd) {
  const auto pool = HostPool::Create(2 * kAlignment - 1).value();
  EXPECT_TRUE(pool->Take(kAlignment));
  EXPECT_FALSE(pool->Take(kAlignment));
}

TEST(HostPoolTest, SizeBeyondTheAddressSpaceIsAnError) {
  EXPECT_TRUE(
      absl::IsResourceExhausted(HostPool::Create(int64_t{1} << 62).status()));
}

}  // namespace
}  // namespace solvent::server
