// Arrays that pass through a ring, or stay resident, on asynchronous devices.

#include <algorithm>
#include <cstring>
#include <deque>
#include <memory>
#include <numeric>
#include <optional>
#include <vector>

#include <gtest/gtest.h>

#include "kernels/core/errors.h"
#include "server/runtime/ring.h"
#include "tests/unit/test_job.h"

namespace solvent::server {
namespace {

using kernels::HostSpan;
using kernels::kAlignment;
using kernels::ReasonName;
using Elements = std::vector<int64_t>;

// Runs coroutines on the test's own thread.
class Loop final : public Executor {
 public:
  void Post(std::function<void()> work) override {
    const std::lock_guard lock(mutex_);
    work_.push_back(std::move(work));
    posted_.notify_one();
  }

  absl::Status Run(Task<> task) {
    std::optional<absl::Status> status;
    Start(std::move(task), status);
    while (!status) {
      std::unique_lock lock(mutex_);
      Await(posted_, lock, "a coroutine", [&] { return !work_.empty(); });
      const std::function<void()> work = std::move(work_.front());
      work_.pop_front();
      lock.unlock();
      work();
    }
    return *status;
  }

  // Waits for the `done` that `start` is given.
  absl::Status Wait(const std::function<void(Runtime::Done)>& start) {
    Completion done(this);
    start(done.Setter());
    return Run(WaitFor(done));
  }

 private:
  static Detached Start(Task<> task, std::optional<absl::Status>& status) {
    status = co_await task;
  }
  static Task<> WaitFor(Completion& done) { co_return co_await done; }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> work_;
};

Elements Counting(int64_t length, int64_t first) {
  Elements elements(length);
  std::iota(elements.begin(), elements.end(), first);
  return elements;
}

// The queue is so small that a ring has pieces of one block, and an array of
// kLength goes round it several times and ends within a piece.
constexpr QueueLimits kQueue{.jobs = 8, .bytes = 16 * kAlignment};
constexpr int64_t kLength = 19 * kBlock + 5;
constexpr int64_t kArrayBytes = 20 * kAlignment;

class RelayTest : public testing::Test {
 protected:
  RelayTest() { gate_.Open(); }
  ~RelayTest() override {
    EXPECT_TRUE(HoldsNothing(*runtime_));
    // Orders are taken in turn, so these follow every free.
    for (const char* device : {"near", "far"}) {
      EXPECT_EQ(TestJob(*runtime_, {.device = device}).Run(), "OK");
    }
    EXPECT_EQ(near_.usage().live_bytes, 0);
    EXPECT_EQ(far_.usage().live_bytes, 0);
  }

  AdmittedJob Admit(JobPlan plan, const std::string& device) {
    return runtime_->Admit(std::move(plan), {.device = device}).value();
  }
  absl::Status Bind(Job& job) {
    return loop_.Wait([&](auto done) { runtime_->Bind(job, std::move(done)); });
  }
  absl::Status Compute(Job& job) {
    return loop_.Wait(
        [&](auto done) { runtime_->Submit(job, std::move(done)); });
  }

  absl::Status Fill(Job& job, ValueId value, const Elements& elements) {
    const auto* next = reinterpret_cast<const std::byte*>(elements.data());
    Ring ring(*runtime_, job.RingMemory(), loop_);
    const StoredArray array = job.Stored(value);
    absl::Status status =
        loop_.Run(ring.Push(array, 0, array.spec.bytes(), [&](HostSpan piece) {
          std::memcpy(piece.data, next, piece.size);
          next += piece.size;
        }));
    status.Update(loop_.Run(ring.Flush()));
    return status;
  }

  absl::StatusOr<Elements> Read(const StoredArray& array) {
    Elements elements;
    const StagingLoan memory =
        runtime_->LendRing(array.spec.bytes(), 0).value();
    Ring ring(*runtime_, *memory, loop_);
    const Ring::Drain append = [&](HostSpan piece) -> Task<> {
      const auto* first = reinterpret_cast<const int64_t*>(piece.data);
      elements.insert(elements.end(), first, first + piece.size / 8);
      co_return absl::OkStatus();
    };
    absl::Status status =
        loop_.Run(ring.Pull(array, 0, array.spec.bytes(), append));
    status.Update(loop_.Run(ring.Flush()));
    if (!status.ok()) return status;
    return elements;
  }

  ResidentRef Upload(const Elements& elements, const std::string& device) {
    JobPlan plan;
    plan.Keep(plan.AddInput(Int64Vector(kLength), Transport::kChunks));
    const AdmittedJob job = Admit(std::move(plan), device);
    EXPECT_TRUE(Bind(*job).ok());
    EXPECT_TRUE(Fill(*job, 0, elements).ok());
    EXPECT_TRUE(Compute(*job).ok());
    return job->kept[0];
  }

  // Adds one to value 0, giving value 1.
  JobPlan Increment(ResidentRef input = nullptr) {
    JobPlan plan;
    const ValueId value =
        input ? plan.AddInput(std::move(input))
              : plan.AddInput(Int64Vector(kLength), Transport::kChunks);
    plan.AddStep(std::make_unique<FakeOperation>(
                     FakeOperation::Options{.length = kLength}, &gate_),
                 {value});
    plan.Return(1, Transport::kChunks);
    return plan;
  }

