// Random float64 systems in host memory, for the remote cases.

#ifndef SOLVENT_BENCH_SYSTEMS_H_
#define SOLVENT_BENCH_SYSTEMS_H_

#include <cstdint>
#include <span>
#include <vector>

#include <absl/status/status.h>

#include "solvent/array.h"
#include "solvent/v1/service.pb.h"

namespace solvent::bench {

// The order of the one system in each call of remote_latency and remote_rate.
inline constexpr int kSmallOrder = 16;

class Systems {
 public:
  // One system is a matrix and a vector; several are [count, n, n] and
  // [count, n, 1].
  Systems(int64_t count, int order, uint64_t seed);

  ArrayView a() const;
  ArrayView b() const;

  // Holds each solution to the bound on the backward error.
  absl::Status Check(std::span<const double> x) const;

  // The messages of a unary solve. The reply has the right size, but no answer.
  v1::SolveRequest Request() const;
  v1::SolveResponse PlaceholderReply() const;

 private:
  int64_t count_;
  int order_;
  std::vector<double> a_;
  std::vector<double> b_;
};

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_SYSTEMS_H_
