// The queue's limits, and what each client holds of them.

#ifndef SOLVENT_SERVER_SCHEDULER_QUEUE_BUDGET_H_
#define SOLVENT_SERVER_SCHEDULER_QUEUE_BUDGET_H_

#include <cstdint>

#include <absl/container/flat_hash_map.h>
#include <absl/status/status.h>

#include "server/scheduler/types.h"

namespace solvent::server {

// The last eighth of each limit is kept for clients that hold under a 64th of
// it, so that one client's flood cannot shut out the others.
class QueueBudget {
 public:
  explicit QueueBudget(QueueLimits limits) : limits_(limits) {}

  absl::Status CheckRoomFor(const Ticket& ticket) const;

  // A ticket takes its place and its bytes together, and returns them in turn.
  void Take(const Ticket& ticket);
  void ReturnPlace(const Ticket& ticket);
  void ReturnBytes(const Ticket& ticket);

  int64_t jobs() const { return total_.jobs; }
  int64_t bytes() const { return total_.bytes; }
  int64_t known_clients() const { return std::ssize(clients_); }

 private:
  struct Holding {
    int64_t jobs = 0;
    int64_t bytes = 0;
  };

  absl::Status CheckReserve(const Ticket& ticket) const;
  void Add(ClientId client, Holding change);

  QueueLimits limits_;
  Holding total_;
  absl::flat_hash_map<ClientId, Holding> clients_;  // Those that hold any.
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_SCHEDULER_QUEUE_BUDGET_H_
