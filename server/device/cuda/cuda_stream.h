#ifndef SOLVENT_SERVER_DEVICE_CUDA_CUDA_STREAM_H_
#define SOLVENT_SERVER_DEVICE_CUDA_CUDA_STREAM_H_

#include <memory>

#include <absl/status/statusor.h>

#include "kernels/cuda/context.h"
#include "server/device/cuda/handle.h"
#include "server/device/device.h"
#include "server/device/owner_thread.h"

namespace solvent::server {

// A CUDA stream with library handles of its own, since a handle's workspace
// cannot serve two streams at once.
class CudaStream final : public Stream {
 public:
  // In the calling thread's context. `pool` must outlive the stream. An urgent
  // stream's blocks start ahead of those that other streams have queued.
  static absl::StatusOr<std::unique_ptr<CudaStream>> Create(
      const cudaDeviceProp& gpu, cudaMemPool_t pool, bool urgent = false);
  ~CudaStream() override;

  absl::StatusOr<DeviceBuffer> Allocate(int64_t bytes) override;
  DeviceBuffer Adopt(DeviceBuffer buffer) override {
    return Own(buffer.release());
  }
  absl::StatusOr<kernels::DeviceSpan> Borrow(kernels::HostSpan staged) override;
  absl::Status CopyIn(kernels::HostSpan from, kernels::DeviceSpan to) override;
  absl::Status CopyOut(kernels::DeviceSpan from, kernels::HostSpan to) override;
  absl::Status Enqueue(const kernels::Operation& operation,
                       kernels::UnitRange range,
                       const kernels::Operands& operands) override;
  absl::StatusOr<bool> Idle() override;
  absl::Status WaitUntilIdle() override;

  // Every use of the stream passes through here, and so through the check that
  // this is its thread.
  kernels::CudaContext context() const;

 private:
  explicit CudaStream(cudaMemPool_t pool) : pool_(pool) {}

  DeviceBuffer Own(void* memory);
  // Only while the stream is idle.
  absl::Status TakeRefusal();

  OwnerThread owner_;
  cudaMemPool_t pool_;
  Handle<cudaStream_t, cudaStreamDestroy> stream_;
  Handle<cublasHandle_t, cublasDestroy> blas_;
  Handle<cusolverDnHandle_t, cusolverDnDestroy> solver_;
  Handle<void*, cudaFreeHost> refusal_;
  kernels::CudaContext context_;  // Borrows all of the above.
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_DEVICE_CUDA_CUDA_STREAM_H_
