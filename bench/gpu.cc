#include "bench/gpu.h"

#include <algorithm>

#include <absl/memory/memory.h>

#include "bench/case.h"
#include "bench/device_tools.h"
#include "kernels/core/errors.h"
#include "kernels/cuda/check.h"
#include "server/device/cuda/cuda_device.h"
#include "server/device/cuda/handle.h"

namespace solvent::bench {
namespace {

using kernels::Check;
using kernels::DeviceSpan;
using Event = server::Handle<cudaEvent_t, cudaEventDestroy>;

absl::StatusOr<Event> RecordEvent(cudaStream_t stream) {
  cudaEvent_t raw = nullptr;
  SOLVENT_RETURN_IF_ERROR(Check(cudaEventCreate(&raw), "create an event"));
  Event event(raw);
  SOLVENT_RETURN_IF_ERROR(
      Check(cudaEventRecord(raw, stream), "record an event"));
  return event;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Gpu>> Gpu::Open(int64_t host_bytes) {
  auto gpu = absl::WrapUnique(new Gpu);
  SOLVENT_ASSIGN_OR_RETURN(const server::DeviceSpec spec,
                           server::CudaDeviceSpec({}));
  SOLVENT_ASSIGN_OR_RETURN(gpu->host_, server::HostPool::Create(host_bytes));
  SOLVENT_ASSIGN_OR_RETURN(gpu->device_, spec.open(gpu->host_->whole()));
  return gpu;
}

absl::StatusOr<DeviceSpan> Gpu::Allocate(int64_t bytes) {
  if (bytes == 0) return DeviceSpan{};
  SOLVENT_ASSIGN_OR_RETURN(buffers_.emplace_back(), stream().Allocate(bytes));
  const DeviceSpan span{buffers_.back().get(), bytes};
  // All ones are NaN, so no check passes on a result that was never written.
  SOLVENT_RETURN_IF_ERROR(
      Check(cudaMemsetAsync(span.data, 0xff, bytes, context().stream),
            "poison memory"));
  return span;
}

absl::StatusOr<DeviceSpan> Gpu::Random(const kernels::ArraySpec& spec) {
  SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan span, Allocate(spec.bytes()));
  SOLVENT_RETURN_IF_ERROR(WithInexactType(spec.dtype(), [&]<typename T>(T) {
    using Real = kernels::RealOf<T>;
    return FillRandom(context(), span.as<Real>(), spec.bytes() / sizeof(Real),
                      buffers_.size());
  }));
  return span;
}

absl::StatusOr<DeviceSpan> Gpu::UploadBytes(const void* data, int64_t bytes) {
  SOLVENT_ASSIGN_OR_RETURN(const DeviceSpan span, Allocate(bytes));
  SOLVENT_RETURN_IF_ERROR(
      Check(cudaMemcpyAsync(span.data, data, bytes, cudaMemcpyHostToDevice,
                            context().stream),
            "upload"));
  SOLVENT_RETURN_IF_ERROR(stream().WaitUntilIdle());
  return span;
}

absl::StatusOr<std::byte*> Gpu::DownloadBytes(DeviceSpan span) {
  const auto host =
      host_->Take(kernels::RoundUp(span.size, kernels::kAlignment));
  if (!host)
    return absl::ResourceExhaustedError("the case is too large to check");
  downloads_.push_back(*host);
  SOLVENT_RETURN_IF_ERROR(stream().CopyOut(span, *host));
  SOLVENT_RETURN_IF_ERROR(stream().WaitUntilIdle());
  return host->data;
}

void Gpu::FreeAll() {
  buffers_.clear();
  for (const kernels::HostSpan span : downloads_) host_->Return(span);
  downloads_.clear();
}

absl::StatusOr<double> Gpu::Time(const Work& work, const Work& prepare) {
  // Nothing waits between repetitions, so launch latency stays out of them.
  std::vector<Event> events;
  for (int i = 0; i < repetitions_.warm_ups + repetitions_.timed; ++i) {
    if (prepare) SOLVENT_RETURN_IF_ERROR(prepare());
    SOLVENT_ASSIGN_OR_RETURN(events.emplace_back(),
                             RecordEvent(context().stream));
    SOLVENT_RETURN_IF_ERROR(work());
    SOLVENT_ASSIGN_OR_RETURN(events.emplace_back(),
                             RecordEvent(context().stream));
  }
  SOLVENT_RETURN_IF_ERROR(stream().WaitUntilIdle());

  std::vector<double> seconds;
  for (size_t i = size_t{2} * repetitions_.warm_ups; i < events.size();
       i += 2) {
    float milliseconds = 0;
    SOLVENT_RETURN_IF_ERROR(
        Check(cudaEventElapsedTime(&milliseconds, events[i].get(),
                                   events[i + 1].get()),
              "read an event"));
    seconds.push_back(milliseconds / 1e3);
  }
  return Median(seconds);
}

absl::StatusOr<Gpu::Timed> Gpu::Time(const kernels::Operation& operation,
                                     const std::vector<DeviceSpan>& inputs,
                                     const Work& prepare) {
  Timed timed{};
  for (const kernels::ArraySpec& output : operation.outputs()) {
    SOLVENT_ASSIGN_OR_RETURN(timed.outputs.emplace_back(),
                             Allocate(output.bytes()));
  }
  SOLVENT_ASSIGN_OR_RETURN(
      const DeviceSpan scratch,
      Allocate(operation.CostOn(kernels::DeviceKind::kCuda).scratch_bytes));
  const auto work = [&] {
    return stream().Enqueue(operation, {0, operation.units()},
                            {inputs, timed.outputs, scratch});
  };
  SOLVENT_ASSIGN_OR_RETURN(timed.seconds, Time(work, prepare));
  return timed;
}

}  // namespace solvent::bench
