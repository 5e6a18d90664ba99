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

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "solvent/array.h"
#include "solvent/chain.h"
#include "solvent/future.h"
#include "solvent/operand.h"
#include "solvent/operations.h"
#include "solvent/options.h"
#include "solvent/ragged.h"
#include "solvent/remote_array.h"
#include "solvent/server_info.h"
#include "solvent/steps.h"

namespace solvent {

namespace internal {
class Session;
}  // namespace internal

// The server's fixed word for an error, such as "BAD_SHAPE" or "QUEUE_FULL".
// Empty if the error did not come from the server, as with a broken connection.
std::string ErrorReason(const absl::Status& status);

// Connections to a server, remade by themselves if they break. Thread-safe.
//
// An operand is a local array of any size or a RemoteArray. A result comes back
// as an Array or, as in `Solve<RemoteArray>(a, b)`, stays on the device.
//
// An asynchronous call borrows the elements of vectors, spans and views: they
// must stay, unchanged, until its future is ready or destroyed. It shares
// Arrays and RemoteArrays, which may be dropped at once.
class Client {
 public:
  // Connects to `address`, which is HOST:PORT or any gRPC target, and checks
  // that a server answers there. UNAVAILABLE if none does.
  static absl::StatusOr<Client> Connect(std::string_view address,
                                        const ClientOptions& options = {});

  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;

  // Cancels the asynchronous calls in flight, whose futures stay usable. Then
  // releases its resident arrays, waiting at most a second for the server.
  // Blocking calls on other threads must have returned.
  ~Client();

  // Solves `a x = b` for each system of a batch. `a` is [..., n, n]; `b` is [n]
  // or [..., n, k]; the leading axes broadcast as in NumPy. Both have one real
  // or complex dtype, as with every solver. A bad system is a status in the
  // result, not an error.
  template <ResultArray Out = Array>
  absl::StatusOr<SolveResultOf<Out>> Solve(const Operand& a, const Operand& b,
                                           const SolveOptions& options = {},
                                           const CallOptions& call = {}) const;
  template <ResultArray Out = Array>
  Future<SolveResultOf<Out>> SolveAsync(const Operand& a, const Operand& b,
                                        const SolveOptions& options = {},
                                        const CallOptions& call = {}) const;

  // Factors each matrix of `a`, [..., n, n], and keeps the factors on the
  // device. A bad matrix is a status, which it passes on to its systems.
  absl::StatusOr<Factorization> Factor(const Operand& a,
                                       const FactorOptions& options = {},
                                       const CallOptions& call = {}) const {
    return Await<Factorization>(internal::FactorStep(a, options), call);
  }
  Future<Factorization> FactorAsync(const Operand& a,
                                    const FactorOptions& options = {},
                                    const CallOptions& call = {}) const {
    return Start<Factorization>(internal::FactorStep(a, options), call);
  }

  // As Solve, with matrices that are already factored.
  template <ResultArray Out = Array>
  absl::StatusOr<SolveResultOf<Out>> SolveFactored(
      const FactorOperand& a, const Operand& b,
      const CallOptions& call = {}) const {
    return Await<SolveResultOf<Out>>(internal::SolveFactoredStep(a, b), call);
  }
  template <ResultArray Out = Array>
  Future<SolveResultOf<Out>> SolveFactoredAsync(
      const FactorOperand& a, const Operand& b,
      const CallOptions& call = {}) const {
    return Start<SolveResultOf<Out>>(internal::SolveFactoredStep(a, b), call);
  }

  // Solves systems of different orders, which PackSystems can lay out. `a` is a
  // vector of the matrices end to end. System i has the rows of `b` and `x`,
  // [rows] or [rows, k], from offsets[i] up to offsets[i + 1], which are int64.
  template <ResultArray Out = Array>
  absl::StatusOr<SolveResultOf<Out>> SolveRagged(
      const Operand& a, const Operand& b, const Operand& offsets,
      const CallOptions& call = {}) const {
    return Await<SolveResultOf<Out>>(internal::SolveRaggedStep(a, b, offsets),
                                     call);
  }
  template <ResultArray Out = Array>
  Future<SolveResultOf<Out>> SolveRaggedAsync(
      const Operand& a, const Operand& b, const Operand& offsets,
      const CallOptions& call = {}) const {
    return Start<SolveResultOf<Out>>(internal::SolveRaggedStep(a, b, offsets),
                                     call);
  }

