// What each device is running and whom it is held for, and the choice of a
// device for a job.

#ifndef SOLVENT_SERVER_SCHEDULER_DEVICE_LEDGER_H_
#define SOLVENT_SERVER_SCHEDULER_DEVICE_LEDGER_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "server/scheduler/types.h"

namespace solvent::server {

// A device is open to a job unless it is held for an older one.
class DeviceLedger {
 public:
  explicit DeviceLedger(const std::vector<DeviceCapacity>& capacities);

  // The least busy open device with a free slot and room for the job now.
  std::optional<int> FindRoom(const Ticket& ticket, Turn turn) const;

  void Reserve(int device, const Ticket& ticket);
  void Free(int device, const Ticket& ticket);

  // Closes one device to younger jobs: of those that could hold this job and
  // are not held yet, the one likely to empty first. A job keeps the device it
  // has; if it moved to whichever looked best, none might ever drain.
  void Hold(const Ticket& ticket, Turn turn);
  void DropHold(Turn turn);

  // The size of the largest device that is open at `turn`, if any is.
  std::optional<int64_t> LargestOpenBytes(Turn turn) const;
  int64_t LargestBytes() const;

  int size() const { return static_cast<int>(devices_.size()); }
  DeviceLoad load(int device) const { return devices_[device].load; }

 private:
  struct Device {
    DeviceCapacity capacity;
    DeviceLoad load;
    double outstanding_seconds = 0;
    uint64_t last_start = 0;  // `starts_` when it last got a job.
    std::optional<Turn> held_for;

    bool IsOpenTo(Turn turn) const { return !held_for || *held_for >= turn; }
    bool IsLessBusyThan(const Device& other) const;
  };

  template <typename Predicate>
  std::optional<int> LeastBusy(Predicate is_eligible) const;

  std::vector<Device> devices_;
  uint64_t starts_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_SCHEDULER_DEVICE_LEDGER_H_
