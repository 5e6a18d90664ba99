#ifndef SOLVENT_SERVER_RUNTIME_HOST_POOL_H_
#define SOLVENT_SERVER_RUNTIME_HOST_POOL_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include <absl/status/statusor.h>

#include "kernels/core/span.h"

namespace solvent::server {

// The staging memory of all jobs: one mapping, so that a GPU can pin it once at
// start, and cut up by best fit. Not thread-safe.
class HostPool {
 public:
  static absl::StatusOr<std::unique_ptr<HostPool>> Create(int64_t bytes);
  HostPool(const HostPool&) = delete;
  HostPool& operator=(const HostPool&) = delete;
  ~HostPool();

  // `bytes` is a positive multiple of kAlignment. Nothing if no gap holds it.
  std::optional<kernels::HostSpan> Take(int64_t bytes);
  void Return(kernels::HostSpan span);

  kernels::HostSpan whole() const { return whole_; }

 private:
  using Gaps = std::map<std::byte*, int64_t>;

  explicit HostPool(kernels::HostSpan whole);
  void AddGap(std::byte* start, int64_t size);
  void RemoveGap(Gaps::iterator gap);

  kernels::HostSpan whole_;
  // The same gaps twice. No two of them touch.
  Gaps by_address_;
  std::set<std::pair<int64_t, std::byte*>> by_size_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_RUNTIME_HOST_POOL_H_
