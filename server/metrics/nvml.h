#ifndef SOLVENT_SERVER_METRICS_NVML_H_
#define SOLVENT_SERVER_METRICS_NVML_H_

#include <memory>
#include <optional>
#include <string>

#include <absl/status/statusor.h>

namespace solvent::server {

// What the driver says of a whole GPU. A card may lack any of it; one under MIG
// has no utilisation.
struct GpuReading {
  std::optional<double> utilization_ratio;
  std::optional<double> memory_used_bytes;
  std::optional<double> memory_total_bytes;
  std::optional<double> power_watts;
  std::optional<double> temperature_celsius;
};

// NVIDIA's management library, loaded at run time since it comes with the
// driver. Thread-safe.
class Nvml {
 public:
  static absl::StatusOr<std::unique_ptr<Nvml>> Load();
  ~Nvml();

  // By UUID, since NVML and CUDA number the GPUs differently.
  GpuReading Read(const std::string& uuid) const;

 private:
  explicit Nvml(void* library) : library_(library) {}

  // Whether the function exists and succeeds.
  template <typename... Args>
  bool Call(const char* name, Args... args) const;

  void* library_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_METRICS_NVML_H_
