#include "server/runtime/ring.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace solvent::server {
namespace {

using kernels::HostSpan;
using Direction = Transfer::Direction;

}  // namespace

Ring::Ring(Runtime& runtime, HostSpan memory, Executor& executor)
    : runtime_(runtime),
      executor_(executor),
      piece_bytes_(memory.size / kRingPieces) {
  for (int i = 0; i < kRingPieces; ++i) {
    pieces_[i].memory = {memory.data + i * piece_bytes_, piece_bytes_};
  }
}

Ring::~Ring() {
  for (const Piece& piece : pieces_) {
    if (!piece.copy) continue;
    std::fputs("a ring was dropped with a copy in flight\n", stderr);
    std::abort();
  }
}

Task<> Ring::Push(const StoredArray& to, int64_t offset, int64_t bytes,
                  const Fill& fill) {
  for (int64_t done = 0; done < bytes; done += piece_bytes_) {
    Piece& piece = pieces_[next_to_push_];
    next_to_push_ = (next_to_push_ + 1) % kRingPieces;
    SOLVENT_CO_RETURN_IF_ERROR(co_await Settle(piece));
    const int64_t size = std::min(piece_bytes_, bytes - done);
    fill({piece.memory.data, size});
    StartCopy(piece, Direction::kToDevice, to, offset + done, size);
  }
  co_return absl::OkStatus();
}

Task<> Ring::Pull(const StoredArray& from, int64_t offset, int64_t bytes,
                  const Drain& drain) {
  SOLVENT_CO_RETURN_IF_ERROR(co_await Flush());
  const int64_t count = kernels::CeilDiv(bytes, piece_bytes_);
  const auto size_of = [&](int64_t index) {
    return std::min(piece_bytes_, bytes - index * piece_bytes_);
  };
  int64_t asked = 0;
  for (int64_t next = 0; next < count; ++next) {
    for (; asked < std::min(next + kRingPieces, count); ++asked) {
      StartCopy(pieces_[asked % kRingPieces], Direction::kFromDevice, from,
                offset + asked * piece_bytes_, size_of(asked));
    }
    Piece& piece = pieces_[next % kRingPieces];
    SOLVENT_CO_RETURN_IF_ERROR(co_await Settle(piece));
    const HostSpan filled{piece.memory.data, size_of(next)};
    SOLVENT_CO_RETURN_IF_ERROR(co_await drain(filled));
  }
  co_return absl::OkStatus();
}

Task<> Ring::Copy(const StoredArray& from, const StoredArray& to,
                  const std::function<absl::Status()>& check) {
  int64_t offset = 0;
  const Drain pass_on = [&](HostSpan filled) -> Task<> {
    SOLVENT_CO_RETURN_IF_ERROR(check());
    Piece outgoing{.memory = filled};
    StartCopy(outgoing, Direction::kToDevice, to, offset, filled.size);
    offset += filled.size;
    co_return co_await Settle(outgoing);
  };
  co_return co_await Pull(from, 0, from.spec.bytes(), pass_on);
}

Task<> Ring::Flush() {
  absl::Status status;
  for (Piece& piece : pieces_) status.Update(co_await Settle(piece));
  co_return status;
}

void Ring::StartCopy(Piece& piece, Direction direction,
                     const StoredArray& array, int64_t offset, int64_t bytes) {
  piece.copy.emplace(&executor_);
  runtime_.Move({.direction = direction,
                 .array = array,
                 .offset = offset,
                 .host = {piece.memory.data, bytes},
                 .done = [&piece](absl::Status status, double seconds) {
                   piece.seconds = seconds;
                   piece.copy->Set(std::move(status));
                 }});
}

Task<> Ring::Settle(Piece& piece) {
  absl::Status status;
  if (piece.copy) {
    status = co_await *piece.copy;
    piece.copy.reset();
    seconds_ += piece.seconds;
  }
  co_return status;
}

}  // namespace solvent::server
