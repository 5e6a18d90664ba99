#ifndef SOLVENT_SERVER_RUNTIME_RING_H_
#define SOLVENT_SERVER_RUNTIME_RING_H_

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "kernels/core/span.h"
#include "server/async/completion.h"
#include "server/async/task.h"
#include "server/job/resident.h"
#include "server/runtime/runtime.h"

namespace solvent::server {

// Moves arrays of any size to and from devices through a little staging memory.
// A worker copies some pieces while the caller fills or empties another, and
// never waits for the caller. For one coroutine, which resumes on `executor`.
//
// The caller keeps the memory and the arrays alive until Flush has returned.
class Ring {
 public:
  // Each takes the range's next bytes, a piece at a time.
  using Fill = std::function<void(kernels::HostSpan)>;
  using Drain = std::function<Task<>(kernels::HostSpan)>;

  Ring(Runtime& runtime, kernels::HostSpan memory, Executor& executor);
  // Aborts if a copy is still in flight.
  ~Ring();

  // Returns when the last piece is filled, perhaps before it is on the device.
  Task<> Push(const StoredArray& to, int64_t offset, int64_t bytes,
              const Fill& fill);
  Task<> Pull(const StoredArray& from, int64_t offset, int64_t bytes,
              const Drain& drain);
  // All of an array, between devices. Stops with the first error of `check`.
  Task<> Copy(const StoredArray& from, const StoredArray& to,
              const std::function<absl::Status()>& check);

  // Waits for every copy in flight, and returns the first error among them.
  Task<> Flush();

  // The time that the devices have spent on the copies that are over.
  double seconds() const { return seconds_; }

 private:
  struct Piece {
    kernels::HostSpan memory;
    std::optional<Completion> copy;  // Set from its start until it is settled.
    double seconds = 0;
  };

  void StartCopy(Piece& piece, Transfer::Direction direction,
                 const StoredArray& array, int64_t offset, int64_t bytes);
  Task<> Settle(Piece& piece);

  Runtime& runtime_;
  Executor& executor_;
  const int64_t piece_bytes_;
  std::array<Piece, kRingPieces> pieces_;
  int next_to_push_ = 0;
  double seconds_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RUNTIME_RING_H_
