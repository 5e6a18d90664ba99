// The waiting jobs, in the order that is fair to their clients.

#ifndef SOLVENT_SERVER_SCHEDULER_WAITING_LINE_H_
#define SOLVENT_SERVER_SCHEDULER_WAITING_LINE_H_

#include <array>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>
#include <absl/functional/function_ref.h>

#include "server/scheduler/entry.h"

namespace solvent::server {

// One client's jobs that wait for the same thing, oldest first.
struct Flow {
  // The client, the row of its pin, the kind, and whether it is set apart.
  using Key = std::tuple<ClientId, int, Kind, bool>;
  using Tree = FitTree<Place, Flow>;

  Key key;
  Entry::ByAge jobs;
  double waiting_seconds = 0;
  double paid_until = 0;  // The virtual time that its past jobs have used up.
  bool is_new = true;     // It has not had a turn yet.
  Tree::Node node;        // In its lane, or with no jobs among the debtors.
};

// Start-time fair queuing for one priority. Each flow has a place in virtual
// time, and moves back by the cost of each job that it starts. The clock is the
// latest place served, and no flow moves to before it, so none banks credit.
//
// A client has a flow for each thing that it waits for, so that one job never
// blocks another that could start. Its flows split its share: with three, each
// pays threefold.
class WaitingLine {
 public:
  explicit WaitingLine(int devices) : rows_(devices + 1) {}

  void Join(Entry& job) { JoinFlow(job, /*apart=*/false); }

  // Three ways out: at no charge, in its turn, or in another job's launch.
  void Leave(Entry& job);
  void TakeTurn(Entry& job);
  void Ride(Entry& job);

  // The first job of `kind` that may run on `device`, takes at most `max_bytes`
  // there, and whose client is allowed. Null if there is none.
  Entry* First(int device, Kind kind, int64_t max_bytes,
               absl::FunctionRef<bool(ClientId)> is_allowed) const;

  // Likewise of the jobs in the group of `leader`.
  Entry* FirstInGroup(int device, const Entry& leader, int64_t max_bytes) const;

  // Of two jobs of one priority, either of which may be null, the one ahead.
  static Entry* Earlier(Entry* one, Entry* other);

  bool HasAny(int device, Kind kind) const;
  bool empty() const { return waiting_flows_ == 0; }

  // Those with jobs, and those in debt.
  int64_t known_flows() const { return std::ssize(flows_); }

 private:
  struct Row {
    std::array<Flow::Tree, kKinds> lanes;
    Entry::ByGroup groups;
  };

  void JoinFlow(Entry& job, bool apart);
  void SetApart(Entry& job);

  Flow::Tree& LaneOf(const Entry& job);
  double PriceOf(const Entry& job) const;

  // Takes the job out, and puts what is left of its flow at `time`.
  void Remove(Entry& job, double time);
  void PlaceFlow(Flow& flow, Flow::Tree& lane, double time);
  void ForgetSettledFlows();

  std::vector<Row> rows_;
  absl::node_hash_map<Flow::Key, Flow> flows_;
  // A flow that has emptied is kept until the clock passes it, or a client that
  // sends one costly job at a time would always be first.
  Flow::Tree debtors_;
  uint64_t debts_ = 0;                         // Makes their keys unique.
  absl::flat_hash_map<ClientId, int> widths_;  // Its flows that have jobs.
  int64_t waiting_flows_ = 0;
  double clock_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_SCHEDULER_WAITING_LINE_H_
