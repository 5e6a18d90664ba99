// Client and server as separate processes, on loopback.

#ifndef SOLVENT_BENCH_REMOTE_CASES_H_
#define SOLVENT_BENCH_REMOTE_CASES_H_

#include <absl/status/statusor.h>

#include "bench/case.h"

namespace solvent::bench {

// How the peer's server waits for a call. An ordinary one sleeps; solventd
// polls while calls keep coming, and so saves a wake-up.
enum class EmptyServer { kSleeping, kPolling };

// One 16 x 16 solve at a time, from the C++ client to solventd, beside a bare
// stub that sends the same bytes to ServeEmptyCalls.
absl::StatusOr<Measurement> MeasureRemoteLatency(EmptyServer peer_kind);

// The peer's server: answers each Solve with a fixed reply of the right size,
// on the thread that read it. Runs until the process is ended.
inline constexpr char kServeEmptyCallsFlag[] = "--serve-empty-calls";
inline constexpr char kPollFlag[] = "--poll";
void ServeEmptyCalls(EmptyServer kind);

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_REMOTE_CASES_H_
