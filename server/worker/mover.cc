#include "server/worker/mover.h"

#include "kernels/core/errors.h"

namespace solvent::server {

bool Mover::Advance() {
  if (idle()) return false;
  const bool starts = in_flight_.empty();
  if (starts) {
    started_ = Clock::now();
    for (Transfer& transfer : waiting_) {
      absl::Status status = Enqueue(transfer);
      in_flight_.push_back({std::move(transfer), std::move(status)});
    }
    waiting_.clear();
  }

  const absl::StatusOr<bool> over = stream_.Idle();
  if (over.ok() && !*over) return starts;
  absl::Status stream_status = over.status();
  // A copy may still be running, on memory that is about to be reused.
  if (!over.ok()) stream_status.Update(stream_.WaitUntilIdle());

  const double seconds_each = SecondsBetween(started_, Clock::now()) /
                              static_cast<double>(in_flight_.size());
  for (Started& started : in_flight_) {
    started.status.Update(stream_status);
    started.transfer.done(std::move(started.status), seconds_each);
  }
  in_flight_.clear();
  return true;
}

absl::Status Mover::Enqueue(const Transfer& transfer) {
  SOLVENT_ASSIGN_OR_RETURN(const kernels::DeviceSpan whole,
                           store_.Find(transfer.array, stream_));
  const kernels::DeviceSpan part{whole.as<std::byte>() + transfer.offset,
                                 transfer.host.size};
  return transfer.direction == Transfer::Direction::kToDevice
             ? stream_.CopyIn(transfer.host, part)
             : stream_.CopyOut(part, transfer.host);
}

}  // namespace solvent::server
