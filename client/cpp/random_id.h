// Ids that nobody can guess.

#ifndef SOLVENT_CLIENT_CPP_RANDOM_ID_H_
#define SOLVENT_CLIENT_CPP_RANDOM_ID_H_

#include <random>
#include <string>

#include <absl/strings/str_cat.h>

namespace solvent::internal {

// 128 bits from the system's source of randomness, in hexadecimal.
inline std::string RandomId() {
  thread_local std::random_device source;
  const auto word = [] { return absl::Hex(source(), absl::kZeroPad8); };
  return absl::StrCat(word(), word(), word(), word());
}

}  // namespace solvent::internal

#endif  // SOLVENT_CLIENT_CPP_RANDOM_ID_H_
