#ifndef SOLVENT_SERVER_ARRAYS_RANDOM_ID_H_
#define SOLVENT_SERVER_ARRAYS_RANDOM_ID_H_

#include <sys/random.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include <absl/strings/escaping.h>

namespace solvent::server {

// Up to 256 bytes from the kernel's secure generator, in hexadecimal.
inline std::string RandomId(int bytes) {
  std::string random(bytes, '\0');
  // A read this short is never partial, so this fails only where the call is
  // forbidden. The replica's id is drawn at start, so that shows at once.
  if (getentropy(random.data(), random.size()) != 0) {
    std::perror("getentropy");
    std::abort();
  }
  return absl::BytesToHexString(random);
}

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_ARRAYS_RANDOM_ID_H_
