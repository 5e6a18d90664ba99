#ifndef SOLVENT_SERVER_DEVICE_CUDA_HANDLE_H_
#define SOLVENT_SERVER_DEVICE_CUDA_HANDLE_H_

#include <memory>
#include <type_traits>

#include <absl/status/status.h>
#include <spdlog/spdlog.h>

#include "kernels/cuda/check.h"

namespace solvent::server {

// For destructors, which have nobody to return an error to.
inline void LogIfError(const absl::Status& status) {
  if (!status.ok()) spdlog::error("{}", std::string(status.message()));
}

template <auto kDestroy>
struct Destroyer {
  template <typename Pointer>
  void operator()(Pointer handle) const {
    LogIfError(kernels::Check(kDestroy(handle), "release a resource"));
  }
};

// Owns a stream, a pool or a library handle. Its context must outlive it.
template <typename Pointer, auto kDestroy>
using Handle =
    std::unique_ptr<std::remove_pointer_t<Pointer>, Destroyer<kDestroy>>;

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_DEVICE_CUDA_HANDLE_H_
