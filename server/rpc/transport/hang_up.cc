#include "server/rpc/transport/hang_up.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <filesystem>
#include <optional>

#include <absl/strings/numbers.h>

namespace solvent::server {
namespace {

// Nothing unless it is a connected TCP socket.
std::optional<int> LocalPort(int descriptor) {
  sockaddr_storage address{};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof(address);
  if (getpeername(descriptor, generic, &size) != 0 ||
      getsockname(descriptor, generic, &size) != 0) {
    return std::nullopt;
  }
  switch (address.ss_family) {
    case AF_INET:
      return ntohs(reinterpret_cast<const sockaddr_in&>(address).sin_port);
    case AF_INET6:
      return ntohs(reinterpret_cast<const sockaddr_in6&>(address).sin6_port);
    default:
      return std::nullopt;
  }
}

}  // namespace

// gRPC does not hand out its sockets, so they are found among the open files.
void HangUp(int port) {
  std::error_code error;
  for (std::filesystem::directory_iterator file("/proc/self/fd", error), end;
       !error && file != end; file.increment(error)) {
    int descriptor = -1;
    if (absl::SimpleAtoi(file->path().filename().string(), &descriptor) &&
        LocalPort(descriptor) == port) {
      shutdown(descriptor, SHUT_RDWR);  // It may have closed by itself.
    }
  }
}

}  // namespace solvent::server
