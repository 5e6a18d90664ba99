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
    bool can_start = false;  // Or else it is to hold the device.
  };
  // The most bytes that a device's next job of each kind may take. Negative
  // for a kind that must wait.
  using Openings = std::array<int64_t, kKinds>;

  // Puts holders whose device has become too small back in the line.
  void DropFutileHolds();
  // A holder that can start on its own device, or on a younger holder's.
  std::optional<Match> MatchAHolder() const;
  const Entry* HolderOf(int device) const;

  // The least busy device whose next job can start, or failing that the least
  // busy one whose next job cannot.
  std::optional<Match> MatchANextJob() const;
  Match NextJobOf(int device) const;
  Openings OpeningsOn(int device) const;
  Entry* FirstToFill(int device, const Openings& openings) const;

  // A client at its limit of long jobs misses its turns. If its jobs of another
  // priority refilled each slot, it would miss them all, so those give way
  // once.
  Entry* FirstLongJob(int device, int priority) const;
  void NoteMissedTurn(const Match& match);
  Entry* MakeUpMissedTurn(int device, Entry& chosen,
                          const Openings& openings) const;

  // Starts a next job, or gives it its hold, and charges for it.
  void Serve(const Match& match, std::vector<Decisions::Start>& starts);
  // Starts a job that has left the line, with any others of its group. Returns
  // what those of its own priority cost together.
  double Launch(const Match& match, std::vector<Decisions::Start>& starts);
  PriorityShares::ByAccount<bool> AccountsWaitingFor(int device) const;

  int device_count() const { return static_cast<int>(devices_.size()); }

  std::vector<DeviceLedger>& devices_;
  // By device, and then by whether it is held. If jobs that pass a hold paid
  // from the usual accounts, their priority might never get a hold of its own.
  std::vector<std::array<PriorityShares, 2>> shares_;
  std::vector<WaitingLine> lines_;  // By priority.
  std::vector<Match> holds_;        // Oldest first, at most two a device.
  std::vector<std::array<bool, kPriorities>> missed_turns_;  // By device.
  uint64_t launches_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_SCHEDULER_DISPATCHER_H_
