// Shares one device's time among the priorities, 64:8:1.

#ifndef SOLVENT_SERVER_SCHEDULER_PRIORITY_SHARES_H_
#define SOLVENT_SERVER_SCHEDULER_PRIORITY_SHARES_H_

#include <array>

#include "server/scheduler/entry.h"

namespace solvent::server {

// Fair queuing again, with weights. A priority has one account for its short
// jobs and one for its long ones: a job pays in full as it starts, and with one
// account a long job would shut out the short ones of its whole priority.
class PriorityShares {
 public:
  // Indexed by priority, and then by whether the jobs are long.
  template <typename T>
  using ByAccount = std::array<std::array<T, 2>, kPriorities>;

  // Of the first job of each account, or null, the one whose turn it is.
  Entry* Choose(const ByAccount<Entry*>& candidates) const;

  // `job` has taken its turn, and with its riders costs `seconds`. `waiting`
  // tells which accounts still have jobs for this device.
  void Charge(const Entry& job, double seconds, const ByAccount<bool>& waiting);

 private:
  double DueTime(const Entry& job) const;

  ByAccount<double> paid_until_{};
  double clock_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_SCHEDULER_PRIORITY_SHARES_H_
