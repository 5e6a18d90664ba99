#include "server/scheduler/scheduler.h"

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include <absl/strings/str_cat.h>

#include "kernels/core/errors.h"

namespace solvent::server {
namespace {

using kernels::Error;
using kernels::Reason;

// Carrying on with wrong accounts would overcommit a device or lose a job, so
// this holds in release builds too.
template <typename... Pieces>
void Require(bool condition, const Pieces&... pieces) {
  if (condition) return;
  std::fputs(absl::StrCat("scheduler: ", pieces..., "\n").c_str(), stderr);
  std::abort();
}

}  // namespace

Scheduler::Scheduler(const std::vector<DeviceCapacity>& devices,
                     QueueLimits limits)
    : limits_(limits), devices_(devices), line_(devices) {
  Require(!devices.empty(), "there is no device");
  for (const DeviceCapacity& device : devices) {
    Require(device.bytes >= 0 && device.slots > 0, "a device has ",
            device.bytes, " bytes and ", device.slots, " slots");
  }
}

absl::Status Scheduler::Admit(const Ticket& ticket) {
  Require(!entries_.contains(ticket.id), "Admit: job ", ticket.id,
          " is already known");
  Require(ticket.host_bytes >= 0 && ticket.device_bytes >= 0 &&
              ticket.cost_seconds >= 0 && std::isfinite(ticket.cost_seconds),
          "Admit: job ", ticket.id, " has a negative or non-finite figure");
  SOLVENT_RETURN_IF_ERROR(CheckRoomFor(ticket));
  entries_.emplace(ticket.id, Entry{.ticket = ticket});
  ++queued_jobs_;
  queued_bytes_ += ticket.host_bytes;
  return absl::OkStatus();
}

void Scheduler::Enqueue(JobId job) {
  Entry& entry = EntryIn(State::kStaging, job, "Enqueue");
  entry.state = State::kWaiting;
  entry.turn = line_.Join(entry.ticket);
}

bool Scheduler::Cancel(JobId job) {
  const auto found = entries_.find(job);
  if (found == entries_.end()) return false;
  Entry& entry = found->second;
  if (entry.state != State::kStaging && entry.state != State::kWaiting) {
    return false;
  }
  LeaveQueue(entry, State::kEnded);
  return true;
}

void Scheduler::Finish(JobId job) {
  Entry& entry = EntryIn(State::kRunning, job, "Finish");
  entry.state = State::kEnded;
  devices_.Free(entry.device, entry.ticket);
}

void Scheduler::Release(JobId job) {
  queued_bytes_ -= EntryIn(State::kEnded, job, "Release").ticket.host_bytes;
  entries_.erase(job);
}

Decisions Scheduler::Decide(TimePoint now) {
  Decisions decisions;
  decisions.expired = ExpireOverdue(now);  // First, so that none starts late.
  decisions.starts = StartWhatFits();
  return decisions;
}

std::optional<TimePoint> Scheduler::NextDeadline() const {
  const std::optional<JobId> job = line_.MostUrgent();
  if (!job) return std::nullopt;
  return entries_.at(*job).ticket.deadline;
}

DeviceLoad Scheduler::load(int device) const {
  Require(device >= 0 && device < devices_.size(), "there is no device ",
          device);
  return devices_.load(device);
}

Scheduler::Entry& Scheduler::EntryIn(State state, JobId job,
                                     const char* event) {
  const auto name = [](State named) {
    constexpr std::array kNames = {"staging", "waiting", "running", "ended"};
    return kNames[static_cast<int>(named)];
  };
  const auto found = entries_.find(job);
  Require(found != entries_.end(), event, ": job ", job, " is unknown");
  Entry& entry = found->second;
  Require(entry.state == state, event, ": job ", job, " is ", name(entry.state),
          ", not ", name(state));
  return entry;
}

// "Never" is tested before "not now", or a client would retry in vain.
absl::Status Scheduler::CheckRoomFor(const Ticket& ticket) const {
  if (ticket.device_bytes > devices_.LargestBytes()) {
    return Error(Reason::kJobTooLarge, "the job needs ", ticket.device_bytes,
                 " bytes of device memory, and the largest device has ",
                 devices_.LargestBytes(), " (--device-memory)");
  }
  if (ticket.host_bytes > limits_.bytes) {
    return Error(Reason::kJobTooLarge, "the job needs ", ticket.host_bytes,
                 " bytes of host memory, and the queue has ", limits_.bytes,
                 " (--queue-memory)");
  }
  if (queued_jobs_ >= limits_.jobs) {
    return Error(Reason::kQueueFull, "the queue is at its limit of ",
                 limits_.jobs, " jobs");
  }
  const int64_t free_bytes = limits_.bytes - queued_bytes_;
  if (ticket.host_bytes > free_bytes) {
    return Error(Reason::kQueueFull, "the job needs ", ticket.host_bytes,
                 " bytes of host memory, and the queue has ", free_bytes,
                 " free of ", limits_.bytes, " (--queue-memory)");
  }
  return absl::OkStatus();
}

std::vector<JobId> Scheduler::ExpireOverdue(TimePoint now) {
  std::vector<JobId> expired;
  while (const std::optional<JobId> job = line_.MostUrgent()) {
    Entry& entry = entries_.at(*job);
    if (entry.ticket.deadline > now) break;
    LeaveQueue(entry, State::kEnded);
    expired.push_back(*job);
  }
  return expired;
}

// Visits, oldest first, only the jobs that some open device could hold. Each
// either starts or closes a device to those behind it, so a pass looks at no
// more jobs than it starts, plus one for each device.
std::vector<Decisions::Start> Scheduler::StartWhatFits() {
  std::vector<Decisions::Start> starts;
  Turn next = 0;
  while (const std::optional<int64_t> bytes = devices_.LargestOpenBytes(next)) {
    const std::optional<JobId> job = line_.Oldest(next, *bytes);
    if (!job) break;
    Entry& entry = entries_.at(*job);
    next = entry.turn + 1;
    if (const auto device = devices_.FindRoom(entry.ticket, entry.turn)) {
      LeaveQueue(entry, State::kRunning);
      entry.device = *device;
      devices_.Reserve(*device, entry.ticket);
      starts.push_back({.job = *job, .device = *device});
    } else {
      devices_.Hold(entry.ticket, entry.turn);
    }
  }
  return starts;
}

void Scheduler::LeaveQueue(Entry& entry, State next) {
  if (entry.state == State::kWaiting) {
    line_.Leave(entry.ticket, entry.turn);
    devices_.DropHold(entry.turn);
  }
  entry.state = next;
  --queued_jobs_;
}

}  // namespace solvent::server
