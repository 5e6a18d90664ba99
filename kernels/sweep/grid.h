// The numbering of a sweep's points, and their division into runs.

#ifndef SOLVENT_KERNELS_SWEEP_GRID_H_
#define SOLVENT_KERNELS_SWEEP_GRID_H_

#include <algorithm>
#include <cstdint>
#include <limits>

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include "kernels/core/portable.h"
#include "kernels/sweep/limits.h"

namespace solvent::kernels::sweep {

// For a place that no point fills. It sorts after every number.
inline constexpr int64_t kNoPoint = std::numeric_limits<int64_t>::max();

// Divides numbers below kMaxSweepPoints, by a multiplication.
class Stride {
 public:
  Stride() = default;
  explicit Stride(int64_t points)
      : points_(points), inverse_(1 / static_cast<double>(points)) {}

  SOLVENT_PORTABLE int64_t points() const { return points_; }

  // Returns the quotient, and leaves the remainder in `number`.
  SOLVENT_PORTABLE int64_t Take(int64_t& number) const {
    // The half keeps the product further from an integer than it is rounded.
    static_assert(kMaxSweepPoints <= int64_t{1} << 50);
    const auto quotient =
        static_cast<int64_t>((static_cast<double>(number) + 0.5) * inverse_);
    number -= quotient * points_;
    return quotient;
  }

 private:
  int64_t points_ = 1;
  double inverse_ = 1;
};

// Taking each stride in turn from a point's number gives each parameter's place
// in its values.
struct PointGrid {
  // Fails if so many `problems` have too many points. `lengths` must be within
  // kMaxSweepParameters.
  static absl::StatusOr<PointGrid> Create(absl::Span<const int64_t> lengths,
                                          int64_t problems);

  SOLVENT_PORTABLE bool HasOneFastParameter() const {
    return parameters == slow_parameters + 1;
  }

  int64_t points = 1;
  int parameters = 0;
  // So many parameters, from the first, are the same throughout a row. A GPU
  // adds their terms once for the row.
  int slow_parameters = 0;
  int64_t row_length = 1;
  Stride strides[kMaxSweepParameters];
};

// The points from `begin` to `end`, cut into runs. With no points there is one
// empty run, so that every problem has a unit.
struct Runs {
  SOLVENT_PORTABLE int64_t points() const { return end - begin; }
  // The number of a run's first point, or `end` after the last run.
  SOLVENT_PORTABLE int64_t Start(int64_t run) const {
    return std::min(begin + run * length, end);
  }

  int64_t begin = 0;
  int64_t end = 0;
  int64_t length = 1;
  int64_t count = 1;
};

}  // namespace solvent::kernels::sweep

#endif  // SOLVENT_KERNELS_SWEEP_GRID_H_
