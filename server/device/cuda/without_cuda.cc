// Stands in for cuda_device.cc where there is no CUDA toolkit to build with.

#include "server/device/cuda/cuda_device.h"

namespace solvent::server {

absl::StatusOr<int> CountGpus() {
  return absl::FailedPreconditionError(
      "this build of solventd has no CUDA code");
}

absl::StatusOr<DeviceSpec> CudaDeviceSpec(const CudaOptions&) {
  return CountGpus().status();
}

}  // namespace solvent::server
