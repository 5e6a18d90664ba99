// What the RPCs behind one of the user's calls share.

#ifndef SOLVENT_CLIENT_CPP_RPC_CALL_H_
#define SOLVENT_CLIENT_CPP_RPC_CALL_H_

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <utility>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>
#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "client/cpp/rpc/meter.h"
#include "solvent/options.h"

namespace solvent::internal {

struct Replica;

// What keeps a call on one replica.
enum class Tie {
  kNone,  // Nothing: each attempt chooses.
  // The client's own temporary arrays, or its own choice of a device. If the
  // replica goes and another is ready, the RPC ends as Forsaken.
  kOwnChoice,
  kArrays,  // The caller's resident arrays, which end with the replica.
  kNamed,   // The caller's word.
};

struct Call {
  // Keeps a call that is still free on `chosen`.
  void Settle(std::shared_ptr<Replica> chosen) {
    if (tie != Tie::kNone) return;
    tie = Tie::kOwnChoice;
    replica = std::move(chosen);
  }

  // The same call with no tie.
  Call Freed() const {
    Call freed = *this;
    freed.tie = Tie::kNone;
    freed.replica = nullptr;
    return freed;
  }

  // OK unless the call has been cancelled or is past its deadline.
  absl::Status Check() const;

  // Waits until `ready`, or until Check would fail.
  absl::Status Await(std::condition_variable_any& changed,
                     std::unique_lock<std::mutex>& lock,
                     absl::FunctionRef<bool()> ready) const;

  absl::Time deadline = absl::InfiniteFuture();
  std::stop_token stop = {};
  absl::string_view client_id = {};  // The session's, which outlives its calls.
  Priority priority = Priority::kNormal;
  std::string device = {};
  std::shared_ptr<Meter> meter = nullptr;  // Only a call with streams has one.
  // If set, it is told how far a job has come, in place of the meter.
  std::function<void(double share)> on_computed = nullptr;
  // Connecting and housekeeping do not wait for a server that is absent.
  bool is_patient = false;
  // Whether it goes with its thread's other calls: see Connections::Take.
  bool keeps_company = false;
  Tie tie = Tie::kNone;
  std::shared_ptr<Replica> replica = nullptr;  // Null without a tie.
  // Whether a free call prefers the replica with the client's resident arrays.
  bool stays_with_arrays = false;
  // If set, it counts the replicas that have died under one job, over all the
  // ways in which that job is tried. Those run one after another.
  int* deaths = nullptr;
};

// Whether an RPC of `call` was cancelled by the other end: by a server that is
// exiting, or by a proxy.
bool IsReset(const absl::Status& status, const Call& call);

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_RPC_CALL_H_
