#include "server/scheduler/priority_shares.h"

#include <algorithm>
#include <limits>

#include "server/scheduler/waiting_line.h"

namespace solvent::server {
namespace {

constexpr std::array<double, kPriorities> kWeights = {1, 8, 64};

// The part of its price that a job pays by waiting. It is nothing at the
// highest priority, so of jobs that arrive together the higher go first.
double Deposit(const Entry& job) {
  return std::min(job.charge(), kSliceSeconds) *
         (1 / kWeights[job.priority()] - 1 / kWeights.back());
}

}  // namespace

Entry* PriorityShares::Choose(const ByAccount<Entry*>& candidates) const {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  int winner = 0;
  double winner_due = kNever;
  double rival_due = kNever;
  for (int priority = 0; priority < kPriorities; ++priority) {
    double due = kNever;
    for (const Entry* job : candidates[priority]) {
      if (job) due = std::min(due, DueTime(*job));
    }
    rival_due = std::min(rival_due, std::max(due, winner_due));
    if (due <= winner_due) {
      winner = priority;
      winner_due = due;
    }
  }
  // If both of its accounts are ahead of every rival, the clients' order rules.
  Entry* chosen = nullptr;
  for (Entry* job : candidates[winner]) {
    if (job && DueTime(*job) <= rival_due) {
      chosen = WaitingLine::Earlier(chosen, job);
    }
  }
  return chosen;
}

void PriorityShares::Charge(const Entry& job, double seconds,
                            const ByAccount<bool>& waiting) {
  if (waiting == ByAccount<bool>{}) {  // Nobody is owed anything.
    *this = {};
    return;
  }
  clock_ = std::max(clock_, DueTime(job));
  paid_until_[job.priority()][IsLong(job.kind)] =
      clock_ - Deposit(job) + seconds / kWeights[job.priority()];
  for (int priority = 0; priority < kPriorities; ++priority) {
    for (const bool is_long : {false, true}) {
      double& paid_until = paid_until_[priority][is_long];
      if (!waiting[priority][is_long])
        paid_until = std::max(paid_until, clock_);
    }
  }
}

double PriorityShares::DueTime(const Entry& job) const {
  return paid_until_[job.priority()][IsLong(job.kind)] + Deposit(job);
}

}  // namespace solvent::server
