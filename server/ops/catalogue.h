// The operations that this server knows.

#ifndef SOLVENT_SERVER_OPS_CATALOGUE_H_
#define SOLVENT_SERVER_OPS_CATALOGUE_H_

#include <memory>

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include "kernels/core/array_spec.h"
#include "kernels/core/operation.h"
#include "solvent/v1/operations.pb.h"

namespace solvent::server {

// Turns a step's options and its inputs' specs into a planned operation. It is
// given the number of inputs that the catalogue states.
using Binding = absl::StatusOr<std::unique_ptr<kernels::Operation>>(
    const v1::Step& step, absl::Span<const kernels::ArraySpec> inputs);

struct CatalogueEntry {
  v1::Step::OperationCase arm;
  const char* name;  // In error messages, and the metrics' `op` label.
  int inputs;
  Binding* bind;
};

absl::Span<const CatalogueEntry> Catalogue();

// Null if the step has no operation, or one from a later release.
const CatalogueEntry* FindOperation(const v1::Step& step);

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_OPS_CATALOGUE_H_
