#include "tests/simulation/model.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include <gtest/gtest.h>

namespace solvent::server {

void Model::OnAdmit(const Ticket& ticket, const absl::Status& answer) {
  ASSERT_EQ(answer.code(), AnswerTo(ticket)) << "job " << ticket.id;
  if (!answer.ok()) return;
  tickets_[ticket.id] = ticket;
  staging_.insert(ticket.id);
}

void Model::OnEnqueue(JobId job) {
  ASSERT_EQ(staging_.erase(job), 1);
  waiting_.push_back(job);
}

void Model::OnCancel(JobId job, bool answer) {
  const bool was_queued = staging_.erase(job) + std::erase(waiting_, job) > 0;
  ASSERT_EQ(answer, was_queued) << "cancelling job " << job;
  if (was_queued) ended_.insert(job);
}

void Model::OnFinish(JobId job) {
  ASSERT_EQ(running_.erase(job), 1);
  ended_.insert(job);
}

void Model::OnRelease(JobId job) {
  ASSERT_EQ(ended_.erase(job), 1) << "job " << job << " did not end just once";
  tickets_.erase(job);
}

void Model::OnDecide(TimePoint now, const Decisions& answer) {
  for (const JobId job : answer.expired) {
    ASSERT_EQ(std::erase(waiting_, job), 1) << "job " << job << " not waiting";
    EXPECT_LE(tickets_.at(job).deadline, now) << "job " << job << " is early";
    ended_.insert(job);
  }
  for (const Decisions::Start& start : answer.starts) OnStart(now, start);
  for (const JobId job : waiting_) {
    EXPECT_GT(tickets_.at(job).deadline, now) << "job " << job << " is overdue";
  }
  ExpectNoNeedlessWait();
}

void Model::OnStart(TimePoint now, const Decisions::Start& start) {
  const auto [job, device] = start;
  const auto place = std::ranges::find(waiting_, job);
  ASSERT_NE(place, waiting_.end()) << "job " << job << " was not waiting";
  EXPECT_GT(tickets_.at(job).deadline, now) << "job " << job << " is too late";
  EXPECT_TRUE(HasRoom(device, job)) << "job " << job << " overcommits";
  for (auto older = waiting_.begin(); older != place; ++older) {
    EXPECT_FALSE(HasRoom(device, *older))
        << "job " << job << " takes the place of job " << *older;
  }
  waiting_.erase(place);
  running_[job] = device;
}

// Holds are not visible, so this looks for any that would explain the state: a
// different job for each device that has room for some waiting job, older than
// the first such job and no larger than the device. Serving the devices in the
// order of those first jobs, each with the largest job it could be held for,
// finds such holds if there are any.
void Model::ExpectNoNeedlessWait() const {
  std::set<int> held;
  std::multiset<int64_t> unused_elders;  // Their device bytes.
  for (const JobId job : waiting_) {
    for (int device = 0; device < std::ssize(devices_); ++device) {
      if (held.contains(device) || !HasRoom(device, job)) continue;
      const auto too_large = unused_elders.upper_bound(devices_[device].bytes);
      ASSERT_NE(too_large, unused_elders.begin())
          << "job " << job << " waits needlessly for device " << device;
      unused_elders.erase(std::prev(too_large));
      held.insert(device);
    }
    unused_elders.insert(tickets_.at(job).device_bytes);
  }
}

void Model::ExpectSameAccounts(const Scheduler& scheduler) const {
  EXPECT_EQ(scheduler.queued_jobs(), QueuedJobs());
  EXPECT_EQ(scheduler.queued_bytes(), HostBytes());
  for (int device = 0; device < std::ssize(devices_); ++device) {
    const DeviceLoad load = LoadOf(device);
    EXPECT_EQ(scheduler.load(device).reserved_bytes, load.reserved_bytes);
    EXPECT_EQ(scheduler.load(device).running_jobs, load.running_jobs);
  }
  TimePoint earliest = TimePoint::max();
  for (const JobId job : waiting_) {
    earliest = std::min(earliest, tickets_.at(job).deadline);
  }
  EXPECT_EQ(scheduler.NextDeadline().value_or(TimePoint::max()), earliest);
}

absl::StatusCode Model::AnswerTo(const Ticket& ticket) const {
  const auto could_hold = [&](const DeviceCapacity& device) {
    return ticket.device_bytes <= device.bytes;
  };
  if (std::ranges::none_of(devices_, could_hold) ||
      ticket.host_bytes > limits_.bytes) {
    return absl::StatusCode::kResourceExhausted;
  }
  if (QueuedJobs() + 1 > limits_.jobs ||
      HostBytes() + ticket.host_bytes > limits_.bytes) {
    return absl::StatusCode::kUnavailable;
  }
  return absl::StatusCode::kOk;
}

DeviceLoad Model::LoadOf(int device) const {
  DeviceLoad load;
  for (const auto& [job, where] : running_) {
    if (where != device) continue;
    load.reserved_bytes += tickets_.at(job).device_bytes;
    ++load.running_jobs;
  }
  return load;
}

bool Model::HasRoom(int device, JobId job) const {
  const DeviceCapacity& capacity = devices_.at(device);
  const DeviceLoad load = LoadOf(device);
  return load.running_jobs + 1 <= capacity.slots &&
         load.reserved_bytes + tickets_.at(job).device_bytes <= capacity.bytes;
}

int64_t Model::HostBytes() const {
  int64_t bytes = 0;
  for (const auto& [job, ticket] : tickets_) bytes += ticket.host_bytes;
  return bytes;
}

int64_t Model::QueuedJobs() const {
  return std::ssize(staging_) + std::ssize(waiting_);
}

}  // namespace solvent::server
