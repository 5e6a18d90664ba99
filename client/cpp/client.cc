#include "solvent/client.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "client/cpp/session.h"

namespace solvent {

absl::StatusOr<Client> Client::Connect(std::string_view address,
                                       const ClientOptions& options) {
  constexpr int kMostConnections = 256;
  const std::string target(address);
  if (target.empty()) {
    return absl::InvalidArgumentError(
        "the server's address is empty; expected HOST:PORT");
  }
  if (options.connections < 1 || options.connections > kMostConnections) {
    return absl::InvalidArgumentError(
        absl::StrCat("connections is ", options.connections, "; expected 1 to ",
                     kMostConnections));
  }
  Client client(std::make_unique<internal::Session>(target, options));
  absl::Status status =
      client.Describe({.timeout = options.connect_timeout}).status();
  if (status.ok()) return client;
  if (!ErrorReason(status).empty()) return status;  // It is there, and refuses.
  return absl::UnavailableError(absl::StrCat(
      "no Solvent server answers at ", target, " (", status.ToString(), ")"));
}

Client::Client(std::unique_ptr<internal::Session> session)
    : session_(std::move(session)) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

absl::StatusOr<ServerInfo> Client::Describe(const CallOptions& call) const {
  return session_->Describe(session_->Begin(call));
}

}  // namespace solvent
