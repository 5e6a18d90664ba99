// Borrowed memory. Host and device spans are unrelated types, so one cannot be
// passed for the other.

#ifndef SOLVENT_KERNELS_CORE_SPAN_H_
#define SOLVENT_KERNELS_CORE_SPAN_H_

#include <cstddef>
#include <cstdint>

#include "kernels/core/portable.h"

namespace solvent::kernels {

// Every array and every piece of scratch starts at a multiple of this.
inline constexpr int64_t kAlignment = 256;

struct HostSpan {
  std::byte* data = nullptr;
  int64_t size = 0;
};

// Memory that one device's kernels can address.
struct DeviceSpan {
  template <typename T>
  T* as() const {
    return static_cast<T*>(data);
  }

  void* data = nullptr;
  int64_t size = 0;
};

// Cuts scratch into aligned arrays. Given no memory it only measures, so one
// piece of code both sizes a layout for the plan and applies it on the device.
class Carver {
 public:
  Carver() = default;
  explicit Carver(DeviceSpan scratch) : base_(scratch.as<std::byte>()) {}

  template <typename T>
  T* Take(int64_t count) {
    void* piece = base_ == nullptr ? nullptr : base_ + bytes_;
    bytes_ += RoundUp(count * sizeof(T), kAlignment);
    return static_cast<T*>(piece);
  }

  int64_t bytes() const { return bytes_; }

 private:
  std::byte* base_ = nullptr;
  int64_t bytes_ = 0;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CORE_SPAN_H_
