// The sizes and times that decide how the client moves bytes. None of them
// changes a result.

#ifndef SOLVENT_CLIENT_CPP_TUNING_H_
#define SOLVENT_CLIENT_CPP_TUNING_H_

#include <cstdint>

#include <absl/time/time.h>

namespace solvent::internal {

inline constexpr int64_t kMiB = 1 << 20;

// The elements in one message, unless the server takes less. A job is one unary
// call if its inputs and its results each fit. Must stay well under 4 MiB.
inline constexpr int64_t kChunkBytes = kMiB;

// The inputs and results of one piece of a batch. A middling batch has smaller
// pieces, so that it still uses several connections.
inline constexpr int64_t kMinPieceBytes = kMiB;
inline constexpr int64_t kMaxPieceBytes = 4 * kMiB;
// Pieces in flight on each connection: while one computes, the others send.
inline constexpr int kPiecesPerConnection = 3;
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

// The pause after a full server's refusal doubles from the first to the
// longest.
inline constexpr absl::Duration kFirstPause = absl::Milliseconds(2);
inline constexpr absl::Duration kLongestPause = absl::Milliseconds(500);
// How long a call with no deadline goes on being refused.
inline constexpr absl::Duration kRetryPatience = absl::Seconds(60);
// For finding out whether an abandoned upload has left an array behind.
inline constexpr absl::Duration kReclaimTimeout = absl::Milliseconds(500);

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_TUNING_H_
