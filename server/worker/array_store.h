#ifndef SOLVENT_SERVER_WORKER_ARRAY_STORE_H_
#define SOLVENT_SERVER_WORKER_ARRAY_STORE_H_

#include <unordered_map>
#include <utility>

#include <absl/status/statusor.h>

#include "kernels/core/errors.h"
#include "kernels/core/span.h"
#include "server/device/device.h"
#include "server/job/resident.h"

namespace solvent::server {

// The device memory that outlives a computation. For the worker's thread.
//
// Any stream may use an array, with no events between them: a job or a transfer
// is reported done only when its stream is idle, and only then does the next
// use of the array, or its freeing, reach the worker.
class ArrayStore {
 public:
  // Arrays are freed on `freeing`. On a job's stream, a free could wait behind
  // a long slice while the scheduler promised the memory again.
  explicit ArrayStore(Stream& freeing) : freeing_(freeing) {}

  // The array's memory, allocated on `stream` if this is its first use.
  absl::StatusOr<kernels::DeviceSpan> Find(const StoredArray& array,
                                           Stream& stream) {
    const int64_t bytes = array.spec.bytes();
    if (bytes == 0) return kernels::DeviceSpan();
    DeviceBuffer& buffer = buffers_[array.id];
    if (buffer == nullptr) {
      SOLVENT_ASSIGN_OR_RETURN(buffer, stream.Allocate(bytes));
    }
    return kernels::DeviceSpan{buffer.get(), bytes};
  }

  // Harmless for an array that was never used.
  void Free(ArrayId id) {
    if (auto stored = buffers_.extract(id)) {
      freeing_.Adopt(std::move(stored.mapped())).reset();
    }
  }

 private:
  Stream& freeing_;
  std::unordered_map<ArrayId, DeviceBuffer> buffers_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_WORKER_ARRAY_STORE_H_
