#include "server/job/layout.h"

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "tests/unit/fake_operation.h"

namespace solvent::server {
namespace {

using kernels::DeviceKind;
using kernels::kAlignment;

ValueId AddStep(JobPlan& plan, const FakeOperation::Options& options,
                std::vector<ValueId> inputs) {
  return plan
      .AddStep(std::make_unique<FakeOperation>(options), std::move(inputs))
      .outputs[0];
}

constexpr StagingRules kRules{.whole_bytes = 8 * kAlignment,
                              .ring_bytes = 4 * kAlignment};

JobLayout OnDeviceZero(const JobPlan& plan) { return LayOut(plan, 0, kRules); }

JobNeeds Needs(const JobPlan& plan, DeviceKind kind) {
  return NeedsOn(kind, plan, OnDeviceZero(plan));
}

int64_t PeakBlocks(const JobPlan& plan, DeviceKind kind = DeviceKind::kCpu) {
  return Needs(plan, kind).device_bytes / kAlignment;
}

ResidentRef Resident(int device, int64_t blocks) {
  return std::make_shared<StoredArray>(
      StoredArray{.device = device, .spec = Int64Vector(blocks * kBlock)});
}

TEST(LayoutTest, StagesInputsAndReturnedValuesAlignedAndApart) {
  JobPlan plan;
  const ValueId a = plan.AddInput(Int64Vector(1));
  const ValueId b = plan.AddInput(Int64Vector(kBlock + 1));
  const ValueId hidden = AddStep(plan, {.length = 9 * kBlock}, {a, b});
  const ValueId result = AddStep(plan, {.length = kBlock}, {hidden});
  plan.Return(result);

  const JobLayout layout = OnDeviceZero(plan);
  EXPECT_EQ(layout.places[a].staging_offset, 0);
  EXPECT_EQ(layout.places[b].staging_offset, kAlignment);
  EXPECT_FALSE(layout.places[hidden].staging_offset);
  EXPECT_EQ(layout.places[result].staging_offset, 3 * kAlignment);
  EXPECT_EQ(layout.staging_bytes, 4 * kAlignment);
}

TEST(LayoutTest, ValueLivesUntilItsLastReader) {
  JobPlan plan;
  const ValueId input = plan.AddInput(Int64Vector(kBlock));
  const ValueId first = AddStep(plan, {.length = 2 * kBlock}, {input});
  const ValueId second = AddStep(plan, {.length = 4 * kBlock}, {first});
  plan.Return(AddStep(plan, {.length = 8 * kBlock}, {second, input, input}));
  EXPECT_EQ(PeakBlocks(plan), 1 + 4 + 8);
}

TEST(LayoutTest, ReturnedValueLivesToTheEnd) {
  JobPlan plan;
  const ValueId input = plan.AddInput(Int64Vector(kBlock));
  const ValueId first = AddStep(plan, {.length = 2 * kBlock}, {input});
  const ValueId second = AddStep(plan, {.length = 4 * kBlock}, {first});
  plan.Return(AddStep(plan, {.length = 8 * kBlock}, {second}));
  plan.Return(first);
  EXPECT_EQ(PeakBlocks(plan), 2 + 4 + 8);
}

TEST(LayoutTest, UnreadValuesGoAfterOneStep) {
  JobPlan plan;
  const ValueId input = plan.AddInput(Int64Vector(kBlock));
  plan.AddInput(Int64Vector(2 * kBlock));
  AddStep(plan, {.length = 4 * kBlock}, {input});
  EXPECT_EQ(PeakBlocks(plan), 1 + 2 + 4);
  plan.Return(AddStep(plan, {.length = 8 * kBlock}, {input}));
  EXPECT_EQ(PeakBlocks(plan), 1 + 8);
}

TEST(LayoutTest, SecondsAddUpAndScratchDoesNot) {
  const FakeOperation::Options step{.length = kBlock,
                                    .cpu = {4 * kAlignment, 2.0},
                                    .cuda = {16 * kAlignment, 0.5}};
  JobPlan plan;
  const ValueId input = plan.AddInput(Int64Vector(kBlock));
  plan.Return(AddStep(plan, step, {AddStep(plan, step, {input})}));

  EXPECT_EQ(PeakBlocks(plan, DeviceKind::kCpu), 1 + 1 + 4);
  EXPECT_EQ(PeakBlocks(plan, DeviceKind::kCuda), 1 + 1 + 16);
  EXPECT_EQ(Needs(plan, DeviceKind::kCpu).seconds, 2 * kBlock * 2.0);
  EXPECT_EQ(Needs(plan, DeviceKind::kCuda).seconds, 2 * kBlock * 0.5);
}

TEST(LayoutTest, ChunkedArraysAreRelayedOnlyPastTheLimit) {
  for (const int64_t blocks : {6, 7}) {
    JobPlan plan;
    const ValueId whole = plan.AddInput(Int64Vector(kBlock));
    const ValueId chunked =
        plan.AddInput(Int64Vector(blocks * kBlock), Transport::kChunks);
    plan.Return(AddStep(plan, {}, {whole, chunked}), Transport::kChunks);

    const JobLayout layout = OnDeviceZero(plan);
    const bool relays = blocks == 7;
    EXPECT_EQ(layout.relays(), relays);
    EXPECT_EQ(layout.staging_bytes / kAlignment, relays ? 1 + 4 : 1 + 6 + 1);
    EXPECT_EQ(layout.places[whole].staging_offset, 0);
    EXPECT_EQ(layout.places[chunked].storage,
              relays ? Storage::kRelayed : Storage::kTransient);
  }
}

TEST(LayoutTest, ResidentAndKeptArraysAreCountedApart) {
  JobPlan plan;
  const ValueId home = plan.AddInput(Resident(0, 32));
  const ValueId kept = AddStep(plan, {.length = 2 * kBlock}, {home});
  plan.Return(AddStep(plan, {.length = kBlock}, {kept}));
  plan.Keep(kept);
  plan.Keep(home);

  EXPECT_EQ(PeakBlocks(plan), 1);
  EXPECT_EQ(OnDeviceZero(plan).kept_bytes, 2 * kAlignment);
  EXPECT_FALSE(OnDeviceZero(plan).relays());
}

TEST(LayoutTest, InputFromAnotherDeviceLivesToTheEnd) {
  JobPlan plan;
  const ValueId first = AddStep(plan, {}, {plan.AddInput(Resident(1, 4))});
  plan.Return(AddStep(plan, {.length = 2 * kBlock}, {first}));
  EXPECT_TRUE(OnDeviceZero(plan).relays());
  EXPECT_EQ(PeakBlocks(plan), 4 + 1 + 2);
}

TEST(LayoutTest, HomeIsWhereMostBytesAreNotMostArrays) {
  JobPlan plan;
  plan.AddInput(Int64Vector(100 * kBlock));
  EXPECT_FALSE(HomeOfInputs(plan));
  plan.AddInput(Resident(0, 2));
  plan.AddInput(Resident(0, 2));
  plan.AddInput(Resident(3, 5));
  EXPECT_EQ(HomeOfInputs(plan), 3);
  plan.AddInput(Resident(0, 2));
  EXPECT_EQ(HomeOfInputs(plan), 0);
}

}  // namespace
}  // namespace solvent::server
