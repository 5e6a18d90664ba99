// The sizes and times that decide how the client moves bytes. None of them
// changes a result.

#ifndef SOLVENT_CLIENT_CPP_TUNING_H_
#define SOLVENT_CLIENT_CPP_TUNING_H_

#include <chrono>
#include <cstdint>

#include <absl/time/time.h>

namespace solvent::internal {

inline constexpr int64_t kMiB = 1 << 20;

// The elements in one message, unless the server takes less. A job is one unary
// call if its inputs and its results each fit. Must stay well under 4 MiB.
inline constexpr int64_t kChunkBytes = kMiB;

// A thread's asynchronous calls of up to this size keep to one connection,
// where they share writes and wake-ups, until it has so many more than the
// idlest.
inline constexpr size_t kCompanionBytes = 16 << 10;
inline constexpr int kMostCompanions = 64;
// How long a blocking call may poll for its reply, and with how many cores.
inline constexpr std::chrono::microseconds kReplyPollTime(300);
inline constexpr int kLeastCoresToPoll = 4;

// The inputs and results of one piece of a batch. A middling batch has smaller
// pieces, so that it still uses several connections.
inline constexpr int64_t kMinPieceBytes = kMiB;
inline constexpr int64_t kMaxPieceBytes = 4 * kMiB;
// Pieces in flight on each connection: while one computes, the others send.
inline constexpr int kPiecesPerConnection = 3;
// A client has that many for each of its replicas, up to this number of them.
// Each piece in flight is a thread.
inline constexpr int kMostFedReplicas = 4;
// The smallest device pool holds this many pieces. That leaves room for scratch
// in the part of the pool that resident arrays cannot take.
inline constexpr int64_t kPiecesPerPool = 16;
// An operand that several pieces read is uploaded once if it is larger than a
// piece divided by this.
inline constexpr int64_t kSharedOperandDivisor = 8;

// A matrix larger than this takes long to factor beside a piece's transfer.
inline constexpr int64_t kCostlyMatrixBytes = 128 << 10;
// Pieces that each factor such a matrix again are this many times its size.
inline constexpr int64_t kPiecePerCostlyMatrix = 64;

// The part of an upload or a download that one stream carries.
inline constexpr int64_t kMinStripeBytes = kMiB;
inline constexpr int64_t kMaxStripeBytes = 64 * kMiB;
// From this size, an array of a job that cannot be cut is striped by way of a
// temporary resident array, which costs two more round trips.
inline constexpr int64_t kMinStagedBytes = 8 * kMiB;

// A guess at a sweep's speed, in flops a second. It decides whether the sweep
// spreads and sizes its first pieces; later ones follow the measured speed.
inline constexpr double kCpuSweepFlops = 4e9;
inline constexpr double kGpuSweepFlops = 8e12;
// What a point costs beside its elimination.
inline constexpr double kPointOverheadFlops = 40;
// The computing in one piece of a sweep. A piece also computes for at least as
// long as its arrays would take to travel at the rate below, a fraction of the
// real one.
inline constexpr absl::Duration kShortestSweepPiece = absl::Milliseconds(5);
inline constexpr absl::Duration kLongestSweepPiece = absl::Seconds(1);
inline constexpr double kSweepBytesPerSecond = 2e8;
// Likewise for copying resident inputs between devices, which happens once.
inline constexpr double kSweepCopyBytesPerSecond = 5e9;
// A sweep spreads if it would fill this many of the shortest pieces.
inline constexpr int kLeastSweepPieces = 4;
// A piece is at most this many times the one before it on its lane.
inline constexpr int kSweepPieceGrowth = 8;
// Pieces in flight for each device: while one computes, the other travels.
inline constexpr int kSweepPiecesPerDevice = 2;
// The threads that all of a client's sweeps share, beside their own.
inline constexpr int kSpareSweepLanes = 64;
// Each piece carries all the local inputs and brings results of the full size.
// Past this, a sweep is better cut along its leading axes.
inline constexpr int64_t kMaxSweepPieceBytes = 64 * kMiB;
// A larger resident input is copied to a device once, and not for each piece.
inline constexpr int64_t kMaxRecopiedBytes = 256 << 10;

// The pause before a retry doubles from the first to the longest. The server's
// pushback may lengthen it.
inline constexpr absl::Duration kFirstPause = absl::Milliseconds(2);
inline constexpr absl::Duration kLongestPause = absl::Milliseconds(500);
// How long a call with no deadline goes on being refused.
inline constexpr absl::Duration kRetryPatience = absl::Seconds(60);
// How long any call waits for a server that has gone without saying so.
inline constexpr absl::Duration kAbsencePatience = absl::Seconds(10);
inline constexpr absl::Duration kLongestReconnectPause = absl::Seconds(2);
// How often an RPC is sent again after its connection broke.
inline constexpr int kMostBreaks = 2;
// How many replicas may die under a job that is then sent to another.
inline constexpr int kMostDeaths = 1;
// For finding out whether the server outlived a broken connection.
inline constexpr absl::Duration kInquiryTimeout = absl::Seconds(5);
// So many answers in a row from one new run mean a restart, and not a proxy.
inline constexpr int kAnswersOfOneRun = 8;
// For finding out whether an abandoned upload has left an array behind.
inline constexpr absl::Duration kReclaimTimeout = absl::Milliseconds(500);

// While a client is in use, it looks its names up and polls its replicas so
// often, and also when one fails. One that is too slow counts as down. An idle
// client polls only with each lookup, and never a lone literal address.
inline constexpr absl::Duration kLookupPeriod = absl::Seconds(5);
inline constexpr absl::Duration kPollPeriod = absl::Seconds(1);
inline constexpr absl::Duration kLonePollPeriod = absl::Seconds(5);
inline constexpr absl::Duration kShortestPollPause = absl::Milliseconds(100);
inline constexpr absl::Duration kPollTimeout = absl::Seconds(2);
// A poll waits so long for a lookup. A later one takes what it finds.
inline constexpr absl::Duration kLookupWait = absl::Milliseconds(100);
// With another address to try, Connect waits so long for a name.
inline constexpr absl::Duration kFirstLookupWait = absl::Seconds(2);
// After one replica has answered, Connect waits so long for the rest.
inline constexpr absl::Duration kGreetingGrace = absl::Milliseconds(250);
// The bounds on one attempt to connect, which otherwise has `connect_timeout`.
// With nowhere else to go it has the longest, as is gRPC's default.
inline constexpr absl::Duration kShortestDialTimeout = absl::Seconds(2);
inline constexpr absl::Duration kLongestDialTimeout = absl::Seconds(20);

// A quiet connection with a call open is pinged. The server allows a ping every
// 10 s, and has the same timeout for its own.
inline constexpr absl::Duration kPingPeriod = absl::Seconds(30);
inline constexpr absl::Duration kPingTimeout = absl::Seconds(20);
// An RPC reads the token's and the certificates' files if none has for so long.
inline constexpr absl::Duration kRereadPeriod = absl::Milliseconds(250);

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_TUNING_H_
