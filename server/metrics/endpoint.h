#ifndef SOLVENT_SERVER_METRICS_ENDPOINT_H_
#define SOLVENT_SERVER_METRICS_ENDPOINT_H_

#include <chrono>
#include <future>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <absl/status/statusor.h>
#include <prometheus/collectable.h>

namespace solvent::server {

// Serves /metrics over HTTP, on threads of its own, until it is destroyed.
//
// prometheus-cpp's own Exposer cannot start here: its threads have fixed stacks
// of 100 KB, less than the thread-local storage of cuBLAS and OpenBLAS.
class MetricsEndpoint {
 public:
  using Sources = std::vector<std::shared_ptr<prometheus::Collectable>>;

  // Port 0 picks a free one.
  static absl::StatusOr<std::unique_ptr<MetricsEndpoint>> Start(
      const std::string& host, int port, Sources sources);

  // The sources are not used once this returns.
  ~MetricsEndpoint();

  int port() const { return port_; }

 private:
  struct Shared;

  MetricsEndpoint();
  bool ListenerEnds(std::chrono::milliseconds within) const;

  std::shared_ptr<Shared> shared_;
  std::thread listener_;
  std::future<void> listener_ended_;
  int port_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_METRICS_ENDPOINT_H_
