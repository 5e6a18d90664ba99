// Makes the systems of consecutive points, in registers.

#ifndef SOLVENT_KERNELS_SWEEP_GENERATOR_CUH_
#define SOLVENT_KERNELS_SWEEP_GENERATOR_CUH_

#include <cstdint>

#include "kernels/sweep/visit.h"

namespace solvent::kernels::sweep {

// A part of a record, in a form that lets the compiler load 16 bytes at once.
template <typename T>
__device__ __forceinline__ const T* Part(const T* record, int start) {
  return static_cast<const T*>(__builtin_assume_aligned(record + start, 16));
}

// Keeps the sum of the slow parameters' terms from one point to the next.
template <typename T, typename Solver>
class RowGenerator {
 public:
  using Entries = T[Solver::kEntries];

  __device__ RowGenerator(const Visit<T>& visit, const T* record)
      : visit_(visit), record_(record) {}

  // Goes to point `number`, and returns how many points are left in its row.
  __device__ int64_t Seek(int64_t number) {
#pragma unroll
    for (int e = 0; e < Solver::kEntries; ++e) base_[e] = Entry(0, e);
    cost_ = 0;
#pragma unroll 1
    for (int k = 0; k < visit_.grid.slow_parameters; ++k) {
      AddTerm(k, number, base_, cost_);
    }
    offset_ = number;
    return visit_.grid.row_length - offset_;
  }

  __device__ void Step() { ++offset_; }

  // Sets this lane's part of the point's system, and returns the point's cost.
  __device__ T Make(Entries& system) const {
    // Usually one parameter is left, and it needs no division.
    const PointGrid& grid = visit_.grid;
    const int next = grid.slow_parameters;
    int64_t rest = offset_;
    const int64_t place =
        next + 1 >= grid.parameters ? rest : grid.strides[next].Take(rest);
    const T t = grid.parameters > 0 ? visit_.lists.values[next][place] : 0;
    T cost = visit_.lists.AddCost(cost_, next, place);
#pragma unroll
    for (int e = 0; e < Solver::kEntries; ++e) {
      system[e] = fma(t, Entry(next + 1, e), base_[e]);
    }
#pragma unroll 1
    for (int k = next + 1; k < grid.parameters; ++k) {
      AddTerm(k, rest, system, cost);
    }
    return cost;
  }

  // With one fast parameter, the point's system is the base and its value times
  // the last term.
  __device__ const Entries& base() const { return base_; }
  __device__ T LastValue() const {
    return visit_.lists.values[visit_.grid.slow_parameters][offset_];
  }
  __device__ T PointCost() const {
    return visit_.lists.AddCost(cost_, visit_.grid.slow_parameters, offset_);
  }

 private:
  __device__ T Entry(int term, int e) const {
    const T* entries = Part(record_, Solver::layout().TermStart(term));
    return entries[e * Solver::kLanes + threadIdx.x % Solver::kLanes];
  }

  // Takes parameter k's place from `number`.
  __device__ void AddTerm(int k, int64_t& number, Entries& sum, T& cost) const {
    const int64_t place = visit_.grid.strides[k].Take(number);
    const T t = visit_.lists.values[k][place];
    cost = visit_.lists.AddCost(cost, k, place);
#pragma unroll
    for (int e = 0; e < Solver::kEntries; ++e) {
      sum[e] = fma(t, Entry(k + 1, e), sum[e]);
    }
  }

  const Visit<T>& visit_;
  const T* const record_;
  Entries base_;
  T cost_;
  int64_t offset_ = 0;  // Within the row.
};

}  // namespace solvent::kernels::sweep

#endif  // SOLVENT_KERNELS_SWEEP_GENERATOR_CUH_
