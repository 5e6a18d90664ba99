// The options and results of each operation. Releases add fields at the end of
// these structs, so set and read them by name.

#ifndef SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_OPERATIONS_H_
#define SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_OPERATIONS_H_

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/time/time.h>

#include "solvent/array.h"
#include "solvent/operand.h"
#include "solvent/remote_array.h"

namespace solvent {

// Where an operation's result goes: back to the caller, or onto the device.
template <typename T>
concept ResultArray = std::same_as<T, Array> || std::same_as<T, RemoteArray>;

// Where a job ran, and where its time on the server went. For a batch that ran
// in pieces, which overlap, each time is the sum over them.
struct JobReport {
  std::string device;            // "cuda:0"; for pieces, "cuda:0,cuda:1".
  absl::Duration queue_time;     // Waiting for a device.
  absl::Duration transfer_time;  // Copying to and from it; not the network.
  absl::Duration compute_time;   // The job's share of the device's busy time.
  int64_t launch_jobs =
      1;               // The most jobs that shared a launch, itself included.
  int64_t pieces = 1;  // The jobs that the call was cut into.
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

template <ResultArray Out>
struct SolveResultOf {
  Out x;                             // `batch_shape` followed by [n] or [n, k].
  Shape batch_shape;                 // No axes for a single system.
  std::vector<SystemStatus> status;  // One a system, in row-major order.
  JobReport report;
};

using SolveResult = SolveResultOf<Array>;

// What a solve in a Chain makes.
struct SolveValues {
  Value x;
  Value status;  // A SystemStatus in each uint8, in the batch's shape.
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

template <ResultArray Out>
struct ReduceResultOf {
  Out value;  // In the input's dtype, or int64 for argmin and argmax.
  JobReport report;
};

using ReduceResult = ReduceResultOf<Array>;

}  // namespace solvent

#endif  // SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_OPERATIONS_H_
