#include "server/scheduler/queue_budget.h"

#include "kernels/core/errors.h"

namespace solvent::server {
namespace {

using kernels::Error;
using kernels::Reason;

int64_t ReserveOf(int64_t limit) { return limit / 8; }

bool IsLittle(int64_t held, int64_t limit) {
  return held == 0 || held < limit / 64;
}

}  // namespace

// "Never" is tested before "not now", or a client would retry in vain.
absl::Status QueueBudget::CheckRoomFor(const Ticket& ticket) const {
  if (ticket.host_bytes > limits_.bytes) {
    return Error(Reason::kJobTooLarge, "the job needs ", ticket.host_bytes,
                 " bytes of host memory, and the queue has ", limits_.bytes,
                 " (--queue-memory)");
  }
  if (total_.jobs >= limits_.jobs) {
    return Error(Reason::kQueueFull, "the queue is at its limit of ",
                 limits_.jobs, " jobs");
  }
  const int64_t free_bytes = limits_.bytes - total_.bytes;
  if (ticket.host_bytes > free_bytes) {
    return Error(Reason::kQueueFull, "the job needs ", ticket.host_bytes,
                 " bytes of host memory, and the queue has ", free_bytes,
                 " free of ", limits_.bytes, " (--queue-memory)");
  }
  return CheckReserve(ticket);
}

void QueueBudget::Take(const Ticket& ticket) {
  Add(ticket.client, {.jobs = 1, .bytes = ticket.host_bytes});
}

void QueueBudget::ReturnPlace(const Ticket& ticket) {
  Add(ticket.client, {.jobs = -1});
}

void QueueBudget::ReturnBytes(const Ticket& ticket) {
  Add(ticket.client, {.bytes = -ticket.host_bytes});
}

absl::Status QueueBudget::CheckReserve(const Ticket& ticket) const {
  const int64_t kept_jobs = ReserveOf(limits_.jobs);
  const auto found = clients_.find(ticket.client);
  if (kept_jobs == 0 || found == clients_.end()) return absl::OkStatus();
  const Holding& held = found->second;

  if (total_.jobs >= limits_.jobs - kept_jobs &&
      !IsLittle(held.jobs, limits_.jobs)) {
    return Error(Reason::kQueueFull, "this client has ", held.jobs,
                 " jobs in the queue, and the last ", kept_jobs, " of its ",
                 limits_.jobs, " places are kept for others (--queue-jobs)");
  }
  const int64_t kept_bytes = ReserveOf(limits_.bytes);
  if (ticket.host_bytes > 0 &&
      ticket.host_bytes > limits_.bytes - total_.bytes - kept_bytes &&
      !IsLittle(held.bytes, limits_.bytes)) {
    return Error(Reason::kQueueFull, "the job needs ", ticket.host_bytes,
                 " bytes of host memory, this client holds ", held.bytes,
                 ", and the last ", kept_bytes, " of ", limits_.bytes,
                 " are kept for others (--queue-memory)");
  }
  return absl::OkStatus();
}

void QueueBudget::Add(ClientId client, Holding change) {
  const auto found = clients_.try_emplace(client).first;
  for (Holding* holding : {&total_, &found->second}) {
    holding->jobs += change.jobs;
    holding->bytes += change.bytes;
  }
  if (found->second.jobs == 0 && found->second.bytes == 0) {
    clients_.erase(found);
  }
}

}  // namespace solvent::server
