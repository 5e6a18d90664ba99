// The options and results of each operation. Releases add fields at the end of
// these structs, so set and read them by name.

#ifndef SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_OPERATIONS_H_
#define SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_OPERATIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/time/time.h>

#include "solvent/array.h"

namespace solvent {

// Where a job ran, and where its time on the server went.
struct JobReport {
  std::string device;            // Such as "cuda:0".
  absl::Duration queue_time;     // Waiting for a device.
  absl::Duration transfer_time;  // Copying to and from it; not the network.
  absl::Duration compute_time;   // The job's share of the device's busy time.
};

// How to solve. The default is LU with partial pivoting.
struct SolveOptions {};

// How one system of a batch fared. It never affects the others.
enum class SystemStatus : uint8_t {
  kOk = 0,
  kNearSingular = 1,  // A warning: x is returned, but may be inaccurate.
  kSingular = 2,
  kNotPositiveDefinite = 3,
  kRankDeficient = 4,
  kNonFinite = 5,  // a, b or x holds a NaN or an infinity.
};

// The name that every client uses, such as "NEAR_SINGULAR".
std::string_view SystemStatusName(SystemStatus status);

// Whether a system with this status has a solution; if not, its x is NaN.
constexpr bool IsSolved(SystemStatus status) {
  return status == SystemStatus::kOk || status == SystemStatus::kNearSingular;
}

struct SolveResult {
  Array x;                           // `batch_shape` followed by [n] or [n, k].
  Shape batch_shape;                 // No axes for a single system.
  std::vector<SystemStatus> status;  // One a system, in row-major order.
  JobReport report;
};

enum class ReduceOp {
  kSum,
  kMean,
  kVar,
  kStd,
  kMin,
  kMax,
  kArgmin,
  kArgmax,
  kNorm,
};

enum class NormOrder { kOne, kTwo, kInfinity };

struct ReduceOptions {
  // The axis to reduce, at most one; a negative axis counts from the last.
  // None means every element.
  std::vector<int64_t> axes = {};
  // Whether each reduced axis stays in the result, with length 1.
  bool keepdims = false;
  // For var and std alone: the divisor is the count less this.
  double ddof = 0;
  // For norm alone. Unset means the Euclidean norm.
  std::optional<NormOrder> ord = std::nullopt;
};

struct ReduceResult {
  Array value;  // In the input's dtype, or int64 for argmin and argmax.
  JobReport report;
};

}  // namespace solvent

#endif  // SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_OPERATIONS_H_
