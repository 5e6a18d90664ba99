#include "server/metrics/nvml.h"

#include <dlfcn.h>

#include <cstdint>

#include <absl/memory/memory.h>

namespace solvent::server {
namespace {

// NVML's stable C layouts. Not every toolkit has its header.
struct Utilization {
  unsigned gpu_percent;
  unsigned memory_percent;
};
struct Memory {
  uint64_t total;
  uint64_t free;
  uint64_t used;
};
constexpr int kDieSensor = 0;

}  // namespace

template <typename... Args>
bool Nvml::Call(const char* name, Args... args) const {
  const auto function =
      reinterpret_cast<int (*)(Args...)>(dlsym(library_, name));
  return function != nullptr && function(args...) == 0;
}

absl::StatusOr<std::unique_ptr<Nvml>> Nvml::Load() {
  void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return absl::NotFoundError(dlerror());
  auto nvml = absl::WrapUnique(new Nvml(library));
  if (nvml->Call("nvmlInit_v2")) return nvml;
  return absl::UnavailableError("NVML failed to start");
}

Nvml::~Nvml() {
  Call("nvmlShutdown");
  dlclose(library_);
}

GpuReading Nvml::Read(const std::string& uuid) const {
  GpuReading reading;
  void* gpu = nullptr;
  if (!Call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &gpu)) return reading;

  if (Utilization use{}; Call("nvmlDeviceGetUtilizationRates", gpu, &use)) {
    reading.utilization_ratio = use.gpu_percent / 100.0;
  }
  if (Memory memory{}; Call("nvmlDeviceGetMemoryInfo", gpu, &memory)) {
    reading.memory_used_bytes = static_cast<double>(memory.used);
    reading.memory_total_bytes = static_cast<double>(memory.total);
  }
  if (unsigned milliwatts = 0;
      Call("nvmlDeviceGetPowerUsage", gpu, &milliwatts)) {
    reading.power_watts = milliwatts / 1000.0;
  }
  if (unsigned celsius = 0;
      Call("nvmlDeviceGetTemperature", gpu, kDieSensor, &celsius)) {
    reading.temperature_celsius = celsius;
  }
  return reading;
}

}  // namespace solvent::server
