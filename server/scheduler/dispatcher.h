// Matches waiting jobs with devices.

#ifndef SOLVENT_SERVER_SCHEDULER_DISPATCHER_H_
#define SOLVENT_SERVER_SCHEDULER_DISPATCHER_H_

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "server/scheduler/device_ledger.h"
#include "server/scheduler/entry.h"
#include "server/scheduler/priority_shares.h"
#include "server/scheduler/waiting_line.h"

namespace solvent::server {

// Each device has a next job: the first in fair order of those that it has a
// slot for and could hold. The least busy device whose next job fits starts it.
// A next job that fits nowhere leaves the line and holds its device, which then
// drains for it.
//
// Every step looks at the heads of a fixed number of trees for each device, and
// starts a job or makes a hold, so no backlog slows it down.
class Dispatcher {
 public:
  // The caller owns the ledgers and the entries.
  explicit Dispatcher(std::vector<DeviceLedger>& devices);

  void Add(Entry& job);
  void Remove(Entry& job);

  // Starts what it can, and reserves it in the ledgers.
  std::vector<Decisions::Start> StartWhatFits();

  int64_t known_flows() const;

 private:
  struct Match {
    Entry* job = nullptr;
    int device = 0;
  };

  // The most bytes that a device's next job of each kind may take. Negative
  // for a kind that must wait.
  using Openings = std::array<int64_t, kKinds>;

  // Puts holders whose device has become too small back in the line.
  void DropFutileHolds();
  std::optional<Match> MatchAHolder() const;

  // The least busy device whose next job can start, or failing that the least
  // busy one whose next job cannot.
  std::optional<Match> MatchFromTheLine() const;
  Entry* NextJobOf(int device) const;
  Entry* FirstToFill(int device, const Openings& openings) const;
  Openings OpeningsOn(int device) const;
  const Entry* HolderOf(int device) const;

  // Starts a job that has left the line, with any others of its group. Returns
  // what those of its own priority cost together.
  double Launch(const Match& match, std::vector<Decisions::Start>& starts);
  void ChargePriority(const Match& match, double seconds);

  int device_count() const { return static_cast<int>(devices_.size()); }

  std::vector<DeviceLedger>& devices_;
  std::vector<PriorityShares> shares_;  // By device.
  std::vector<WaitingLine> lines_;      // By priority.
  std::vector<Match> holds_;            // Oldest first, at most one a device.
  uint64_t launches_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_SCHEDULER_DISPATCHER_H_