  Gate gate_;
  Loop loop_;
  FakeHardware near_{{.name = "near", .memory_bytes = 3 * kArrayBytes}};
  FakeHardware far_{{.name = "far", .memory_bytes = 3 * kArrayBytes}};
  std::unique_ptr<Runtime> runtime_ = StartRuntime({&near_, &far_}, kQueue);
};

TEST_F(RelayTest, JobLargerThanTheQueueFlowsThroughItsRing) {
  const AdmittedJob job = Admit(Increment(), "near");
  ASSERT_TRUE(Bind(*job).ok());
  EXPECT_EQ(runtime_->Load().queue_bytes, kRingPieces * kAlignment);
  EXPECT_EQ(runtime_->Load().workers[0].reserved_bytes, 2 * kArrayBytes);
  // It holds no slot while its bytes move, and the device has only one.
  EXPECT_EQ(TestJob(*runtime_, {.device = "near"}).Run(), "OK");

  ASSERT_TRUE(Fill(*job, 0, Counting(kLength, 0)).ok());
  ASSERT_TRUE(Compute(*job).ok());
  EXPECT_EQ(Read(job->Stored(1)).value(), Counting(kLength, 1));
  EXPECT_EQ(near_.usage().peak_bytes, 2 * kArrayBytes);
}

TEST_F(RelayTest, SecondJobWaitsForTheMemoryAndDoesNotBlockTheFirst) {
  AdmittedJob first = Admit(Increment(), "near");
  const AdmittedJob second = Admit(Increment(), "near");
  ASSERT_TRUE(Bind(*first).ok());
  const absl::Status bound = loop_.Wait([&](auto done) {
    runtime_->Bind(*second, std::move(done));
    EXPECT_TRUE(Fill(*first, 0, Counting(kLength, 0)).ok());
    EXPECT_TRUE(Compute(*first).ok());
    EXPECT_EQ(runtime_->Load().queue_jobs, 1);
    first.reset();
  });
  ASSERT_TRUE(bound.ok());
  EXPECT_TRUE(Fill(*second, 0, Counting(kLength, 0)).ok());
  EXPECT_TRUE(Compute(*second).ok());
  EXPECT_EQ(near_.usage().peak_bytes, 2 * kArrayBytes);
}

TEST_F(RelayTest, CancelWhileItsBytesMoveEndsTheJobAtSubmit) {
  const AdmittedJob job = Admit(Increment(), "near");
  ASSERT_TRUE(Bind(*job).ok());
  runtime_->Cancel(job->id);
  EXPECT_TRUE(Fill(*job, 0, Counting(kLength, 0)).ok());
  EXPECT_EQ(ReasonName(Compute(*job)), "CANCELLED");
  EXPECT_EQ(gate_.passed(), 0);
}

TEST_F(RelayTest, ResidentArrayLastsAsLongAsAJobThatUsesIt) {
  const AdmittedJob job =
      Admit(Increment(Upload(Counting(kLength, 5), "far")), "");
  EXPECT_EQ(runtime_->Load().workers[1].resident_bytes, kArrayBytes);
  ASSERT_TRUE(Bind(*job).ok());
  ASSERT_TRUE(Compute(*job).ok());
  EXPECT_EQ(job->report.device, "far");
  EXPECT_EQ(Read(job->Stored(1)).value(), Counting(kLength, 6));
}

TEST_F(RelayTest, CopiesBetweenDevices) {
  const ResidentRef source = Upload(Counting(kLength, 5), "far");
  const AdmittedJob job = Admit(Increment(source), "near");
  ASSERT_TRUE(Bind(*job).ok());
  Ring ring(*runtime_, job->RingMemory(), loop_);
  EXPECT_TRUE(
      loop_.Run(ring.Copy(*source, job->Stored(0), absl::OkStatus)).ok());
  ASSERT_TRUE(Compute(*job).ok());
  EXPECT_EQ(Read(job->Stored(1)).value(), Counting(kLength, 6));
}

TEST_F(RelayTest, FaultInAnyPieceFailsTheTransferAndLeavesNothingRunning) {
  for (const int piece : {0, 3, 10, 19}) {
    SCOPED_TRACE(piece);
    const AdmittedJob job = Admit(Increment(), "near");
    ASSERT_TRUE(Bind(*job).ok());
    near_.InjectFault(Call::kCopyIn, piece);
    EXPECT_EQ(ReasonName(Fill(*job, 0, Counting(kLength, 0))), "DEVICE_FAULT");
    near_.InjectFault(Call::kCopyOut, piece);
    EXPECT_EQ(ReasonName(Read(job->Stored(0)).status()), "DEVICE_FAULT");
    EXPECT_EQ(near_.usage().pending_work, 0);
  }
}

TEST_F(RelayTest, FailedJobLeavesNoKeptArray) {
  JobPlan plan = Increment();
  plan.Keep(1);
  const AdmittedJob job = Admit(std::move(plan), "near");
  ASSERT_TRUE(Bind(*job).ok());
  near_.InjectFault(Call::kEnqueue, 0);
  EXPECT_EQ(ReasonName(Compute(*job)), "DEVICE_FAULT");
  EXPECT_EQ(near_.usage().live_bytes, 2 * kArrayBytes);
}

}  // namespace
}  // namespace solvent::server
