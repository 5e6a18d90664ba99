// Cyclic reduction by teams, each on a tile of rows in its own fast memory.
//
// A tile holds several pieces. A system that fits in a tile is one piece, and
// is read once. A longer one is cut into many and read twice: once to condense
// each piece to a chunk and, when the tree over those is solved, once to expand
// it.

#ifndef SOLVENT_KERNELS_TRIDIAGONAL_TILES_H_
#define SOLVENT_KERNELS_TRIDIAGONAL_TILES_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/core/portable.h"
#include "kernels/tridiagonal/cyclic_reduction.h"
#include "kernels/tridiagonal/systems.h"

namespace solvent::kernels::tridiagonal {

// A tile then takes less than the 64 KiB of shared memory that every GPU has.
template <typename T>
inline constexpr int kTileLeaves = sizeof(T) <= 8 ? 128 : 64;

// As a System, but with rows that count from the piece's first, in 32 bits.
template <typename T>
struct alignas(16) Piece {
  SOLVENT_PORTABLE T LowerOf(int i) const {
    return begin < i && i < end ? lower[i - 1] : T{};
  }
  SOLVENT_PORTABLE T UpperOf(int i) const {
    return begin <= i && i < end - 1 ? upper[i] : T{};
  }
  SOLVENT_PORTABLE Row<T> RowAt(int i) const {
    return {LowerOf(i), i < end ? diag[i] : T{1}, UpperOf(i),
            i < end ? b[i] : T{}};
  }

  const T* lower;
  const T* diag;
  const T* upper;
  const T* b;
  // The system's rows, as far as the piece can see.
  int begin;
  int end;
  T* x;
  uint8_t* declined;
  Chunk<T>* outer_leaf;  // Its place in a long system's outer tree.
};

// How systems of one order are cut.
template <typename T>
struct Tiling {
  explicit Tiling(int64_t order)
      // A piece of a long system must be a full tree, for its root to end in
      // its last row.
      : leaves(order <= kTileLeaves<T> * kChunkRows ? CeilDiv(order, kChunkRows)
                                                    : kChunkRows * kChunkRows),
        pieces_per_tile(kTileLeaves<T> / leaves),
        pieces_per_system(CeilDiv(order, leaves * kChunkRows)),
        outer_chunks(is_long() ? ChunksInTree(pieces_per_system) : 0),
        tile_chunks(pieces_per_tile * ChunksInTree(leaves)),
        leaves_inverse((1 << 16) / leaves + 1),
        tolerance(PivotTolerance<T>(order)) {}

  SOLVENT_PORTABLE bool is_long() const { return pieces_per_system > 1; }
  int64_t Tiles(int64_t systems) const {
    return CeilDiv(systems * pieces_per_system, pieces_per_tile);
  }
  int64_t tile_bytes() const {
    return tile_chunks * sizeof(Chunk<T>) + pieces_per_tile * sizeof(Piece<T>);
  }

  int leaves;  // Of each piece.
  int pieces_per_tile;
  int64_t pieces_per_system;
  int64_t outer_chunks;  // Of each system.
  int tile_chunks;
  int leaves_inverse;  // In 16 binary places: enough to divide within a tile.
  RealOf<T> tolerance;
};

// What the passes share. Each array has a part for each system.
template <typename T>
struct Attempt {
  Tiling<T> tiling;
  Chunk<T>* outer_trees;
  uint8_t* declined;  // Set to 1 if x must be found by pivoting, or else to 0.
};

enum class Pass { kWhole, kCondense, kExpand };

template <typename T>
class Tile {
 public:
  // `memory` has the tiling's tile_bytes.
  SOLVENT_PORTABLE Tile(const Attempt<T>& attempt, int64_t systems,
                        int64_t index, std::byte* memory)
      : attempt_(attempt),
        tiling_(attempt.tiling),
        chunks_(reinterpret_cast<Chunk<T>*>(memory)),
        pieces_(reinterpret_cast<Piece<T>*>(chunks_ + tiling_.tile_chunks)),
        first_piece_(index * tiling_.pieces_per_tile),
        count_(std::min<int64_t>(
            tiling_.pieces_per_tile,
            systems * tiling_.pieces_per_system - first_piece_)) {}

  template <typename Team>
  SOLVENT_PORTABLE void Run(Team& team, const Systems<T>& systems, Pass pass) {
    for (int i = team.rank(); i < count_; i += team.size()) {
      pieces_[i] = Locate(systems, first_piece_ + i);
    }
    team.Sync();
    for (int leaf = team.rank(); leaf < leaves(); leaf += team.size()) {
      Load(leaf);
    }
    team.Sync();
    for (int leaf = team.rank(); leaf < leaves(); leaf += team.size()) {
      CondenseLeaf(chunks_[leaf], tiling_.tolerance);
    }

    Forest<T, int> forest(chunks_, count_, tiling_.leaves);
    Chunk<T>* roots = forest.Ascend(team);
    for (int i = team.rank(); i < count_; i += team.size()) {
      Turn(pieces_[i], roots[i], pass);
    }
    if (pass == Pass::kCondense) return;
    forest.Descend(team);

    for (int leaf = team.rank(); leaf < leaves(); leaf += team.size()) {
      if (!ExpandLeaf(chunks_[leaf])) *pieces_[PieceOf(leaf)].declined = 1;
    }
    team.Sync();
    for (int leaf = team.rank(); leaf < leaves(); leaf += team.size()) {
      Store(leaf);
    }
  }