  // `diag` and `b` are [..., n]; `lower` and `upper` are [..., n - 1]. The
  // leading axes of all four broadcast.
  template <ResultArray Out = Array>
  absl::StatusOr<SolveResultOf<Out>> SolveTridiagonal(
      const Operand& lower, const Operand& diag, const Operand& upper,
      const Operand& b, const CallOptions& call = {}) const {
    return Await<SolveResultOf<Out>>(
        internal::SolveTridiagonalStep(lower, diag, upper, b), call);
  }
  template <ResultArray Out = Array>
  Future<SolveResultOf<Out>> SolveTridiagonalAsync(
      const Operand& lower, const Operand& diag, const Operand& upper,
      const Operand& b, const CallOptions& call = {}) const {
    return Start<SolveResultOf<Out>>(
        internal::SolveTridiagonalStep(lower, diag, upper, b), call);
  }

  // Minimises |b - a x| or, with fewer rows than columns, |x|. `a` is [..., m,
  // n]; `b` is [m] or [..., m, k].
  template <ResultArray Out = Array>
  absl::StatusOr<SolveResultOf<Out>> Lstsq(const Operand& a, const Operand& b,
                                           const LstsqOptions& options = {},
                                           const CallOptions& call = {}) const {
    return Await<SolveResultOf<Out>>(internal::LstsqStep(a, b, options), call);
  }
  template <ResultArray Out = Array>
  Future<SolveResultOf<Out>> LstsqAsync(const Operand& a, const Operand& b,
                                        const LstsqOptions& options = {},
                                        const CallOptions& call = {}) const {
    return Start<SolveResultOf<Out>>(internal::LstsqStep(a, b, options), call);
  }

  // Reduces an array, whole or along some axes.
  template <ResultArray Out = Array>
  absl::StatusOr<ReduceResultOf<Out>> Reduce(
      ReduceOp op, const Operand& x, const ReduceOptions& options = {},
      const CallOptions& call = {}) const;
  template <ResultArray Out = Array>
  Future<ReduceResultOf<Out>> ReduceAsync(ReduceOp op, const Operand& x,
                                          const ReduceOptions& options = {},
                                          const CallOptions& call = {}) const;

  // Reduces each segment of a vector: from offsets[i] up to offsets[i + 1],
  // which are int64.
  template <ResultArray Out = Array>
  absl::StatusOr<ReduceResultOf<Out>> SegmentReduce(
      ReduceOp op, const Operand& values, const Operand& offsets,
      const SegmentReduceOptions& options = {},
      const CallOptions& call = {}) const {
    return Await<ReduceResultOf<Out>>(
        internal::SegmentReduceStep(op, values, offsets, options), call);
  }
  template <ResultArray Out = Array>
  Future<ReduceResultOf<Out>> SegmentReduceAsync(
      ReduceOp op, const Operand& values, const Operand& offsets,
      const SegmentReduceOptions& options = {},
      const CallOptions& call = {}) const {
    return Start<ReduceResultOf<Out>>(
        internal::SegmentReduceStep(op, values, offsets, options), call);
  }

  // The sum of conj(x) y along an axis. The other axes broadcast.
  template <ResultArray Out = Array>
  absl::StatusOr<ReduceResultOf<Out>> Vecdot(
      const Operand& x, const Operand& y, const VecdotOptions& options = {},
      const CallOptions& call = {}) const {
    return Await<ReduceResultOf<Out>>(internal::VecdotStep(x, y, options),
                                      call);
  }
  template <ResultArray Out = Array>
  Future<ReduceResultOf<Out>> VecdotAsync(const Operand& x, const Operand& y,
                                          const VecdotOptions& options = {},
                                          const CallOptions& call = {}) const {
    return Start<ReduceResultOf<Out>>(internal::VecdotStep(x, y, options),
                                      call);
  }

