#include "server/rpc/health.h"

#include "server/rpc/transport/pollers.h"
#include "server/rpc/transport/unary_call.h"
#include "solvent/v1/service.grpc.pb.h"

namespace solvent::server {

// One Watch call. It lasts until its client, or the server, goes.
struct HealthService::Watcher {
  grpc::ServerContext context;
  Request request;
  grpc::ServerAsyncWriter<Response> writer{&context};
  Response last;
  bool writing = false;
  bool gone = false;
};

void HealthService::Listen(grpc::ServerCompletionQueue& queue) {
  ListenUnary(
      service_, queue, &Service::RequestCheck, [this](const auto& call) {
        {
          const std::lock_guard lock(mutex_);
          call->response.set_status(StatusOf(call->request));
        }
        call->Finish(call->response.status() == Response::SERVICE_UNKNOWN
                         ? absl::NotFoundError("no such service")
                         : absl::OkStatus());
      });
  ListenForWatcher(queue);
}

void HealthService::StopServing() {
  const std::lock_guard lock(mutex_);
  serving_ = false;
  for (const std::shared_ptr<Watcher>& watcher : watchers_) Update(watcher);
}

void HealthService::EndWatches() {
  const std::lock_guard lock(mutex_);
  ending_ = true;
  for (const std::shared_ptr<Watcher>& watcher : watchers_) Update(watcher);
}

void HealthService::ListenForWatcher(grpc::ServerCompletionQueue& queue) {
  const auto watcher = std::make_shared<Watcher>();
  Tag* on_gone = new Tag([this, watcher](bool) {
    const std::lock_guard lock(mutex_);
    watcher->gone = true;
    watchers_.erase(watcher);
  });
  Tag* on_arrival = new Tag([this, &queue, watcher, on_gone](bool arrived) {
    if (!arrived) {
      delete on_gone;  // gRPC delivers it only for a call that came.
      return;
    }
    ListenForWatcher(queue);
    const std::lock_guard lock(mutex_);
    if (!watcher->gone) watchers_.insert(watcher);
    Update(watcher);
  });
  watcher->context.AsyncNotifyWhenDone(on_gone);
  service_.RequestWatch(&watcher->context, &watcher->request, &watcher->writer,
                        &queue, &queue, on_arrival);
}

void HealthService::Update(const std::shared_ptr<Watcher>& watcher) {
  const Response::ServingStatus status = StatusOf(watcher->request);
  const bool has_news = status != watcher->last.status();
  if (watcher->gone || watcher->writing || !(has_news || ending_)) return;
  watcher->writing = true;
  if (!has_news) {
    watcher->writer.Finish(
        {grpc::StatusCode::UNAVAILABLE, "the server has stopped"},
        new Tag([watcher](bool) {}));
    return;
  }
  watcher->last.set_status(status);
  watcher->writer.Write(watcher->last, new Tag([this, watcher](bool written) {
                          const std::lock_guard lock(mutex_);
                          watcher->writing = false;
                          if (written) Update(watcher);
                        }));
}

HealthService::Response::ServingStatus HealthService::StatusOf(
    const Request& request) const {
  if (!request.service().empty() &&
      request.service() != v1::ComputeService::service_full_name()) {
    return Response::SERVICE_UNKNOWN;
  }
  return serving_ ? Response::SERVING : Response::NOT_SERVING;
}

}  // namespace solvent::server
