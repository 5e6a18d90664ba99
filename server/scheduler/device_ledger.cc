#include "server/scheduler/device_ledger.h"

#include <algorithm>
#include <tuple>

namespace solvent::server {

DeviceLedger::DeviceLedger(const std::vector<DeviceCapacity>& capacities) {
  devices_.reserve(capacities.size());
  for (const DeviceCapacity& capacity : capacities) {
    devices_.push_back({.capacity = capacity});
  }
}

// Idle first, then the least work. Ties go to the least recently used, so that
// even one client's sequence of jobs reaches every device.
bool DeviceLedger::Device::IsLessBusyThan(const Device& other) const {
  const auto busyness = [](const Device& device) {
    return std::tuple(device.load.running_jobs > 0, device.outstanding_seconds,
                      device.last_start);
  };
  return busyness(*this) < busyness(other);
}

template <typename Predicate>
std::optional<int> DeviceLedger::LeastBusy(Predicate is_eligible) const {
  std::optional<int> best;
  for (int index = 0; index < size(); ++index) {
    const Device& device = devices_[index];
    if (!is_eligible(device)) continue;
    if (!best || device.IsLessBusyThan(devices_[*best])) best = index;
  }
  return best;
}

std::optional<int> DeviceLedger::FindRoom(const Ticket& ticket,
                                          Turn turn) const {
  return LeastBusy([&](const Device& device) {
    const int64_t room = device.capacity.bytes - device.load.reserved_bytes;
    return device.IsOpenTo(turn) && ticket.device_bytes <= room &&
           device.load.running_jobs < device.capacity.slots;
  });
}

void DeviceLedger::Reserve(int device, const Ticket& ticket) {
  Device& target = devices_[device];
  target.load.reserved_bytes += ticket.device_bytes;
  ++target.load.running_jobs;
  target.outstanding_seconds += ticket.cost_seconds;
  target.last_start = ++starts_;
}

void DeviceLedger::Free(int device, const Ticket& ticket) {
  Device& target = devices_[device];
  target.load.reserved_bytes -= ticket.device_bytes;
  --target.load.running_jobs;
  target.outstanding_seconds -= ticket.cost_seconds;
  // What rounding left behind would otherwise decide among idle devices.
  if (target.load.running_jobs == 0) target.outstanding_seconds = 0;
}

void DeviceLedger::Hold(const Ticket& ticket, Turn turn) {
  for (const Device& device : devices_) {
    if (device.held_for == turn) return;
  }
  const std::optional<int> chosen = LeastBusy([&](const Device& device) {
    return !device.held_for && ticket.device_bytes <= device.capacity.bytes;
  });
  if (chosen) devices_[*chosen].held_for = turn;
}

void DeviceLedger::DropHold(Turn turn) {
  for (Device& device : devices_) {
    if (device.held_for == turn) device.held_for.reset();
  }
}

std::optional<int64_t> DeviceLedger::LargestOpenBytes(Turn turn) const {
  std::optional<int64_t> largest;
  for (const Device& device : devices_) {
    if (!device.IsOpenTo(turn)) continue;
    largest = std::max(largest.value_or(0), device.capacity.bytes);
  }
  return largest;
}

int64_t DeviceLedger::LargestBytes() const {
  int64_t largest = 0;
  for (const Device& device : devices_) {
    largest = std::max(largest, device.capacity.bytes);
  }
  return largest;
}

}  // namespace solvent::server
