// Factors and substitution by cuBLAS or cuSOLVER, for matrices too large for
// our own kernels. Both work on a group whose size bounds their scratch, which
// with no memory in `carver` they only measure.

#ifndef SOLVENT_KERNELS_DENSE_LIBRARY_H_
#define SOLVENT_KERNELS_DENSE_LIBRARY_H_

#include <cstdint>

#include <absl/status/status.h>

#include "kernels/core/operation.h"
#include "kernels/core/span.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/systems.h"
#include "kernels/dense/tuning.h"

namespace solvent::kernels {

template <typename T>
struct LibraryFactorer {
  LibraryFactorer(int64_t order, int64_t group, Carver& carver)
      : measured(carver.Take<RowScale<T>>(group * order)),
        unsorted(carver.Take<PivotRow>(group * order)),
        swaps(carver.Take<int>(group * order)),
        findings(carver.Take<Findings>(group)),
        info(carver.Take<int>(group)),
        pointers(carver.Take<T*>(group)),
        workspace(carver.Take<T>(SolverWorkspaceElements(order))) {}

  // Factors that range of the row-major matrices `a`.
  absl::Status Enqueue(const CudaContext& context, Method method, const T* a,
                       UnitRange matrices, const FactorBatch<T>& factors) const;

  RowScale<T>* measured;
  PivotRow* unsorted;  // In the matrices' own order.
  int* swaps;          // The library's, counted from 1.
  Findings* findings;
  int* info;
  T** pointers;
  T* workspace;
};

template <typename T>
struct LibrarySubstituter {
  LibrarySubstituter(int64_t order, int64_t columns, int64_t group,
                     Carver& carver)
      : rhs(carver.Take<T>(group * order * columns)),
        shifts(carver.Take<int>(group * columns)),
        findings(carver.Take<Findings>(group)),
        lu_pointers(carver.Take<T*>(group)),
        rhs_pointers(carver.Take<T*>(group)),
        info(carver.Take<int>(1)) {}

  // Solves and concludes.
  absl::Status Enqueue(const CudaContext& context, const Systems<T>& systems,
                       const FactorBatch<T>& factors) const;

  T* rhs;       // Column-major.
  int* shifts;  // Of each right-hand side.
  Findings* findings;
  T** lu_pointers;
  T** rhs_pointers;
  int* info;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_LIBRARY_H_
