#ifndef SOLVENT_SERVER_RPC_TRANSPORT_POLLERS_H_
#define SOLVENT_SERVER_RPC_TRANSPORT_POLLERS_H_

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "server/job/job.h"
#include "server/rpc/transport/tag_queue.h"

namespace solvent::server {

// How many jobs and transfers have arrived, and are not yet answered.
using OpenCalls = std::atomic<int>;

// The threads that run a port's queues. Many threads on one queue would contend
// for it, and a queue with one thread would wait behind each large message.
//
// Threads that take turns at a light load double the time of a small call,
// since each wakes on a cold core. So while calls keep coming, one thread
// leads: it polls the queues without sleeping, and the others stand aside for
// as long as it keeps up. When the port falls quiet, or many calls are open,
// each blocks on its own queue.
class Pollers {
 public:
  enum class Duty {
    kFull,   // Sized from the cores that the process may use.
    kLight,  // One thread, which never spins.
  };

  static int QueuesFor(Duty duty);

  Pollers(std::deque<TagQueue>& queues, const OpenCalls& open_calls, Duty duty);
  // Shuts the queues down, and returns when every tag has run.
  ~Pollers();

 private:
  void Poll(TagQueue& own);
  void LeadWhileBusy(TagQueue& own);
  void Rouse(TagQueue& queue);
  void StandAside();
  bool LeaderKeepsUp() const;
  bool IsCrowded() const;

  std::deque<TagQueue>& queues_;
  const OpenCalls& open_calls_;
  const bool may_spin_;
  std::atomic<Clock::time_point> leader_was_idle_;

  std::mutex mutex_;
  std::atomic<bool> has_leader_ = false;  // Cleared under the lock.
  std::condition_variable leader_left_;
  bool closing_ = false;

  std::vector<std::thread> threads_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RPC_TRANSPORT_POLLERS_H_
