#include "client/cpp/rpc/connections.h"

#include <algorithm>
#include <utility>

#include <absl/base/internal/sysinfo.h>

#include "client/cpp/tuning.h"

namespace solvent::internal {

std::shared_ptr<Link> Connection::link() {
  const std::lock_guard lock(mutex_);
  auto credentials = endpoint.credentials().Current();
  if (link_ != nullptr && link_->is_spent) link_ = nullptr;
  if (link_ == nullptr || link_->credentials != credentials) {
    auto channel =
        link_ != nullptr && link_->credentials->tls == credentials->tls
            ? link_->channel
            : endpoint.MakeChannel(credentials->tls);
    link_ = std::make_shared<Link>(std::move(credentials), std::move(channel));
  }
  return link_;
}

void Connection::Reset() {
  const std::lock_guard lock(mutex_);
  if (link_ != nullptr) link_->is_spent = true;
}

Connections::Connections(const Endpoint& endpoint, int count) {
  // Abseil looks this up, in a file that is seldom there, when threads first
  // contend for a mutex. If that is while they open connections, gRPC 1.51
  // takes the stray errno for connect's, and fails the call.
  absl::base_internal::NominalCPUFrequency();
  for (int i = 0; i < count; ++i) connections_.emplace_back(endpoint, i);
}

Connections::Use Connections::Take(bool keeps_company) {
  const std::lock_guard lock(mutex_);
  auto taken = std::ranges::min_element(connections_, {}, &Connection::rpcs);
  if (keeps_company) {
    const std::thread::id thread = std::this_thread::get_id();
    const auto own =
        std::ranges::find(connections_, thread, &Connection::company);
    if (own != connections_.end()) {
      if (own->rpcs < taken->rpcs + kMostCompanions) taken = own;
      own->company = {};
    }
    taken->company = thread;
  }
  ++taken->rpcs;
  ++rpcs_;
  return {&*taken, GiveBack{this}};
}

void Connections::GiveBack::operator()(Connection* connection) const {
  const std::lock_guard lock(owner->mutex_);
  --connection->rpcs;
  --owner->rpcs_;
}

int Connections::rpcs() const {
  const std::lock_guard lock(mutex_);
  return rpcs_;
}

void Connections::Reset() {
  for (Connection& connection : connections_) connection.Reset();
}

}  // namespace solvent::internal
