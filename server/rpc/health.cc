#include "server/rpc/health.h"

#include <chrono>

#include "solvent/v1/service.grpc.pb.h"

namespace solvent::server {
namespace {

// A blocking handler is not told that its client has gone, so it looks.
constexpr std::chrono::milliseconds kWatcherCheck(200);

}  // namespace

void HealthService::StopServing() {
  const std::lock_guard lock(mutex_);
  serving_ = false;
  changed_.notify_all();
}

grpc::Status HealthService::Check(grpc::ServerContext*, const Request* request,
                                  Response* response) {
  const std::lock_guard lock(mutex_);
  response->set_status(StatusOf(*request));
  if (response->status() != Response::SERVICE_UNKNOWN) return grpc::Status::OK;
  return {grpc::StatusCode::NOT_FOUND, "no such service"};
}

grpc::Status HealthService::Watch(grpc::ServerContext* context,
                                  const Request* request,
                                  grpc::ServerWriter<Response>* writer) {
  Response last;
  while (!context->IsCancelled()) {
    std::unique_lock lock(mutex_);
    const auto is_news = [&] { return StatusOf(*request) != last.status(); };
    if (!changed_.wait_for(lock, kWatcherCheck, is_news)) continue;
    last.set_status(StatusOf(*request));
    lock.unlock();
    if (!writer->Write(last)) break;
  }
  return grpc::Status::CANCELLED;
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
