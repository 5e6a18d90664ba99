#include "server/scheduler/device_ledger.h"

#include <algorithm>
#include <tuple>

#include "kernels/core/errors.h"

namespace solvent::server {

void DeviceLedger::Reserve(Entry& job, uint64_t serial) {
  last_start_ = serial;
  if (job.kind != kMemoryOnly) {
    const auto slot = std::ranges::find(slots_, 0, &Slot::jobs);
    job.slot = static_cast<int>(slot - slots_.begin());
    ++busy_slots_;
    if (IsLong(job.kind)) slot->long_job_of = job.ticket.client;
  }
  Count(job, +1);
}

void DeviceLedger::ReserveBeside(Entry& job, const Entry& leader) {
  job.slot = leader.slot;
  Count(job, +1);
}

void DeviceLedger::Free(const Entry& job) {
  Count(job, -1);
  if (job.slot && slots_[*job.slot].jobs == 0) {
    slots_[*job.slot] = {};
    --busy_slots_;
  }
  // What rounding left behind would otherwise decide among idle devices.
  if (busy_slots_ == 0) outstanding_seconds_ = 0;
}

absl::Status DeviceLedger::ClaimResident(int64_t bytes) {
  if (bytes > share_left()) {
    return kernels::Error(kernels::Reason::kResidentLimit, "cannot keep ",
                          bytes, " more bytes: resident arrays hold ",
                          load_.resident_bytes + load_.claimed_bytes,
                          ", and the limit is ", capacity_.resident_bytes,
                          " (--resident-share)");
  }
  load_.claimed_bytes += bytes;
  return absl::OkStatus();
}

absl::Status DeviceLedger::AddResident(int64_t bytes) {
  SOLVENT_RETURN_IF_ERROR(ClaimResident(bytes));
  DropClaim(bytes);
  load_.resident_bytes += bytes;
  return absl::OkStatus();
}

bool DeviceLedger::TakesLongJobs() const {
  return long_jobs_ < std::max(1, capacity_.slots - 1);
}

bool DeviceLedger::TakesLongJobsOf(ClientId client) const {
  return std::ranges::count(slots_, client, &Slot::long_job_of) <
         std::max(1, capacity_.slots - 2);
}

bool DeviceLedger::CanStart(const Entry& job) const {
  return job.ticket.device_bytes <= room() && CanStartSoon(job) &&
         (job.kind == kMemoryOnly || HasFreeSlot());
}

bool DeviceLedger::CanStartSoon(const Entry& job) const {
  if (job.ticket.device_bytes > usable_bytes() - lasting_bytes_) return false;
  return !IsLong(job.kind) ||
         (TakesLongJobs() && TakesLongJobsOf(job.ticket.client));
}

// Idle first, then the least work. Ties go to the least recently used, so that
// even one client's sequence of jobs reaches every device.
bool DeviceLedger::IsLessBusyThan(const DeviceLedger& other) const {
  const auto busyness = [](const DeviceLedger& device) {
    return std::tuple(device.busy_slots_ > 0, device.outstanding_seconds_,
                      device.last_start_);
  };
  return busyness(*this) < busyness(other);
}

void DeviceLedger::Count(const Entry& job, int sign) {
  const int64_t bytes = sign * job.ticket.device_bytes;
  load_.reserved_bytes += bytes;
  if (job.kind != kShortJob) lasting_bytes_ += bytes;
  if (!job.slot) return;
  slots_[*job.slot].jobs += sign;
  load_.running_jobs += sign;
  if (IsLong(job.kind)) long_jobs_ += sign;
  outstanding_seconds_ += sign * job.ticket.cost_seconds;
}

}  // namespace solvent::server
