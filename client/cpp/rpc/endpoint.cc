#include "client/cpp/rpc/endpoint.h"

#include <algorithm>
#include <initializer_list>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "client/cpp/errors.h"
#include "client/cpp/tuning.h"

namespace solvent::internal {
namespace {

// gRPC tells of its own failures only in words. `phrases` are in lower case.
bool Mentions(absl::string_view text,
              std::initializer_list<absl::string_view> phrases) {
  const std::string lower = absl::AsciiStrToLower(text);
  return std::ranges::any_of(phrases, [&](absl::string_view phrase) {
    return absl::StrContains(lower, phrase);
  });
}

}  // namespace

// Words that are not known here mean a broken connection, the cautious choice.
bool IsUnreached(const absl::Status& status) {
  return Mentions(status.message(),
                  {"failed to connect to all addresses",
                   "dns resolution failed", "errors resolving"});
}

bool IsVacant(const absl::Status& status) {
  return absl::IsUnavailable(status) && IsUnreached(status) &&
         Mentions(status.message(),
                  {"connection refused", "no route to host", "no such file"});
}

bool IsBreak(const absl::Status& status) {
  return absl::IsUnavailable(status) && !IsRefusal(status) &&
         !IsUnreached(status);
}

std::shared_ptr<grpc::Channel> Endpoint::MakeChannel(
    const TlsTexts& tls) const {
  grpc::ChannelArguments arguments;
  const auto set_time = [&](const char* name, absl::Duration time) {
    arguments.SetInt(name, static_cast<int>(absl::ToInt64Milliseconds(time)));
  };
  // Channels would otherwise share one socket, and so its bandwidth and
  // backoff.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Nothing reads its counters, and every call would update them.
  arguments.SetInt(GRPC_ARG_ENABLE_CHANNELZ, 0);
  // By default a restarted server can go unnoticed for two minutes.
  set_time(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, kLongestReconnectPause);
  // These also end a write that is stuck in the socket of a frozen server,
  // which neither a deadline nor a cancellation does.
  set_time(GRPC_ARG_KEEPALIVE_TIME_MS, kPingPeriod);
  set_time(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeout);
  // By default the pings stop after two, while a long job sends nothing.
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // Despite its name, this is how long an attempt to connect may take.
  set_time(
      GRPC_ARG_MIN_RECONNECT_BACKOFF_MS,
      std::clamp(connect_timeout_, kShortestDialTimeout, kLongestDialTimeout));
  // gRPC would send even local calls to $http_proxy, and would match $no_proxy
  // against an IP address that the user never wrote.
  const bool is_resolved = address_ != given_;
  if (is_resolved || IsLocal(address_))
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // The certificate must list the name, not the IP address that it led to.
  if (const std::string& name = credentials_->server_name(); !name.empty()) {
    arguments.SetSslTargetNameOverride(name);
  } else if (is_resolved) {
    arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, given_);
    if (credentials_->uses_tls()) {
      arguments.SetSslTargetNameOverride(given_.substr(0, given_.rfind(':')));
    }
  }
  return grpc::CreateCustomChannel(
      address_,
      credentials_->uses_tls()
          ? grpc::SslCredentials({.pem_root_certs = tls.ca,
                                  .pem_private_key = tls.key,
                                  .pem_cert_chain = tls.cert})
          : grpc::InsecureChannelCredentials(),
      arguments);
}

absl::Status Endpoint::Explain(const absl::Status& error) const {
  const absl::string_view detail = error.message();
  if (absl::IsUnauthenticated(error)) {
    return Reworded(
        error, credentials_->has_token()
                   ? absl::StrCat(label_, " refused the token (", detail, ")")
                   : absl::StrCat(label_,
                                  " needs a token; set `token_file` or "
                                  "SOLVENT_CLIENT_TOKEN (",
                                  detail, ")"));
  }
  if (!absl::IsUnavailable(error) || IsRefusal(error)) return error;
  return Reworded(error,
                  absl::StrCat(IsUnreached(error)
                                   ? WhyUnreached(detail)
                                   : "the connection to " + label_ + " broke",
                               " (", detail, ")"));
}

std::string Endpoint::WhyUnreached(absl::string_view detail) const {
  const auto tls_failed = [&](absl::string_view advice) {
    return absl::StrCat("TLS with ", label_, " failed: ", advice);
  };
  if (Mentions(detail, {"peer name", "hostname verification"})) {
    return tls_failed(
        "its certificate is for another name; connect by a name that it lists, "
        "or "
        "set `tls_server_name` to one");
  }
  if (Mentions(detail, {"verify failed", "verify_failed"})) {
    return tls_failed(
        "its certificate has expired or is from an unknown authority; set "
        "`ca_file` to the certificate of the one that signed it");
  }
  if (Mentions(detail, {"wrong version", "wrong_version"})) {
    return tls_failed(
        "it serves plaintext; start it with --tls-cert, or unset `tls` and "
        "`ca_file`");
  }
  if (!Mentions(detail, {"closed", "reset", "broken pipe", "handshake",
                         "unwrap", "end of tcp stream"})) {
    return "no Solvent server answers at " + label_;
  }
  const char* cause =
      !credentials_->uses_tls()
          ? "it may serve TLS, which needs `ca_file` or `tls`"
      : credentials_->has_certificate()
          ? "it may not accept `cert_file`, or may serve plaintext"
          : "it may want `cert_file` and `key_file`, or may serve plaintext";
  return absl::StrCat(label_, " closed the connection at once: ", cause,
                      "; or it is at its --max-connections");
}

}  // namespace solvent::internal
