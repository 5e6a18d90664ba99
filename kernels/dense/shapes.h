// The shapes of a batch of square systems.

#ifndef SOLVENT_KERNELS_DENSE_SHAPES_H_
#define SOLVENT_KERNELS_DENSE_SHAPES_H_

#include <cstdint>
#include <vector>

#include <absl/status/statusor.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/broadcast.h"
#include "kernels/core/operation.h"

namespace solvent::kernels {

struct SystemShapes {
  std::vector<ArraySpec> outputs;  // x and status.
  int64_t units = 0;               // Systems.
  Dtype dtype = Dtype::kFloat64;
  int order = 0;    // n.
  int columns = 0;  // Right-hand sides of each system.
  Broadcast batch;  // From a system to its a (first) and its b (second).
  int64_t matrices = 0;
  bool shares_b = false;  // Whether a b serves several systems.
};

// An error naming `field` unless it is [..., n, n], of a dtype to solve in.
absl::Status CheckMatrices(const char* field, const ArraySpec& a);

// `a_field` is what errors call `a`.
absl::StatusOr<SystemShapes> MatchSystems(const char* a_field,
                                          const ArraySpec& a,
                                          const ArraySpec& b);

// Rough times, for one matrix and for `columns` right-hand sides.
double SecondsToFactor(DeviceKind kind, Dtype dtype, double order);
double SecondsToSubstitute(DeviceKind kind, Dtype dtype, double order,
                           double columns);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SHAPES_H_
