// Cyclic reduction, three levels at a time.
//
// A chunk is eight neighbouring rows. Condensing it eliminates the first seven,
// which leaves its last row coupled only to the last row of the chunk before.
// Those of eight chunks form their parent, and so on up a tree to a root with
// one unknown. Solutions then pass back down. This is Gaussian elimination in
// another order, and as stable as that is on a dominant matrix.

#ifndef SOLVENT_KERNELS_TRIDIAGONAL_CYCLIC_REDUCTION_H_
#define SOLVENT_KERNELS_TRIDIAGONAL_CYCLIC_REDUCTION_H_

#include <algorithm>
#include <cstdint>

#include "kernels/core/divisor.h"
#include "kernels/core/portable.h"
#include "kernels/core/status.h"
#include "kernels/tridiagonal/dominance.h"
#include "kernels/tridiagonal/systems.h"

// A chunk stays in a GPU's registers only if every loop over it is unrolled.
#ifdef __CUDA_ARCH__
#define SOLVENT_UNROLL_CHUNK _Pragma("unroll")
#else
#define SOLVENT_UNROLL_CHUNK
#endif

namespace solvent::kernels::tridiagonal {

inline constexpr int kChunkLevels = 3;
inline constexpr int kChunkRows = 1 << kChunkLevels;

// In float64 and complex128, its size is an odd multiple of 16 bytes, which
// keeps neighbours in different banks of shared memory.
template <typename T>
struct Chunk {
  // Its own rows are 1 to 8. Row 0 stands for the row before them: it has that
  // row's upper entry, and gathers what is to be added to its diag and rhs. The
  // upper entry of row 8 is likewise the next chunk's to keep. On the way down,
  // each rhs becomes that row's x.
  Row<T> rows[kChunkRows + 1];
  RealOf<T> last_noise;  // A pivot in row 8 must be greater than this.
  Traits traits;         // Of all the rows at or under it.
};

// The least trusted pivot, relative to the largest entry of its row. In this
// order of elimination even (-1, 2, -1) has a pivot near 1 / n.
template <typename T>
SOLVENT_PORTABLE RealOf<T> PivotTolerance(int64_t order) {
  const auto n = static_cast<RealOf<T>>(order);
  return std::min(n * kEpsilon<T>, 1 / (8 * n));
}

// `noise` holds the bound for each row's pivot.
template <typename T>
SOLVENT_PORTABLE void Condense(Chunk<T>& chunk,
                               const RealOf<T> (&noise)[kChunkRows + 1]) {
  SOLVENT_UNROLL_CHUNK
  for (int level = 0; level < kChunkLevels; ++level) {
    const int reach = 1 << level;
    SOLVENT_UNROLL_CHUNK
    for (int i = reach; i < kChunkRows; i += 2 * reach) {
      const Row<T>& row = chunk.rows[i];
      Row<T>& left = chunk.rows[i - reach];
      Row<T>& right = chunk.rows[i + reach];

      // Elimination keeps dominance, unless rounding swamps the matrix.
      const RealOf<T> size = Abs1(row.diag);
      const RealOf<T> rivals = std::min(Abs1(row.lower) + Abs1(row.upper),
                                        Abs1(left.upper) + Abs1(right.lower));
      if (!(size > noise[i] && rivals <= size * RealOf<T>{1.5})) {
        chunk.traits |= kUnsafe;
      }

      const Divisor<T> pivot(row.diag);
      const T to_left = -pivot.Divide(left.upper);
      left.diag = MulAdd(to_left, row.lower, left.diag);
      left.upper = to_left * row.upper;
      left.rhs = MulAdd(to_left, row.rhs, left.rhs);
      const T to_right = -pivot.Divide(right.lower);
      right.diag = MulAdd(to_right, row.upper, right.diag);
      right.lower = to_right * row.lower;
      right.rhs = MulAdd(to_right, row.rhs, right.rhs);
    }
  }
  chunk.last_noise = noise[kChunkRows];
}

// Condenses a chunk whose rows 1 to 8 are a system's own. Row 0 has its upper
// entry, zero diag and rhs, and in `lower` that of the row after the chunk.
template <typename T>
SOLVENT_PORTABLE void CondenseLeaf(Chunk<T>& leaf, RealOf<T> tolerance) {
  using R = RealOf<T>;
  Chunk<T> chunk;
  chunk.traits = 0;
  SOLVENT_UNROLL_CHUNK
  for (int i = 0; i <= kChunkRows; ++i) chunk.rows[i] = leaf.rows[i];

  R noise[kChunkRows + 1] = {};
  SOLVENT_UNROLL_CHUNK
  for (int i = 1; i <= kChunkRows; ++i) {
    const Row<T>& row = chunk.rows[i];
    const R lower = QuickAbs(row.lower);
    const R diag = QuickAbs(row.diag);
    const R upper = QuickAbs(row.upper);
    const R above = QuickAbs(chunk.rows[i - 1].upper);
    const R below = QuickAbs(chunk.rows[i < kChunkRows ? i + 1 : 0].lower);
    chunk.traits |= RangeTraits(row) | LineTraits(lower, diag, upper) |
                    LineTraits(above, diag, below) << kColumnShift;
    noise[i] = tolerance * std::max(diag, std::max(lower, upper));
  }
  Condense(chunk, noise);
  leaf = chunk;
}

// The condensed parent of `count` condensed chunks, or of the first eight.
template <typename T>
SOLVENT_PORTABLE Chunk<T> ParentOf(const Chunk<T>* children, int64_t count) {
  Chunk<T> chunk;
  chunk.rows[0] = {};
  chunk.traits = 0;
  RealOf<T> noise[kChunkRows + 1] = {};
  SOLVENT_UNROLL_CHUNK
  for (int i = 0; i < kChunkRows; ++i) {
    chunk.rows[i + 1] = {.diag = T{1}};
    if (i >= count) continue;
    const Chunk<T>& child = children[i];
    Row<T>& before = chunk.rows[i];
    before.diag = before.diag + child.rows[0].diag;
    before.upper = child.rows[0].upper;
    before.rhs = before.rhs + child.rows[0].rhs;
    const Row<T>& last = child.rows[kChunkRows];
    chunk.rows[i + 1] = {last.lower, last.diag, T{}, last.rhs};
    noise[i + 1] = child.last_noise;
    chunk.traits |= child.traits;
  }
  Condense(chunk, noise);
  return chunk;
}

// Tells a condensed chunk the x of its rows 0 and 8.
template <typename T>
SOLVENT_PORTABLE void SetEnds(Chunk<T>& chunk, T before, T last) {
  chunk.rows[0].rhs = before;
  chunk.rows[kChunkRows].rhs = last;
}

// Sets the ends of a whole system's root. Returns the system's traits.
template <typename T>
SOLVENT_PORTABLE Traits SolveRoot(Chunk<T>& root) {
  const Row<T> last = root.rows[kChunkRows];
  SetEnds(root, T{}, Divisor<T>(last.diag).Divide(last.rhs));
  return root.traits | (Abs1(last.diag) > root.last_noise ? 0 : kUnsafe);
}

// The x of every row of a chunk whose ends are set.
template <typename T>
SOLVENT_PORTABLE void Expand(const Chunk<T>& chunk, T (&x)[kChunkRows + 1]) {
  x[0] = chunk.rows[0].rhs;
  x[kChunkRows] = chunk.rows[kChunkRows].rhs;
  SOLVENT_UNROLL_CHUNK
  for (int level = kChunkLevels - 1; level >= 0; --level) {
    const int reach = 1 << level;
    SOLVENT_UNROLL_CHUNK
    for (int i = reach; i < kChunkRows; i += 2 * reach) {
      const Row<T> row = chunk.rows[i];
      x[i] = Divisor<T>(row.diag).Divide(MulAdd(
          -row.lower, x[i - reach], MulAdd(-row.upper, x[i + reach], row.rhs)));
    }
  }
}

// Leaves each row's x in its rhs, and returns whether all are finite.
template <typename T>
SOLVENT_PORTABLE bool ExpandLeaf(Chunk<T>& leaf) {
  T x[kChunkRows + 1];
  Expand(leaf, x);
  Magnitude peak = 0;
  SOLVENT_UNROLL_CHUNK
  for (int i = 1; i <= kChunkRows; ++i) {
    leaf.rows[i].rhs = x[i];
    peak = std::max(peak, MagnitudeOf(x[i]));
  }
  return IsFinite<T>(peak);
}

// The chunks of a tree of `leaves` at that height above them.
template <typename Index>
SOLVENT_PORTABLE Index WidthAt(Index leaves, int height) {
  return ((leaves - 1) >> (kChunkLevels * height)) + 1;
}

SOLVENT_PORTABLE int64_t ChunksInTree(int64_t leaves) {
  int64_t chunks = leaves;
  for (int height = 1; WidthAt(leaves, height - 1) > 1; ++height) {
    chunks += WidthAt(leaves, height);
  }
  return chunks;
}

// Trees of one shape, on which a team works together. The leaves of them all
// come first, then all their parents, and so on. Both passes begin and end with
// a Sync.
template <typename T, typename Index>
class Forest {
 public:
  SOLVENT_PORTABLE Forest(Chunk<T>* chunks, Index trees, Index leaves)
      : level_(chunks), trees_(trees), leaves_(leaves) {}

