// Client and server as separate processes, on loopback. Each `peer` is a name
// from peer_servers.h.

#ifndef SOLVENT_BENCH_REMOTE_CASES_H_
#define SOLVENT_BENCH_REMOTE_CASES_H_

#include <string>

#include <absl/status/statusor.h>

#include "bench/case.h"

namespace solvent::bench {

// One 16 x 16 solve at a time from the C++ client, beside a bare stub that
// sends the same bytes.
absl::StatusOr<Measurement> MeasureRemoteLatency(const std::string& peer);

// The same calls, with 32 in flight from each of 8 threads over 8 connections.
// The times are for one call: the inverse of the rate.
absl::StatusOr<Measurement> MeasureRemoteRate(const Trial& trial);

// One solve of 32,768 systems of order 32, beside 8 connections that each send
// an eighth of a and b and then receive an eighth of x.
absl::StatusOr<Measurement> MeasureRemoteBulk(const std::string& peer,
                                              const Trial& trial);

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_REMOTE_CASES_H_
