// Which thread opens, uses and closes a device, and in what order.

#include <memory>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "kernels/core/errors.h"
#include "server/device/cores.h"
#include "server/device/cpu/cpu_device.h"
#include "server/device/owner_thread.h"
#include "tests/unit/test_job.h"

namespace solvent::server {
namespace {

using Journal = std::vector<std::string>;

constexpr RuntimeLimits kLimits{.queue = {.jobs = 4, .bytes = 1 << 20}};

TEST(DeviceLifetimeTest, EachDeviceLivesOnOneThreadPinnedToItsCores) {
  const std::vector<int> allowed = AllowedCores();
  FakeHardware first({.name = "first", .cores = {allowed.front()}});
  FakeHardware second({.name = "second", .cores = {allowed.back()}});
  {
    const auto runtime = StartRuntime({&first, &second});
    TestJob one(*runtime);
    TestJob other(*runtime);
    one.Occupy();
    other.Occupy();
    EXPECT_EQ(one.Finish(), "OK");
    EXPECT_EQ(other.Finish(), "OK");
    EXPECT_EQ((std::set{one.job().report.device, other.job().report.device}),
              (std::set<std::string>{"first", "second"}));
  }

  using Affinities = std::set<std::vector<int>>;
  EXPECT_EQ(first.usage().affinities, Affinities{{allowed.front()}});
  EXPECT_EQ(second.usage().affinities, Affinities{{allowed.back()}});
  EXPECT_EQ(AllowedCores(), allowed);

  std::set threads = {std::this_thread::get_id()};
  for (const FakeHardware* hardware : {&first, &second}) {
    EXPECT_EQ(hardware->usage().threads.size(), 1U);
    threads.merge(hardware->usage().threads);
  }
  EXPECT_EQ(threads.size(), 3U);
}

TEST(DeviceLifetimeTest, DevicesOpenInOrderAndCloseInReverse) {
  Journal journal;
  FakeHardware a({.name = "a", .journal = &journal});
  FakeHardware b({.name = "b", .journal = &journal});
  FakeHardware c({.name = "c", .journal = &journal});
  auto runtime = StartRuntime({&a, &b, &c});
  EXPECT_EQ(journal, (Journal{"open a", "open b", "open c"}));
  journal.clear();
  runtime.reset();
  EXPECT_EQ(journal, (Journal{"close c", "close b", "close a"}));
}

TEST(DeviceLifetimeTest, FailedOpenIsNamedAndClosesTheDevicesBeforeIt) {
  Journal journal;
  FakeHardware a({.name = "a", .journal = &journal});
  FakeHardware b({.name = "b", .journal = &journal});
  FakeHardware later({.name = "later", .journal = &journal});
  const DeviceSpec broken{
      .name = "broken", .cores = AllowedCores(), .open = [](kernels::HostSpan) {
        return kernels::Error(kernels::Reason::kOutOfMemory, "no room");
      }};

  const absl::Status status =
      Runtime::Start({a.Spec(), b.Spec(), broken, later.Spec()}, kLimits)
          .status();
  EXPECT_EQ(status.message(), "broken: no room");
  EXPECT_EQ(kernels::ReasonName(status), "OUT_OF_MEMORY");
  EXPECT_EQ(journal, (Journal{"open a", "open b", "close b", "close a"}));
}

TEST(DeviceLifetimeTest, DeviceIsNotOpenedIfItsThreadCannotBePinned) {
  Journal journal;
  FakeHardware hardware({.cores = {8191}, .journal = &journal});
  const absl::Status status =
      Runtime::Start({hardware.Spec()}, kLimits).status();
  EXPECT_EQ(status.message(),
            "fake:0: cannot pin a thread to cores 8191: Invalid argument");
  EXPECT_EQ(journal, Journal{});
}

class OwnerThreadDeathTest : public testing::Test {
 protected:
  static constexpr char kComplaint[] = "a thread that does not own it";

  // OpenBLAS starts threads as it loads, so a bare fork is not safe.
  OwnerThreadDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(OwnerThreadDeathTest, OnlyTheOwnerPasses) {
  const OwnerThread owner;
  owner.Check();
  EXPECT_DEATH(std::thread([&] { owner.Check(); }).join(), kComplaint);
}

TEST_F(OwnerThreadDeathTest, CpuDeviceRefusesAnotherThread) {
  const std::unique_ptr<Device> device = CpuDeviceSpec({}).open({}).value();
  const auto allocate = [&] { return device->stream(0).Allocate(8).ok(); };
  EXPECT_TRUE(allocate());
  EXPECT_DEATH(std::thread(allocate).join(), kComplaint);
}

}  // namespace
}  // namespace solvent::server