  // From condensed leaves. Returns the roots.
  template <typename Team>
  SOLVENT_PORTABLE Chunk<T>* Ascend(Team& team) {
    for (team.Sync(); width() > 1; team.Sync()) {
      const Chunk<T>* children = level_;
      const Index below = width();
      level_ += trees_ * below;
      ++height_;
      for (Index i = team.rank(); i < trees_ * width(); i += team.size()) {
        const Index first = i % width() * kChunkRows;
        level_[i] =
            ParentOf(children + i / width() * below + first, below - first);
      }
    }
    return level_;
  }

  // After Ascend: from the ends of the roots to the ends of the leaves.
  template <typename Team>
  SOLVENT_PORTABLE void Descend(Team& team) {
    for (team.Sync(); height_ > 0; team.Sync()) {
      const Chunk<T>* parents = level_;
      const Index above = width();
      --height_;
      level_ -= trees_ * width();
      for (Index i = team.rank(); i < trees_ * above; i += team.size()) {
        T x[kChunkRows + 1];
        Expand(parents[i], x);
        const Index first = i % above * kChunkRows;
        Chunk<T>* children = level_ + i / above * width() + first;
        SOLVENT_UNROLL_CHUNK
        for (int j = 0; j < kChunkRows; ++j) {
          if (first + j < width()) SetEnds(children[j], x[j], x[j + 1]);
        }
      }
    }
  }

 private:
  SOLVENT_PORTABLE Index width() const { return WidthAt(leaves_, height_); }

  Chunk<T>* level_;
  Index trees_;
  Index leaves_;
  int height_ = 0;
};

}  // namespace solvent::kernels::tridiagonal

#endif  // SOLVENT_KERNELS_TRIDIAGONAL_CYCLIC_REDUCTION_H_
