#include "server/ops/catalogue.h"

namespace solvent::server {

// Each is defined in this folder, in the file named for its kernels.
Binding BindSolve, BindReduce, BindFactor, BindSolveFactored, BindSolveRagged,
    BindSolveTridiagonal, BindLstsq, BindSegmentReduce, BindVecdot, BindTopk,
    BindCast;

absl::Span<const CatalogueEntry> Catalogue() {
  static constexpr CatalogueEntry kEntries[] = {
      {v1::Step::kSolve, "solve", 2, BindSolve},
      {v1::Step::kReduce, "reduce", 1, BindReduce},
      {v1::Step::kFactor, "factor", 1, BindFactor},
      {v1::Step::kSolveFactored, "solve_factored", 4, BindSolveFactored},
      {v1::Step::kSolveRagged, "solve_ragged", 3, BindSolveRagged},
      {v1::Step::kSolveTridiagonal, "solve_tridiagonal", 4,
       BindSolveTridiagonal},
      {v1::Step::kLstsq, "lstsq", 2, BindLstsq},
      {v1::Step::kSegmentReduce, "segment_reduce", 2, BindSegmentReduce},
      {v1::Step::kVecdot, "vecdot", 2, BindVecdot},
      {v1::Step::kTopk, "topk", 1, BindTopk},
      {v1::Step::kCast, "cast", 1, BindCast},
  };
  return kEntries;
}

const CatalogueEntry* FindOperation(const v1::Step& step) {
  for (const CatalogueEntry& entry : Catalogue()) {
    if (entry.arm == step.operation_case()) return &entry;
  }
  return nullptr;
}

}  // namespace solvent::server
