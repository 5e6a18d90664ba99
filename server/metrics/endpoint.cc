#include "server/metrics/endpoint.h"

#include <sys/socket.h>

#include <chrono>
#include <mutex>
#include <utility>

#include <absl/memory/memory.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <httplib.h>
#include <prometheus/text_serializer.h>

namespace solvent::server {
namespace {

constexpr int kThreads = 4;
constexpr std::chrono::seconds kStopPatience(2);

// The default also sets SO_REUSEPORT, and two servers would share the port.
void ReuseAddressOnly(int socket) {
  const int on = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
}

}  // namespace

// Owned by the listener too, which a slow client can keep alive past the rest.
struct MetricsEndpoint::Shared {
  std::string Render() {
    const std::lock_guard lock(mutex);
    std::string text;
    for (const auto& source : sources) {
      text += prometheus::TextSerializer().Serialize(source->Collect());
    }
    return text;
  }

  httplib::Server http;
  std::mutex mutex;
  Sources sources;
};

absl::StatusOr<std::unique_ptr<MetricsEndpoint>> MetricsEndpoint::Start(
    const std::string& host, int port, Sources sources) {
  auto self = absl::WrapUnique(new MetricsEndpoint);
  Shared& shared = *self->shared_;
  shared.sources = std::move(sources);
  httplib::Server& http = shared.http;
  http.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  http.set_socket_options(ReuseAddressOnly);
  // A connection that is kept open holds a thread, and delays shutdown.
  http.set_keep_alive_max_count(1);
  http.set_keep_alive_timeout(1);
  http.set_payload_max_length(0);
  http.Get("/metrics",
           [&shared](const httplib::Request&, httplib::Response& response) {
             response.set_content(shared.Render(),
                                  "text/plain; version=0.0.4; charset=utf-8");
           });

  const std::string bare_host(
      absl::StripSuffix(absl::StripPrefix(host, "["), "]"));
  self->port_ = port == 0 ? http.bind_to_any_port(bare_host)
                : http.bind_to_port(bare_host, port) ? port
                                                     : -1;
  if (self->port_ < 0) {
    return absl::UnavailableError(
        absl::StrCat("cannot serve metrics on ", host, ":", port,
                     " (--metrics-listen): the port is in use, or the address "
                     "is not this host's"));
  }

  std::packaged_task<void()> listen(
      [owner = self->shared_] { owner->http.listen_after_bind(); });
  self->listener_ended_ = listen.get_future();
  self->listener_ = std::thread(std::move(listen));
  // Until it runs, it would not notice stop().
  while (!http.is_running() &&
         !self->ListenerEnds(std::chrono::milliseconds(1))) {
  }
  return self;
}

MetricsEndpoint::MetricsEndpoint() : shared_(std::make_shared<Shared>()) {}

MetricsEndpoint::~MetricsEndpoint() {
  if (!listener_.joinable()) return;
  shared_->http.stop();
  if (ListenerEnds(kStopPatience)) {
    listener_.join();
  } else {
    listener_.detach();
  }
  const std::lock_guard lock(shared_->mutex);
  shared_->sources.clear();
}

bool MetricsEndpoint::ListenerEnds(std::chrono::milliseconds within) const {
  return listener_ended_.wait_for(within) == std::future_status::ready;
}

}  // namespace solvent::server
