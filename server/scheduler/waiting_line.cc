#include "server/scheduler/waiting_line.h"

namespace solvent::server {

WaitingLine::WaitingLine(const std::vector<DeviceCapacity>& devices) {
  for (const DeviceCapacity& device : devices) lanes_.try_emplace(device.bytes);
}

Turn WaitingLine::Join(const Ticket& ticket) {
  const Turn turn = next_turn_++;
  LaneOf(ticket).emplace(turn, ticket.id);
  if (ticket.deadline != TimePoint::max()) {
    deadlines_.emplace(std::pair(ticket.deadline, turn), ticket.id);
  }
  return turn;
}

void WaitingLine::Leave(const Ticket& ticket, Turn turn) {
  LaneOf(ticket).erase(turn);
  deadlines_.erase({ticket.deadline, turn});
}

std::optional<JobId> WaitingLine::Oldest(Turn first,
                                         int64_t device_bytes) const {
  std::optional<JobId> oldest;
  Turn oldest_turn = next_turn_;
  for (const auto& [lane_bytes, lane] : lanes_) {
    if (lane_bytes > device_bytes) break;
    const auto head = lane.lower_bound(first);
    if (head != lane.end() && head->first < oldest_turn) {
      oldest_turn = head->first;
      oldest = head->second;
    }
  }
  return oldest;
}

std::optional<JobId> WaitingLine::MostUrgent() const {
  if (deadlines_.empty()) return std::nullopt;
  return deadlines_.begin()->second;
}

WaitingLine::Lane& WaitingLine::LaneOf(const Ticket& ticket) {
  return lanes_.lower_bound(ticket.device_bytes)->second;
}

}  // namespace solvent::server
