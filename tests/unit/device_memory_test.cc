// Where a running job's arrays lie, and for how long.

#include <cstdint>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "kernels/core/span.h"
#include "tests/unit/test_job.h"

namespace solvent::server {
namespace {

using kernels::kAlignment;

TEST(DeviceMemoryTest, JobWithinTheLimitRunsInPlace) {
  FakeHardware hardware({.in_place_bytes = 2 * kAlignment});
  const auto runtime = StartRuntime({&hardware});
  EXPECT_EQ(TestJob(*runtime, {.input_length = kBlock}).Run(), "OK");

  Usage usage = hardware.usage();
  EXPECT_EQ(usage.calls[Call::kBorrow], 2);
  EXPECT_EQ(usage.calls[Call::kCopyIn], 0);
  EXPECT_EQ(usage.calls[Call::kCopyOut], 0);
  EXPECT_EQ(usage.peak_bytes, 0);
}

TEST(DeviceMemoryTest, JobPastTheLimitIsCopied) {
  FakeHardware hardware({.in_place_bytes = 2 * kAlignment});
  const auto runtime = StartRuntime({&hardware});
  EXPECT_EQ(TestJob(*runtime, {.input_length = kBlock + 1}).Run(), "OK");

  Usage usage = hardware.usage();
  EXPECT_EQ(usage.calls[Call::kBorrow], 0);
  EXPECT_EQ(usage.calls[Call::kCopyIn], 1);
  EXPECT_EQ(usage.calls[Call::kCopyOut], 1);
  EXPECT_EQ(usage.peak_bytes, 3 * kAlignment);
}

// The blocks that are allocated as each step of one chain runs. The sizes are
// powers of two, so a sum tells which arrays are in it.
std::vector<int64_t> LiveBlocksAtEachStep(int64_t in_place_bytes) {
  FakeHardware hardware({.in_place_bytes = in_place_bytes});
  const auto runtime = StartRuntime({&hardware});
  const kernels::Cost scratch{.scratch_bytes = 16 * kAlignment,
                              .seconds_per_unit = 1e-9};
  const Chain chain{.input_length = kBlock,
                    .steps = {{.length = 2 * kBlock},
                              {.length = 4 * kBlock, .cpu = scratch},
                              {.length = 8 * kBlock}}};
  EXPECT_EQ(TestJob(*runtime, chain).Run(), "OK");
  EXPECT_EQ(hardware.usage().live_bytes, 0);

  std::vector<int64_t> blocks = hardware.usage().live_bytes_at_slices;
  for (int64_t& bytes : blocks) bytes /= kAlignment;
  return blocks;
}

TEST(DeviceMemoryTest, ArraysAndScratchAreFreedAfterTheirLastUse) {
  EXPECT_EQ(LiveBlocksAtEachStep(/*in_place_bytes=*/0),
            (std::vector<int64_t>{1 + 2, 2 + 4 + 16, 4 + 8}));
}

TEST(DeviceMemoryTest, InPlaceJobAllocatesOnlyIntermediatesAndScratch) {
  EXPECT_EQ(LiveBlocksAtEachStep(/*in_place_bytes=*/1 << 20),
            (std::vector<int64_t>{2, 2 + 4 + 16, 4}));
}

TEST(DeviceMemoryTest, EmptyArraysNeedNeitherMemoryNorASlice) {
  for (const int64_t in_place_bytes : {-1, 1 << 20}) {
    FakeHardware hardware({.in_place_bytes = in_place_bytes});
    const auto runtime = StartRuntime({&hardware});
    TestJob job(*runtime, {.input_length = 0, .steps = {{.length = 0}}});
    EXPECT_EQ(job.Run(), "OK");

    Usage usage = hardware.usage();
    EXPECT_EQ(usage.calls[Call::kAllocate], 0);
    EXPECT_EQ(usage.calls[Call::kBorrow], 0);
    EXPECT_EQ(usage.calls[Call::kEnqueue], 0);
  }
}

TEST(DeviceMemoryTest, CopiedJobPeaksAtExactlyItsReservation) {
  std::mt19937 random(1);
  const auto up_to = [&](int most) {
    return static_cast<int64_t>(1 + random() % most);
  };
  for (int trial = 0; trial < 50; ++trial) {
    SCOPED_TRACE(trial);
    Chain chain{.input_length = up_to(300)};
    chain.steps.resize(up_to(6));
    for (FakeOperation::Options& step : chain.steps) {
      step = {.length = up_to(300),
              .cpu = {.scratch_bytes = (up_to(4) - 1) * kAlignment,
                      .seconds_per_unit = 5e-4}};
    }
    FakeHardware hardware({});
    const auto runtime = StartRuntime({&hardware});
    TestJob job(*runtime, chain);
    job.Occupy();
    const int64_t reserved = runtime->Load().workers[0].reserved_bytes;
    EXPECT_EQ(job.Finish(), "OK");
    EXPECT_EQ(hardware.usage().peak_bytes, reserved);
  }
}

}  // namespace
}  // namespace solvent::server
