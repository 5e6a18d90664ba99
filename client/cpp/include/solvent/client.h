// The C++ client of a Solvent server. This is the one header to include.
//
//   absl::StatusOr<solvent::Client> client =
//       solvent::Client::Connect("127.0.0.1:50051");
//   const std::vector<double> a = {2, 1, 1, 3}, b = {3, 4};
//   absl::StatusOr<solvent::SolveResult> result =
//       client->Solve({a, {2, 2}}, b);
//   std::span<const double> x = result->x.values<double>();

#ifndef SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_CLIENT_H_
#define SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_CLIENT_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "solvent/array.h"
#include "solvent/future.h"
#include "solvent/operations.h"
#include "solvent/server_info.h"

namespace solvent {

struct ClientOptions {
  // How long Connect waits for a server that neither answers nor refuses.
  absl::Duration connect_timeout = absl::Seconds(5);
  // The limit on each call that does not set its own.
  absl::Duration timeout = absl::InfiniteDuration();
};

struct CallOptions {
  // The limit on the whole call, queueing included; past it, the call fails as
  // DEADLINE_EXCEEDED. Unset means the client's.
  std::optional<absl::Duration> timeout = std::nullopt;
};

// The server's fixed word for an error, such as "BAD_SHAPE" or "QUEUE_FULL".
// Empty if the error did not come from the server, as with a broken connection.
std::string ErrorReason(const absl::Status& status);

// A connection to a server, remade by itself if it breaks. Thread-safe.
//
// Blocking calls run wholly on the caller's thread. Asynchronous calls copy
// their inputs before they return.
class Client {
 public:
  // Connects to `address`, which is HOST:PORT or any gRPC target, and checks
  // that a server answers there. UNAVAILABLE if none does.
  static absl::StatusOr<Client> Connect(std::string_view address,
                                        const ClientOptions& options = {});

  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;

  // Cancels the asynchronous calls in flight; their futures stay usable.
  // Blocking calls on other threads must have returned.
  ~Client();

  // Solves `a x = b` for each system of a batch. `a` is [..., n, n]; `b` is [n]
  // or [..., n, k]; the leading axes broadcast as in NumPy. Both are float32 or
  // both float64. A bad system is a status in the result, not an error.
  absl::StatusOr<SolveResult> Solve(const ArrayView& a, const ArrayView& b,
                                    const SolveOptions& options = {},
                                    const CallOptions& call = {}) const;
  Future<SolveResult> SolveAsync(const ArrayView& a, const ArrayView& b,
                                 const SolveOptions& options = {},
                                 const CallOptions& call = {}) const;

  // Reduces a float32 or float64 array, whole or along an axis.
  absl::StatusOr<ReduceResult> Reduce(ReduceOp op, const ArrayView& x,
                                      const ReduceOptions& options = {},
                                      const CallOptions& call = {}) const;
  Future<ReduceResult> ReduceAsync(ReduceOp op, const ArrayView& x,
                                   const ReduceOptions& options = {},
                                   const CallOptions& call = {}) const;

  // The server's version, limits, devices and load.
  absl::StatusOr<ServerInfo> Describe(const CallOptions& call = {}) const;

 private:
  class Connection;

  explicit Client(std::unique_ptr<Connection> connection);

  std::unique_ptr<Connection> connection_;
};

}  // namespace solvent

#endif  // SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_CLIENT_H_
