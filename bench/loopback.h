// What the remote cases share: two servers on loopback, and taking turns.

#ifndef SOLVENT_BENCH_LOOPBACK_H_
#define SOLVENT_BENCH_LOOPBACK_H_

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <grpcpp/channel.h>

#include "bench/case.h"
#include "bench/child_process.h"
#include "solvent/client.h"

namespace solvent::bench {

// solventd and a peer's server, each in a process of its own, and connections
// to both.
struct Loopback {
  // `peer` is a name from peer_servers.h.
  static absl::StatusOr<Loopback> Start(const std::string& peer,
                                        const ClientOptions& options = {});

  // A new connection, shared with no other channel.
  std::shared_ptr<grpc::Channel> ConnectToPeer() const;

  std::unique_ptr<ChildProcess> our_process;
  std::unique_ptr<ChildProcess> peer_process;
  std::string peer_address;
  Client client;
  std::string device;  // The model of solventd's first.
};

// Does one side's work once and checks it. Returns the seconds of the work.
using Round = std::function<absl::StatusOr<double>()>;

// The two sides take turns, so that both meet the same machine.
absl::StatusOr<Measurement> Alternate(const Round& ours, const Round& peer,
                                      int warm_ups, int rounds);

// Runs `work(0)` to `work(threads - 1)` at once, each on a thread of its own.
// Returns the seconds from their common start to the last one's end.
absl::StatusOr<double> TimeOnThreads(
    int threads, const std::function<absl::Status(int)>& work);

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

inline absl::Status FromPeer(const grpc::Status& status) {
  return status.ok() ? absl::OkStatus()
                     : absl::InternalError("peer: " + status.error_message());
}

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_LOOPBACK_H_
