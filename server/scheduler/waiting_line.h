// The waiting jobs, by age and by deadline.

#ifndef SOLVENT_SERVER_SCHEDULER_WAITING_LINE_H_
#define SOLVENT_SERVER_SCHEDULER_WAITING_LINE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "server/scheduler/types.h"

namespace solvent::server {

// Each job stands in the lane of the smallest device that could hold it. So a
// search for work for a small device never steps over the large jobs, however
// many wait, and every call takes time logarithmic in the length of the line.
class WaitingLine {
 public:
  explicit WaitingLine(const std::vector<DeviceCapacity>& devices);

  // Puts a job, which some device could hold, behind all the others.
  Turn Join(const Ticket& ticket);
  void Leave(const Ticket& ticket, Turn turn);

  // The oldest job from turn `first` on that an empty device of `device_bytes`
  // could hold. `device_bytes` is the size of one of the devices.
  std::optional<JobId> Oldest(Turn first, int64_t device_bytes) const;

  // The job with the earliest deadline, if any has one.
  std::optional<JobId> MostUrgent() const;

 private:
  using Lane = std::map<Turn, JobId>;

  Lane& LaneOf(const Ticket& ticket);

  std::map<int64_t, Lane> lanes_;  // By device size.
  std::map<std::pair<TimePoint, Turn>, JobId> deadlines_;
  Turn next_turn_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_SCHEDULER_WAITING_LINE_H_
