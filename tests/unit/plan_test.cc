#include "server/job/plan.h"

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

int64_t PeakBlocks(const JobPlan& plan, DeviceKind kind = DeviceKind::kCpu) {
  return plan.NeedsOn(kind).device_bytes / kAlignment;
}

TEST(JobPlanTest, StagesInputsAndReturnedValuesAlignedAndApart) {
  JobPlan plan;
  const ValueId a = plan.AddInput(Int64Vector(1));
  const ValueId b = plan.AddInput(Int64Vector(kBlock + 1));
  const ValueId hidden = AddStep(plan, {.length = 9 * kBlock}, {a, b});
  const ValueId result = AddStep(plan, {.length = kBlock}, {hidden});
  plan.Return(result);

  EXPECT_EQ(plan.values()[a].staging_offset, 0);
  EXPECT_EQ(plan.values()[b].staging_offset, kAlignment);
  EXPECT_FALSE(plan.values()[hidden].staging_offset);
  EXPECT_EQ(plan.values()[result].staging_offset, 3 * kAlignment);
  EXPECT_EQ(plan.staging_bytes(), 4 * kAlignment);
}

TEST(JobPlanTest, ValueLivesUntilItsLastReader) {
  JobPlan plan;
  const ValueId input = plan.AddInput(Int64Vector(kBlock));
  const ValueId first = AddStep(plan, {.length = 2 * kBlock}, {input});
  const ValueId second = AddStep(plan, {.length = 4 * kBlock}, {first});
  plan.Return(AddStep(plan, {.length = 8 * kBlock}, {second, input, input}));
  EXPECT_EQ(PeakBlocks(plan), 1 + 4 + 8);
}

TEST(JobPlanTest, ReturnedValueLivesToTheEnd) {
  JobPlan plan;
  const ValueId input = plan.AddInput(Int64Vector(kBlock));
  const ValueId first = AddStep(plan, {.length = 2 * kBlock}, {input});
  const ValueId second = AddStep(plan, {.length = 4 * kBlock}, {first});
  plan.Return(AddStep(plan, {.length = 8 * kBlock}, {second}));
  plan.Return(first);
  EXPECT_EQ(PeakBlocks(plan), 2 + 4 + 8);
}

TEST(JobPlanTest, UnreadValuesGoAfterOneStep) {
  JobPlan plan;
  const ValueId input = plan.AddInput(Int64Vector(kBlock));
  plan.AddInput(Int64Vector(2 * kBlock));
  AddStep(plan, {.length = 4 * kBlock}, {input});
  EXPECT_EQ(PeakBlocks(plan), 1 + 2 + 4);
  plan.Return(AddStep(plan, {.length = 8 * kBlock}, {input}));
  EXPECT_EQ(PeakBlocks(plan), 1 + 8);
}

TEST(JobPlanTest, SecondsAddUpAndScratchDoesNot) {
  const FakeOperation::Options step{.length = kBlock,
                                    .cpu = {4 * kAlignment, 2.0},
                                    .cuda = {16 * kAlignment, 0.5}};
  JobPlan plan;
  const ValueId input = plan.AddInput(Int64Vector(kBlock));
  plan.Return(AddStep(plan, step, {AddStep(plan, step, {input})}));

  EXPECT_EQ(PeakBlocks(plan, DeviceKind::kCpu), 1 + 1 + 4);
  EXPECT_EQ(PeakBlocks(plan, DeviceKind::kCuda), 1 + 1 + 16);
  EXPECT_EQ(plan.NeedsOn(DeviceKind::kCpu).seconds, 2 * kBlock * 2.0);
  EXPECT_EQ(plan.NeedsOn(DeviceKind::kCuda).seconds, 2 * kBlock * 0.5);
}

}  // namespace
}  // namespace solvent::server
