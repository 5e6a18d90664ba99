#include "server/metrics/endpoint.h"

#include <sys/socket.h>

#include <atomic>
#include <utility>

#include <absl/memory/memory.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <httplib.h>
#include <prometheus/text_serializer.h>

namespace solvent::server {
namespace {

constexpr int kThreads = 4;

// The default also sets SO_REUSEPORT, and two servers would share the port.
void ReuseAddressOnly(int socket) {
  const int on = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
}

std::string Render(const MetricsEndpoint::Sources& sources) {
  std::string text;
  for (const auto& source : sources) {
    text += prometheus::TextSerializer().Serialize(source->Collect());
  }
  return text;
}

}  // namespace

absl::StatusOr<std::unique_ptr<MetricsEndpoint>> MetricsEndpoint::Start(
    const std::string& host, int port, Sources sources) {
  auto self = absl::WrapUnique(new MetricsEndpoint);
  httplib::Server& http = *self->http_;
  http.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  http.set_socket_options(ReuseAddressOnly);
  // A connection that is kept open holds a thread, and delays shutdown.
  http.set_keep_alive_max_count(1);
  http.set_keep_alive_timeout(1);
  http.set_payload_max_length(0);
  http.Get("/metrics",
           [sources = std::move(sources)](const httplib::Request&,
                                          httplib::Response& response) {
             response.set_content(Render(sources),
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

  const auto ended = std::make_shared<std::atomic<bool>>(false);
  self->listener_ = std::thread([&http, ended] {
    http.listen_after_bind();
    *ended = true;
  });
  // Until it runs, it would not notice stop().
  while (!http.is_running() && !*ended) std::this_thread::yield();
  return self;
}

MetricsEndpoint::MetricsEndpoint()
    : http_(std::make_unique<httplib::Server>()) {}

MetricsEndpoint::~MetricsEndpoint() {
  http_->stop();
  if (listener_.joinable()) listener_.join();
}

}  // namespace solvent::server
