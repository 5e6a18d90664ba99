// Householder QR by a squad whose blocks each keep a slab of F's rows in shared
// memory. A column's squares and its products with all later columns are summed
// together, so the squad meets only once for each column.

#ifndef SOLVENT_KERNELS_LSTSQ_SLAB_CUH_
#define SOLVENT_KERNELS_LSTSQ_SLAB_CUH_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kernels/core/divisor.h"
#include "kernels/lstsq/form.h"
#include "kernels/lstsq/householder.h"
#include "kernels/lstsq/squad.cuh"

namespace solvent::kernels::lstsq {

// One block's part. F has no more columns than a block has threads.
template <typename W>
class Slab {
 public:
  // The elements of shared memory that it takes, in a squad of `blocks`.
  static int64_t SizeFor(const Form& form, int blocks) {
    return CeilDiv(form.rows, blocks) * (form.columns | 1) + 2 * form.columns +
           kThreads;
  }

  // `posts` is the scratch in which all squads' blocks pass on their sums.
  __device__ Slab(SquadTeam& team, const Factors<W>& f, W* shared, W* posts)
      : team_(team),
        f_(f),
        most_rows_(static_cast<int>(CeilDiv(f.rows, team.blocks()))),
        top_(team.block() * most_rows_),
        rows_(std::min(most_rows_, static_cast<int>(f.rows) - top_)),
        parts_(shared),
        weights_(parts_ + kThreads),
        heads_(weights_ + f.columns),
        entries_(heads_ + f.columns),
        posts_(posts + team.index() * 2 * (team.blocks() + 1) * f.columns) {}

  // As householder.h's.
  __device__ void Triangulate() {
    ForEachEntry([&](int i, int j) { at(i, j) = f_.column(j)[top_ + i]; });
    __syncthreads();
    for (int k = 0; k < f_.columns; ++k) Reflect(k);
    // Only now is each reflector divided by its head.
    ForEachEntry([&](int i, int j) {
      f_.column(j)[top_ + i] =
          top_ + i > j ? Divisor<W>(heads_[j]).Divide(at(i, j)) : at(i, j);
    });
    team_.Sync();
  }

 private:
  static constexpr int kThreads = SquadTeam::kThreads;
  static constexpr int kMaxParts = 32;  // Of a column's sum.

  // The pitch is odd, so that a column's entries lie in different banks.
  __device__ W& at(int i, int j) { return entries_[i * (f_.columns | 1) + j]; }

  template <typename Visit>
  __device__ void ForEachEntry(Visit visit) {
#pragma unroll 4
    for (int e = threadIdx.x; e < rows_ * f_.columns; e += kThreads) {
      visit(e % rows_, e / rows_);
    }
  }

  __device__ void Reflect(int k) {
    // A thread has column j, and one in every `parts` of its rows below k.
    const int width = f_.columns - k;
    const int parts = std::min(kThreads / width, +kMaxParts);
    const int part = threadIdx.x / width;
    const int j = k + threadIdx.x % width;
    const int own_k = k - top_;
    const int first = part < parts ? std::max(own_k + 1, 0) + part : rows_;
    const auto sum_parts = [&](int column, int count) {
      W sum{};
#pragma unroll 4
      for (int p = 0; p < count; ++p) {
        sum = sum + parts_[p * width + column - k];
      }
      return sum;
    };
    // A row for each block, and then row k of F. Columns take two such in turn.
    const int blocks = team_.blocks();
    const auto post = [&](int row, int column) -> W& {
      return posts_[(k % 2 * (blocks + 1) + row) * f_.columns + column];
    };
    const bool has_row_k = 0 <= own_k && own_k < rows_;

    W sum{};
#pragma unroll 4
    for (int i = first; i < rows_; i += parts) {
      sum = MulAdd(Conj(at(i, k)), at(i, j), sum);
    }
    parts_[threadIdx.x] = sum;
    __syncthreads();
    if (part == 0) {
      post(team_.block(), j) = sum_parts(j, parts);
      if (has_row_k) post(blocks, j) = at(own_k, j);
    }
    team_.Sync();

    const W alpha = post(blocks, k);
    const W in_row_k = post(blocks, j);
    sum = W{};
#pragma unroll 4
    for (int b = part < parts ? part : blocks; b < blocks; b += parts) {
      sum = sum + post(b, j);
    }
    parts_[threadIdx.x] = sum;
    __syncthreads();
    if (part == 0) {
      const int count = std::min(parts, blocks);
      const Reflector<W> reflector(
          alpha, RealPart(sum_parts(k, count)) + SquaredAbs(alpha));
      const Divisor<W> head(reflector.head);
      const W product = Conj(head.Divide(Conj(sum_parts(j, count))));
      const W change = -(Conj(reflector.tau) * (product + in_row_k));
      weights_[j] = head.Divide(change);
      if (j == k) heads_[k] = reflector.head;
      if (has_row_k) {
        at(own_k, j) = j == k ? Convert<W>(reflector.beta) : in_row_k + change;
        if (j == k) f_.tau[k] = reflector.tau;
      }
    }
    __syncthreads();

    if (j > k) {
      const W weight = weights_[j];
#pragma unroll 4
      for (int i = first; i < rows_; i += parts) {
        at(i, j) = MulAdd(at(i, k), weight, at(i, j));
      }
    }
    __syncthreads();
  }

  SquadTeam& team_;
  const Factors<W>& f_;
  const int most_rows_;
  const int top_;
  const int rows_;  // Not positive, if the blocks before have them all.
  W* const parts_;
  W* const weights_;
  W* const heads_;
  W* const entries_;
  W* const posts_;
};

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_SLAB_CUH_
