#ifndef SOLVENT_SERVER_DEVICE_CUDA_WARM_UP_H_
#define SOLVENT_SERVER_DEVICE_CUDA_WARM_UP_H_

#include <absl/status/status.h>

#include "server/device/cuda/cuda_stream.h"

namespace solvent::server {

// Makes the libraries load their code now, not during the first job.
absl::Status WarmUp(CudaStream& stream);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_DEVICE_CUDA_WARM_UP_H_
