// Solves on the host, a system at a time, on a scaled column-major copy.

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include <lapack.h>

#include "kernels/core/errors.h"
#include "kernels/core/scaling.h"
#include "kernels/core/status.h"
#include "kernels/solve/scratch.h"
#include "kernels/solve/solve.h"
#include "kernels/solve/systems.h"
#include "kernels/solve/tuning.h"

namespace solvent::kernels {
namespace {

// Does what LAPACK's gesv does. At small orders LAPACK's overhead is most of
// its time, and its multiplying by reciprocals spoils exact answers.
template <typename T>
void SolveSmall(int n, int columns, T* lu, int* pivots, T* rhs) {
  const auto eliminate = [&](T* column, int k) {
    std::swap(column[k], column[pivots[k] - 1]);
    const T* multipliers = lu + k * n;
    const T factor = column[k];
    for (int i = k + 1; i < n; ++i) column[i] -= multipliers[i] * factor;
  };
  for (int k = 0; k < n; ++k) {
    T* column = lu + k * n;
    T* pivot = std::max_element(column + k, column + n, [](T left, T right) {
      return std::fabs(left) < std::fabs(right);
    });
    pivots[k] = static_cast<int>(pivot - column) + 1;
    std::swap(column[k], *pivot);
    for (int i = k + 1; i < n; ++i) column[i] /= column[k];
    for (int j = k + 1; j < n; ++j) eliminate(lu + j * n, k);
    for (int j = 0; j < columns; ++j) eliminate(rhs + j * n, k);
  }
  for (int j = 0; j < columns; ++j) {
    T* x = rhs + j * n;
    for (int k = n - 1; k >= 0; --k) {
      const T solved = x[k] /= lu[k * n + k];
      for (int i = 0; i < k; ++i) x[i] -= lu[k * n + i] * solved;
    }
  }
}

template <typename T>
absl::Status SolveWithLapack(int n, int columns, T* lu, int* pivots, T* rhs) {
  int info = 0;
  if constexpr (std::is_same_v<T, float>) {
    LAPACK_sgetrf(&n, &n, lu, &n, pivots, &info);
    if (info == 0)
      LAPACK_sgetrs("N", &n, &columns, lu, &n, pivots, rhs, &n, &info);
  } else {
    LAPACK_dgetrf(&n, &n, lu, &n, pivots, &info);
    if (info == 0)
      LAPACK_dgetrs("N", &n, &columns, lu, &n, pivots, rhs, &n, &info);
  }
  // A positive info is a zero pivot, which the diagonal shows too.
  if (info >= 0) return absl::OkStatus();
  return Error(Reason::kDeviceFault, "LAPACK refused argument ", -info);
}

template <typename T>
class CpuSolver {
 public:
  CpuSolver(const SolvePlan& plan, Carver carver)
      : n_(plan.order), columns_(plan.columns), copy_(plan, 1, carver) {}

  // Leaves x undefined if the system failed.
  absl::StatusOr<Findings> Solve(const T* a, const T* b, T* x) {
    Findings findings = CopyMatrix(a);
    findings |= CopyColumns(b);
    if (Failed(findings)) return findings;

    if (n_ <= kMaxSmallOrder) {
      SolveSmall(n_, columns_, copy_.lu, copy_.pivots, copy_.rhs);
    } else {
      SOLVENT_RETURN_IF_ERROR(
          SolveWithLapack(n_, columns_, copy_.lu, copy_.pivots, copy_.rhs));
    }
    return InspectPivots() | CopySolution(x);
  }

 private:
  Findings CopyMatrix(const T* a) {
    Findings findings = 0;
    Lift<T> lift;
    for (int i = 0; i < n_; ++i) {
      RowScale<T> row;
      for (int j = 0; j < n_; ++j) row.Include(a[i * n_ + j]);
      row.Settle();
      lift.Include(row);
      findings |= InspectInput<T>(row.peak);
      copy_.rows[i] = row;
    }
    for (int i = 0; i < n_; ++i) {
      copy_.rows[i].shift += lift.shift();
      const T factor = copy_.rows[i].factor();
      for (int j = 0; j < n_; ++j)
        copy_.lu[j * n_ + i] = a[i * n_ + j] * factor;
    }
    return findings;
  }

  Findings CopyColumns(const T* b) {
    Findings findings = 0;
    for (int j = 0; j < columns_; ++j) {
      ColumnScale<T> column;
      for (int i = 0; i < n_; ++i) {
        findings |= InspectInput<T>(MagnitudeOf(b[i * columns_ + j]));
        column.Include(b[i * columns_ + j], copy_.rows[i]);
      }
      copy_.shifts[j] = column.shift();
      for (int i = 0; i < n_; ++i) {
        copy_.rhs[j * n_ + i] =
            Shifted(b[i * columns_ + j], copy_.shifts[j] + copy_.rows[i].shift);
      }
    }
    return findings;
  }

  Findings InspectPivots() {
    Findings findings = 0;
    for (int k = 0; k < n_; ++k) {
      const int partner = std::clamp(copy_.pivots[k] - 1, k, n_ - 1);
      std::swap(copy_.rows[k], copy_.rows[partner]);
      findings |= InspectPivot(copy_.lu[k * n_ + k], copy_.rows[k], n_);
    }
    return findings;
  }

  Findings CopySolution(T* x) const {
    Findings findings = 0;
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j < columns_; ++j) {
        const T value = Shifted(copy_.rhs[j * n_ + i], -copy_.shifts[j]);
        findings |= InspectResult(value);
        x[i * columns_ + j] = value;
      }
    }
    return findings;
  }

  const int n_;
  const int columns_;
  const ScaledCopies<T> copy_;
};

}  // namespace

absl::Status RunOnCpu(const SolvePlan& plan, UnitRange range,
                      const Operands& operands) {
  return WithFloatType(plan.dtype, [&]<typename T>(T) -> absl::Status {
    const Systems<T> systems(plan, range, operands);
    CpuSolver<T> solver(plan, Carver(operands.scratch));
    for (int64_t system = 0; system < systems.count(); ++system) {
      const auto [a, b] = systems.inputs(system);
      T* x = systems.x(system);
      SOLVENT_ASSIGN_OR_RETURN(const Findings findings, solver.Solve(a, b, x));
      if (Failed(findings)) {
        std::fill_n(x, systems.x_size(), std::numeric_limits<T>::quiet_NaN());
      }
      systems.status(system) = StatusByte(findings);
    }
    return absl::OkStatus();
  });
}

}  // namespace solvent::kernels