  // The k greatest elements along an axis. Ties go to the lower index.
  template <ResultArray Out = Array>
  absl::StatusOr<TopkResultOf<Out>> Topk(const Operand& x, int64_t k,
                                         const TopkOptions& options = {},
                                         const CallOptions& call = {}) const {
    return Await<TopkResultOf<Out>>(internal::TopkStep(x, k, options), call);
  }
  template <ResultArray Out = Array>
  Future<TopkResultOf<Out>> TopkAsync(const Operand& x, int64_t k,
                                      const TopkOptions& options = {},
                                      const CallOptions& call = {}) const {
    return Start<TopkResultOf<Out>>(internal::TopkStep(x, k, options), call);
  }

  // Converts to a dtype of the same kind or a wider one: integer, real,
  // complex.
  template <ResultArray Out = Array>
  absl::StatusOr<CastResultOf<Out>> Cast(const Operand& x, Dtype dtype,
                                         const CallOptions& call = {}) const {
    return Await<CastResultOf<Out>>(internal::CastStep(x, dtype), call);
  }
  template <ResultArray Out = Array>
  Future<CastResultOf<Out>> CastAsync(const Operand& x, Dtype dtype,
                                      const CallOptions& call = {}) const {
    return Start<CastResultOf<Out>>(internal::CastStep(x, dtype), call);
  }

  // Runs a chain's steps as one job. The chain itself need not outlive
  // RunAsync.
  absl::StatusOr<ChainResult> Run(const Chain& chain,
                                  const ChainTargets& targets,
                                  const CallOptions& call = {}) const;
  Future<ChainResult> RunAsync(const Chain& chain, const ChainTargets& targets,
                               const CallOptions& call = {}) const;

  // Puts `x` on `call.device`, or else on the device with most room.
  absl::StatusOr<RemoteArray> Upload(const Operand& x,
                                     const CallOptions& call = {}) const;
  Future<RemoteArray> UploadAsync(const Operand& x,
                                  const CallOptions& call = {}) const;

  // Copies `x` to `device`, within the server. The two are released separately.
  absl::StatusOr<RemoteArray> CopyTo(const RemoteArray& x,
                                     std::string_view device,
                                     const CallOptions& call = {}) const;

  absl::StatusOr<Array> Download(const RemoteArray& x,
                                 const CallOptions& call = {}) const;
  Future<Array> DownloadAsync(const RemoteArray& x,
                              const CallOptions& call = {}) const;

  // Downloads into the caller's memory, which has the dtype and the size of
  // `x`. After an error, any part of it may have been written.
  template <ElementRange R>
  absl::Status DownloadInto(const RemoteArray& x, R&& values,
                            const CallOptions& call = {}) const {
    return DownloadInto(x, *internal::kDtypeOf<std::ranges::range_value_t<R>>,
                        std::as_writable_bytes(std::span(values)), call);
  }
  absl::Status DownloadInto(const RemoteArray& x, Dtype dtype,
                            std::span<std::byte> bytes,
                            const CallOptions& call = {}) const;

  // The server's version, limits, devices and load.
  absl::StatusOr<ServerInfo> Describe(const CallOptions& call = {}) const;

 private:
  explicit Client(std::unique_ptr<internal::Session> session);

  // These run one operation. The library has them for each type of result.
  template <typename Result>
  absl::StatusOr<Result> Await(const internal::Step& step,
                               const CallOptions& call) const;
  template <typename Result>
  Future<Result> Start(const internal::Step& step,
                       const CallOptions& call) const;

  std::unique_ptr<internal::Session> session_;
};

}  // namespace solvent

#endif  // SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_CLIENT_H_
