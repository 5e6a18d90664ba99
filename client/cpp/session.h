// What all the calls of one Client share.

#ifndef SOLVENT_CLIENT_CPP_SESSION_H_
#define SOLVENT_CLIENT_CPP_SESSION_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "client/cpp/job/staging.h"
#include "client/cpp/replicas/unary.h"
#include "client/cpp/replicas/watcher.h"
#include "client/cpp/rpc/call.h"
#include "client/cpp/rpc/call_queue.h"
#include "client/cpp/rpc/in_flight.h"
#include "client/cpp/rpc/lanes.h"
#include "client/cpp/rpc/promise.h"
#include "client/cpp/tuning.h"
#include "solvent/options.h"
#include "solvent/server_info.h"

namespace solvent::internal {

// A replica that a call may spread over, and what it last said.
struct Host {
  ReplicaPtr replica;
  ServerInfo info;
};

// Thread-safe.
class Session {
 public:
  Session(const std::vector<std::string>& addresses,
          std::shared_ptr<Credentials> credentials,
          const ClientOptions& options);

  // Ends the asynchronous calls, and then releases the resident arrays.
  ~Session();

  // These start the call's clock.
  Call Begin(const CallOptions& options) const;
  Call BeginStreaming(const CallOptions& options) const;
  // For asking every replica, of which some may be silent.
  Call BeginSurvey(const CallOptions& options) const;

  // For an RPC that is not a job.
  template <typename Request, typename Response>
  absl::Status Unary(BlockingMethod<Request, Response> method, const Call& call,
                     const Request& request, Response& response) {
    Course course(fleet(), RpcKind::kOther, call);
    return CallUnary(course, method, request, response);
  }

  // Runs `work(call)`, which returns an absl::StatusOr, on a thread of its own.
  template <typename Work>
  auto Spawn(const CallOptions& options, Work work);

  // Likewise for a call that began on a queue. Its future will not wait for the
  // thread, so `work` must borrow nothing of the caller's.
  template <typename Result, typename Work>
  void Continue(Promise<Result> promise, Call call, Work work);

  // Of the call's replica, or else of the least loaded.
  absl::StatusOr<Host> Describe(const Call& call);
  // That one, or for a call that may go anywhere every one that is ready, as
  // last polled.
  absl::StatusOr<std::vector<Host>> Hosts(const Call& call);

  // Waits until the replicas that the call may use have been told of the arrays
  // dropped so far.
  absl::Status AwaitReleases(const Call& call);

  // Whether it might go through a proxy, where temporary arrays are no use.
  bool MayMeetProxy(const Call& call) const;

  // The connections that a batch may fill. Also fits the lanes to them.
  int BatchConnections(const Call& call);

  // As of the latest Describes, and without the devices that are lost.
  int64_t smallest_pool_bytes() const { return summary().smallest_pool_bytes; }
  int64_t chunk_bytes() const { return summary().chunk_bytes; }
  int64_t max_sweep_points() const { return summary().max_sweep_points; }
  int devices() const { return summary().devices; }
  bool has_gpu() const { return summary().has_gpu; }

  // To each replica.
  int connections() const { return watcher_.fleet().connections(); }
  Watcher& watcher() { return watcher_; }
  Fleet& fleet() { return watcher_.fleet(); }
  std::deque<CallQueue>& queues() { return queues_; }
  ReplyPoller& reply_poller() { return reply_poller_; }
  Lanes& lanes() { return lanes_; }
  // Apart from the others, since a sweep may hold its lanes for hours.
  Lanes& sweep_lanes() { return sweep_lanes_; }
  StagingGate& staging() { return staging_; }

 private:
  const Fleet::Summary& summary() const { return watcher_.fleet().summary(); }

  // The body of such a thread. It counts as spawned from now on.
  template <typename Result, typename Work>
  auto Errand(Call call, Work work);

  const absl::Duration timeout_;
  const absl::Duration connect_timeout_;
  const Priority priority_;
  const std::string client_id_;
  Watcher watcher_;
  std::deque<CallQueue> queues_;
  ReplyPoller reply_poller_;
  Lanes lanes_;
  Lanes sweep_lanes_{kSpareSweepLanes};
  StagingGate staging_;
  InFlight spawned_;
};

template <typename Result, typename Work>
auto Session::Errand(Call call, Work work) {
  spawned_.Add();
  return [this, call = std::move(call), held = std::optional(std::move(work))](
             Promise<Result> promise) mutable {
    const std::stop_callback on_closing(spawned_.closing(),
                                        RequestStop{promise.cancel()});
    call.stop = promise.cancel().get_token();
    absl::StatusOr<Result> outcome = (*held)(call);
    held.reset();  // By the time the caller wakes, its arrays are free.
    promise.Set(std::move(outcome));
    spawned_.Remove();  // The session may now go.
  };
}

template <typename Work>
auto Session::Spawn(const CallOptions& options, Work work) {
  using Result = typename std::invoke_result_t<Work, const Call&>::value_type;
  return Promise<Result>().RunOnThread(
      Errand<Result>(BeginStreaming(options), std::move(work)));
}

template <typename Result, typename Work>
void Session::Continue(Promise<Result> promise, Call call, Work work) {
  std::thread(Errand<Result>(std::move(call), std::move(work)),
              std::move(promise))
      .detach();
}

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_SESSION_H_
