// Hands a library ordered, scaled, column-major copies of right-hand sides, and
// checks what it leaves.

#include <cstdint>

#include "kernels/core/errors.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/teams.cuh"
#include "kernels/dense/conclude.cuh"
#include "kernels/dense/library.h"
#include "kernels/dense/substitute.h"
#include "kernels/dense/vendor.h"

namespace solvent::kernels {
namespace {

template <typename T>
struct Group {
  SOLVENT_PORTABLE Factors<T> factors(int64_t system) const {
    return batch[systems.matrix(system)];
  }
  SOLVENT_PORTABLE T* rhs(int64_t system) const {
    return scratch.rhs + system * systems.x_size();
  }

  Systems<T> systems;
  FactorBatch<T> batch;
  LibrarySubstituter<T> scratch;
};

// A block a right-hand side.
template <typename T>
__global__ void CopyColumns(const __grid_constant__ Group<T> group) {
  BlockTeam team;
  const Piece column(blockIdx.x, group.systems.columns());
  const System<T> system = group.systems[column.system];
  const Factors<T> factors = group.factors(column.system);
  T* rhs = group.rhs(column.system);

  Findings findings = 0;
  const int shift =
      LoadColumn(team, factors, {system.b + column.index, system.columns},
                 {rhs + column.index * system.order}, findings);
  Report(&group.scratch.findings[column.system], findings);
  if (team.rank() != 0) return;
  group.scratch.shifts[column.flat] = shift;
  if (column.index != 0) return;
  group.scratch.lu_pointers[column.system] = factors.lu;
  group.scratch.rhs_pointers[column.system] = rhs;
}

// A thread an element of x.
template <typename T>
__global__ void CopySolutions(const __grid_constant__ Group<T> group) {
  const Piece element(GlobalThread(), group.systems.x_size());
  if (element.system >= group.systems.count()) return;
  const System<T> system = group.systems[element.system];
  const int row = element.index / system.columns;
  const int column = element.index % system.columns;

  const T value = system.x[element.index] =
      Unscaled(group.factors(element.system), row,
               group.rhs(element.system)[column * system.order + row],
               group.scratch.shifts[element.system * system.columns + column]);
  Report(&group.scratch.findings[element.system], InspectResult(value));
}

// A block a right-hand side, with no library.
template <typename T>
__global__ void __launch_bounds__(kDefaultBlock)
    SubstituteInPlace(const __grid_constant__ Group<T> group) {
  BlockTeam team;
  const Piece column(blockIdx.x, group.systems.columns());
  Substitute(team, group.factors(column.system),
             Strided<T>{group.rhs(column.system) +
                        column.index * group.systems.order()});
}

// The first system after `system` that has another matrix.
template <typename T>
int64_t EndOfRun(const Systems<T>& systems, int64_t system) {
  const int64_t matrix = systems.matrix(system);
  while (system < systems.count() && systems.matrix(system) == matrix) ++system;
  return system;
}

// The rows are in order already, so the libraries get no pivots.
template <typename T>
absl::Status SubstituteAll(const CudaContext& context, const Group<T>& group) {
  const Systems<T>& systems = group.systems;
  const int n = systems.order();
  if (PreferBatched(sizeof(RealOf<T>), n,
                    systems.count() / EndOfRun(systems, 0))) {
    if constexpr (!kHasSoundBatchedLu<T>) {
      return Launch(context, SubstituteInPlace<T>,
                    Grid{systems.count() * systems.columns()}, group);
    }
    int bad_argument = 0;  // The returned status reports it too.
    return Check(Vendor<T>::kSolveBatch(
                     context.blas, CUBLAS_OP_N, n, systems.columns(),
                     Native(group.scratch.lu_pointers), n, nullptr,
                     Native(group.scratch.rhs_pointers), n, &bad_argument,
                     static_cast<int>(systems.count())),
                 "solve a batch");
  }
  // Neighbours with one matrix are one call.
  for (int64_t begin = 0, end = 0; begin < systems.count(); begin = end) {
    end = EndOfRun(systems, begin);
    const auto columns = static_cast<int>((end - begin) * systems.columns());
    SOLVENT_RETURN_IF_ERROR(Check(
        Vendor<T>::kSolve(context.solver, CUBLAS_OP_N, n, columns,
                          Native(group.factors(begin).lu), n, nullptr,
                          Native(group.rhs(begin)), n, group.scratch.info),
        "solve a system"));
  }
  return absl::OkStatus();
}

}  // namespace

template <typename T>
absl::Status LibrarySubstituter<T>::Enqueue(
    const CudaContext& context, const Systems<T>& systems,
    const FactorBatch<T>& factors) const {
  const Group<T> group{systems, factors, *this};
  SOLVENT_RETURN_IF_ERROR(ClearFindings(context, findings, systems.count()));
  if (systems.columns() > 0) {
    SOLVENT_RETURN_IF_ERROR(Launch(context, CopyColumns<T>,
                                   Grid{systems.count() * systems.columns(),
                                        BlockThreads(systems.order() / 4)},
                                   group));
    SOLVENT_RETURN_IF_ERROR(SubstituteAll(context, group));
    SOLVENT_RETURN_IF_ERROR(Launch(context, CopySolutions<T>,
                                   systems.count() * systems.x_size(), group));
  }
  return ConcludeAll(context, systems, factors, findings);
}

template struct LibrarySubstituter<float>;
template struct LibrarySubstituter<double>;
template struct LibrarySubstituter<Complex<float>>;
template struct LibrarySubstituter<Complex<double>>;

}  // namespace solvent::kernels
