#ifndef SOLVENT_BENCH_GPU_H_
#define SOLVENT_BENCH_GPU_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "kernels/core/operation.h"
#include "server/device/cuda/cuda_stream.h"
#include "server/device/device.h"
#include "server/runtime/host_pool.h"

namespace solvent::bench {

// How often each piece of work is run.
struct Repetitions {
  int warm_ups = 3;
  int timed = 21;
};

// The first GPU, opened as a worker opens it. For one thread.
class Gpu {
 public:
  using Work = std::function<absl::Status()>;

  // By default there is room to download the inputs and results of the largest
  // case.
  static absl::StatusOr<std::unique_ptr<Gpu>> Open(
      int64_t host_bytes = int64_t{4} << 30);

  void set_repetitions(Repetitions repetitions) { repetitions_ = repetitions; }

  const std::string& model() const { return device_->info().model; }
  kernels::CudaContext context() { return stream().context(); }

  // Memory from these four lasts until FreeAll.
  absl::StatusOr<kernels::DeviceSpan> Allocate(int64_t bytes);
  absl::StatusOr<kernels::DeviceSpan> Random(const kernels::ArraySpec& spec);
  template <typename T>
  absl::StatusOr<kernels::DeviceSpan> Upload(const std::vector<T>& values) {
    return UploadBytes(values.data(), values.size() * sizeof(T));
  }
  template <typename T>
  absl::StatusOr<const T*> Download(kernels::DeviceSpan span) {
    const absl::StatusOr<std::byte*> bytes = DownloadBytes(span);
    if (!bytes.ok()) return bytes.status();
    return reinterpret_cast<const T*>(*bytes);
  }
  void FreeAll();

  // The median time on the device of what `work` enqueues, after a warm-up.
  // `prepare` runs before each repetition, and is not timed.
  absl::StatusOr<double> Time(const Work& work, const Work& prepare = nullptr);

  struct Timed {
    double seconds;
    std::vector<kernels::DeviceSpan> outputs;
  };
  // Times an operation through the call that a worker makes.
  absl::StatusOr<Timed> Time(const kernels::Operation& operation,
                             const std::vector<kernels::DeviceSpan>& inputs,
                             const Work& prepare = nullptr);

 private:
  Gpu() = default;

  server::CudaStream& stream() {
    return static_cast<server::CudaStream&>(device_->stream(0));
  }
  absl::StatusOr<kernels::DeviceSpan> UploadBytes(const void* data,
                                                  int64_t bytes);
  absl::StatusOr<std::byte*> DownloadBytes(kernels::DeviceSpan span);

  Repetitions repetitions_;
  std::unique_ptr<server::HostPool> host_;
  std::unique_ptr<server::Device> device_;
  std::vector<server::DeviceBuffer> buffers_;
  std::vector<kernels::HostSpan> downloads_;
};

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_GPU_H_
