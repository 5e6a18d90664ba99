// NVIDIA GPUs as devices. A build without CUDA has these too, and they fail.

#ifndef SOLVENT_SERVER_DEVICE_CUDA_CUDA_DEVICE_H_
#define SOLVENT_SERVER_DEVICE_CUDA_CUDA_DEVICE_H_

#include <cstdint>
#include <optional>

#include <absl/status/statusor.h>

#include "server/device/device.h"

namespace solvent::server {

// The number of visible GPUs: positive, or an error that says why not.
absl::StatusOr<int> CountGpus();

struct CudaOptions {
  int ordinal = 0;
  int workers_on_gpu = 1;  // They divide its memory.
  // By default, its share of what is free, less headroom for the libraries.
  std::optional<int64_t> memory_bytes;
  // Exactly one device pins the staging pool, for all. It must open first and
  // close last.
  bool pins_staging = true;
};

// The spec has no name yet. Creates no context.
absl::StatusOr<DeviceSpec> CudaDeviceSpec(const CudaOptions& options);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_DEVICE_CUDA_CUDA_DEVICE_H_
