#include "server/device/cuda/cuda_stream.h"

#include <memory>
#include <utility>

#include <absl/memory/memory.h>

#include "kernels/core/errors.h"
#include "kernels/cuda/check.h"

namespace solvent::server {

using kernels::Check;
using kernels::DeviceSpan;
using kernels::HostSpan;

absl::StatusOr<std::unique_ptr<CudaStream>> CudaStream::Create(
    const cudaDeviceProp& gpu, cudaMemPool_t pool, bool urgent) {
  auto self = absl::WrapUnique(new CudaStream(pool));

  int least = 0;
  int greatest = 0;
  SOLVENT_RETURN_IF_ERROR(
      Check(cudaDeviceGetStreamPriorityRange(&least, &greatest),
            "list stream priorities"));
  cudaStream_t stream = nullptr;
  SOLVENT_RETURN_IF_ERROR(
      Check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking,
                                         urgent ? greatest : least),
            "create a stream"));
  self->stream_.reset(stream);

  cublasHandle_t blas = nullptr;
  SOLVENT_RETURN_IF_ERROR(Check(cublasCreate(&blas), "start"));
  self->blas_.reset(blas);
  SOLVENT_RETURN_IF_ERROR(
      Check(cublasSetStream(blas, stream), "take a stream"));

  cusolverDnHandle_t solver = nullptr;
  SOLVENT_RETURN_IF_ERROR(Check(cusolverDnCreate(&solver), "start"));
  self->solver_.reset(solver);
  SOLVENT_RETURN_IF_ERROR(
      Check(cusolverDnSetStream(solver, stream), "take a stream"));

  // With unified addressing, kernels use the host's own pointer.
  kernels::Refusal* refusal = nullptr;
  SOLVENT_RETURN_IF_ERROR(
      Check(cudaHostAlloc(&refusal, sizeof(*refusal), cudaHostAllocMapped),
            "pin host memory"));
  self->refusal_.reset(std::construct_at(refusal));

  self->context_ = {
      .stream = stream,
      .blas = blas,
      .solver = solver,
      .multiprocessors = gpu.multiProcessorCount,
      .shared_bytes_per_block = static_cast<int>(gpu.sharedMemPerBlockOptin),
      .refusal = refusal};
  return self;
}

CudaStream::~CudaStream() {
  // The last frees must run before the pool goes.
  if (context_.stream != nullptr) LogIfError(WaitUntilIdle());
}

absl::StatusOr<DeviceBuffer> CudaStream::Allocate(int64_t bytes) {
  void* memory = nullptr;
  SOLVENT_RETURN_IF_ERROR(
      Check(cudaMallocFromPoolAsync(&memory, bytes, pool_, context().stream),
            "allocate device memory"));
  return Own(memory);
}

DeviceBuffer CudaStream::Own(void* memory) {
  return DeviceBuffer(memory, [this](void* owned) {
    LogIfError(
        Check(cudaFreeAsync(owned, context().stream), "free device memory"));
  });
}

absl::StatusOr<DeviceSpan> CudaStream::Borrow(HostSpan staged) {
  owner_.Check();
  DeviceSpan span{.size = staged.size};
  SOLVENT_RETURN_IF_ERROR(Check(
      cudaHostGetDevicePointer(&span.data, staged.data, 0), "map host memory"));
  return span;
}

absl::Status CudaStream::CopyIn(HostSpan from, DeviceSpan to) {
  return Check(cudaMemcpyAsync(to.data, from.data, from.size,
                               cudaMemcpyHostToDevice, context().stream),
               "copy to the device");
}

absl::Status CudaStream::CopyOut(DeviceSpan from, HostSpan to) {
  return Check(cudaMemcpyAsync(to.data, from.data, from.size,
                               cudaMemcpyDeviceToHost, context().stream),
               "copy from the device");
}

absl::Status CudaStream::Enqueue(const kernels::Operation& operation,
                                 kernels::UnitRange range,
                                 const kernels::Operands& operands) {
  return operation.Enqueue(context(), range, operands);
}

absl::StatusOr<bool> CudaStream::Idle() {
  const cudaError_t result = cudaStreamQuery(context().stream);
  if (result == cudaErrorNotReady) return false;
  SOLVENT_RETURN_IF_ERROR(Check(result, "run a job"));
  SOLVENT_RETURN_IF_ERROR(TakeRefusal());
  return true;
}

absl::Status CudaStream::WaitUntilIdle() {
  SOLVENT_RETURN_IF_ERROR(
      Check(cudaStreamSynchronize(context().stream), "finish its work"));
  return TakeRefusal();
}

absl::Status CudaStream::TakeRefusal() {
  return ToStatus(std::exchange(*context_.refusal, {}));
}

kernels::CudaContext CudaStream::context() const {
  owner_.Check();
  return context_;
}

}  // namespace solvent::server
