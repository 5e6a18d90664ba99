// Which host cores a worker runs on. Lists are in increasing order.

#ifndef SOLVENT_SERVER_DEVICE_CORES_H_
#define SOLVENT_SERVER_DEVICE_CORES_H_

#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

namespace solvent::server {

// The cores that the calling thread may run on.
std::vector<int> AllowedCores();

absl::Status PinThisThread(const std::vector<int>& cores);

// The cores of `allowed` that a Linux list such as "0-3,8" names, or all of
// them if it names none.
std::vector<int> PreferCores(const std::vector<int>& allowed,
                             absl::string_view list);

// Part `index` of `parts`: disjoint while there are enough cores, never empty.
std::vector<int> ShareOfCores(const std::vector<int>& allowed, int index,
                              int parts);

// "0-3,8".
std::string CoreListText(const std::vector<int>& cores);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_DEVICE_CORES_H_
