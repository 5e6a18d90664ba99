#ifndef SOLVENT_SERVER_METRICS_ENDPOINT_H_
#define SOLVENT_SERVER_METRICS_ENDPOINT_H_

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <absl/status/statusor.h>
#include <prometheus/collectable.h>

namespace httplib {
class Server;
}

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
  ~MetricsEndpoint();

  int port() const { return port_; }

 private:
  MetricsEndpoint();

  std::unique_ptr<httplib::Server> http_;
  std::thread listener_;
  int port_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_METRICS_ENDPOINT_H_