 private:
  SOLVENT_PORTABLE int leaves() const { return count_ * tiling_.leaves; }
  SOLVENT_PORTABLE int PieceOf(int leaf) const {
    return leaf * tiling_.leaves_inverse >> 16;
  }
  SOLVENT_PORTABLE Row<T>& RowIn(int piece, int row) const {
    return chunks_[piece * tiling_.leaves + (row >> kChunkLevels)]
        .rows[(row & (kChunkRows - 1)) + 1];
  }

  SOLVENT_PORTABLE Piece<T> Locate(const Systems<T>& systems,
                                   int64_t piece) const {
    const int64_t number =
        tiling_.is_long() ? piece / tiling_.pieces_per_system : piece;
    const int64_t place = piece - number * tiling_.pieces_per_system;
    const System<T> system = systems[number];
    const int64_t rows = tiling_.leaves * kChunkRows;
    const int64_t first = place * rows;
    return {.lower = system.lower + first,
            .diag = system.diag + first,
            .upper = system.upper + first,
            .b = system.b + first,
            .begin = first > 0 ? -1 : 0,
            .end = static_cast<int>(std::min(system.order - first, rows + 1)),
            .x = system.x + first,
            .declined = attempt_.declined + number,
            .outer_leaf =
                attempt_.outer_trees + number * tiling_.outer_chunks + place};
  }

  // A leaf's share of the reading is not its own rows but one in each eighth of
  // its piece, so that neighbouring threads read neighbouring rows.
  SOLVENT_PORTABLE void Load(int leaf) {
    const int number = PieceOf(leaf);
    const int place = leaf - number * tiling_.leaves;
    const Piece<T> piece = pieces_[number];
    Row<T> rows[kChunkRows];
    SOLVENT_UNROLL_CHUNK
    for (int i = 0; i < kChunkRows; ++i) {
      rows[i] = piece.RowAt(place + i * tiling_.leaves);
    }
    const Row<T> border{.lower = piece.LowerOf((place + 1) * kChunkRows),
                        .upper = piece.UpperOf(place * kChunkRows - 1)};
    SOLVENT_UNROLL_CHUNK
    for (int i = 0; i < kChunkRows; ++i) {
      RowIn(number, place + i * tiling_.leaves) = rows[i];
    }
    chunks_[leaf].rows[0] = border;
  }

  // What becomes of a piece's root, between the way up and the way down.
  SOLVENT_PORTABLE void Turn(const Piece<T>& piece, Chunk<T>& root, Pass pass) {
    if (pass == Pass::kWhole) {
      *piece.declined = !NeedsNoPivoting(SolveRoot(root));
    } else if (pass == Pass::kCondense) {
      *piece.outer_leaf = root;
    } else {
      SetEnds(root, piece.outer_leaf->rows[0].rhs,
              piece.outer_leaf->rows[kChunkRows].rhs);
    }
  }

  // The same share as in Load.
  SOLVENT_PORTABLE void Store(int leaf) {
    const int number = PieceOf(leaf);
    const int place = leaf - number * tiling_.leaves;
    const Piece<T> piece = pieces_[number];
    T x[kChunkRows];
    SOLVENT_UNROLL_CHUNK
    for (int i = 0; i < kChunkRows; ++i) {
      x[i] = RowIn(number, place + i * tiling_.leaves).rhs;
    }
    SOLVENT_UNROLL_CHUNK
    for (int i = 0; i < kChunkRows; ++i) {
      const int row = place + i * tiling_.leaves;
      if (row < piece.end) piece.x[row] = x[i];
    }
  }

  const Attempt<T>& attempt_;
  const Tiling<T>& tiling_;
  Chunk<T>* chunks_;
  Piece<T>* pieces_;
  int64_t first_piece_;
  int count_;  // Of pieces.
};

// Between a long system's two passes.
template <typename T, typename Team>
SOLVENT_PORTABLE void SolveOuterTree(Team& team, const Attempt<T>& attempt,
                                     int64_t system) {
  Forest<T, int64_t> tree(
      attempt.outer_trees + system * attempt.tiling.outer_chunks, 1,
      attempt.tiling.pieces_per_system);
  Chunk<T>* root = tree.Ascend(team);
  if (team.rank() == 0) {
    attempt.declined[system] = !NeedsNoPivoting(SolveRoot(*root));
  }
  tree.Descend(team);
}

}  // namespace solvent::kernels::tridiagonal

#endif  // SOLVENT_KERNELS_TRIDIAGONAL_TILES_H_
