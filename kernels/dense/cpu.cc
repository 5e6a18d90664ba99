#include "kernels/dense/cpu.h"

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <utility>

#include <lapack.h>

#include "kernels/core/errors.h"
#include "kernels/core/team.h"
#include "kernels/dense/eliminate.h"
#include "kernels/dense/substitute.h"
#include "kernels/dense/tuning.h"

namespace solvent::kernels {
namespace {

// A positive `info` is left to the caller.
absl::Status CheckInfo(int info) {
  if (info >= 0) return absl::OkStatus();
  return Error(Reason::kDeviceFault, "LAPACK refused argument ", -info);
}

// LAPACK's routines are macros, and its complex types are C's.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define SOLVENT_LAPACK_OVERLOADS(T, Native, prefix)                           \
  int Getrf(int n, T a[], int* swaps) {                                       \
    int info = 0;                                                             \
    LAPACK_##prefix##getrf(&n, &n, reinterpret_cast<Native*>(a), &n, swaps,   \
                           &info);                                            \
    return info;                                                              \
  }                                                                           \
  int Potrf(int n, T a[]) {                                                   \
    int info = 0;                                                             \
    LAPACK_##prefix##potrf("L", &n, reinterpret_cast<Native*>(a), &n, &info); \
    return info;                                                              \
  }                                                                           \
  int Getrs(int n, int columns, T a[], int* swaps, T b[]) {                   \
    int info = 0;                                                             \
    LAPACK_##prefix##getrs("N", &n, &columns, reinterpret_cast<Native*>(a),   \
                           &n, swaps, reinterpret_cast<Native*>(b), &n,       \
                           &info);                                            \
    return info;                                                              \
  }
SOLVENT_LAPACK_OVERLOADS(float, float, s)
SOLVENT_LAPACK_OVERLOADS(double, double, d)
SOLVENT_LAPACK_OVERLOADS(Complex<float>, lapack_complex_float, c)
SOLVENT_LAPACK_OVERLOADS(Complex<double>, lapack_complex_double, z)
// NOLINTEND(bugprone-macro-parentheses)
#undef SOLVENT_LAPACK_OVERLOADS

}  // namespace

// At small orders LAPACK's overhead is most of its time, and its multiplying by
// reciprocals spoils exact answers.
template <typename T>
absl::StatusOr<Findings> CpuSolver<T>::Factor(Method method, const T* a,
                                              const Factors<T>& factors) {
  SoloTeam solo;
  if (factors.order <= kMaxSmallOrder)
    return kernels::Factor(solo, method, a, factors);
  const Findings findings = Load(solo, method, a, factors);
  if (Failed(findings)) return findings;
  return FactorWithLapack(method, factors);
}

template <typename T>
absl::StatusOr<Findings> CpuSolver<T>::FactorWithLapack(
    Method method, const Factors<T>& factors) {
  const int n = factors.order;
  if (method == Method::kCholesky) {
    const int info = Potrf(n, factors.lu);
    SOLVENT_RETURN_IF_ERROR(CheckInfo(info));
    if (info > 0) return kNonPositivePivot;
    for (int j = 0; j < n; ++j) {
      for (int i = j + 1; i < n; ++i) SplitCholesky(factors, i, j);
      factors(j, j) = T{RealPart(factors(j, j)) * RealPart(factors(j, j))};
    }
  } else {
    // A positive info is a zero pivot, which the diagonal shows too.
    SOLVENT_RETURN_IF_ERROR(CheckInfo(Getrf(n, factors.lu, swaps_)));
    for (int k = 0; k < n; ++k) {
      std::swap(factors.rows[k],
                factors.rows[std::clamp(swaps_[k] - 1, k, n - 1)]);
    }
  }
  SoloTeam solo;
  return InspectPivots(solo, method, factors);
}

template <typename T>
absl::Status CpuSolver<T>::SubstituteAll(const Factors<T>& factors,
                                         int columns) {
  const int n = factors.order;
  if (n > kMaxSmallOrder) {
    std::iota(swaps_, swaps_ + n, 1);  // LoadColumn has ordered the rows.
    return CheckInfo(Getrs(n, columns, factors.lu, swaps_, rhs_));
  }
  SoloTeam solo;
  for (int j = 0; j < columns; ++j)
    Substitute(solo, factors, Strided<T>{rhs_ + j * n});
  return absl::OkStatus();
}

template <typename T>
absl::Status CpuSolver<T>::Solve(const Factors<T>& factors, Findings findings,
                                 absl::Span<const System<T>> systems) {
  SoloTeam solo;
  const int n = factors.order;
  const int columns = n == 0 ? 0 : systems.front().columns;
  int next = 0;
  for (const System<T>& system : systems) {
    Findings own = findings;
    for (int j = 0; j < columns; ++j, ++next) {
      shifts_[next] = LoadColumn(solo, factors, {system.b + j, columns},
                                 {rhs_ + next * n}, own);
    }
    *system.status = StatusByte(own);
  }
  if (!Failed(findings)) SOLVENT_RETURN_IF_ERROR(SubstituteAll(factors, next));

  next = 0;
  for (const System<T>& system : systems) {
    Findings own = FindingsOf(*system.status);
    for (int j = 0; j < columns; ++j, ++next) {
      own |= StoreColumn(solo, factors, {rhs_ + next * n}, shifts_[next],
                         {system.x + j, columns});
    }
    Conclude(solo, system, own);
  }
  return absl::OkStatus();
}

template <typename T>
absl::Status CpuSolver<T>::FactorAndSolve(Method method,
                                          const System<T>& system,
                                          const Factors<T>& room) {
  const Factors<T> factors{room.lu, room.rows, system.order, system.order};
  SOLVENT_ASSIGN_OR_RETURN(const Findings findings,
                           Factor(method, system.a, factors));
  return Solve(factors, findings, {&system, 1});
}

template class CpuSolver<float>;
template class CpuSolver<double>;
template class CpuSolver<Complex<float>>;
template class CpuSolver<Complex<double>>;

}  // namespace solvent::kernels
