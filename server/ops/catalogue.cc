#include "server/ops/catalogue.h"

namespace solvent::server {

// Each has a file of its own in this folder.
Binding BindSolve, BindReduce;

absl::Span<const CatalogueEntry> Catalogue() {
  static constexpr CatalogueEntry kEntries[] = {
      {v1::Step::kSolve, "solve", 2, BindSolve},
      {v1::Step::kReduce, "reduce", 1, BindReduce},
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
