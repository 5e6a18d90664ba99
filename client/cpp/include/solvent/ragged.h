// Lays a list of systems of different orders out for SolveRagged.
//
//   const solvent::RaggedSystems packed =
//       solvent::PackSystems({{a0, b0}, {a1, b1}}).value();
//   const solvent::SolveResult result =
//       client.SolveRagged(packed.a, packed.b, packed.offsets).value();
//   const std::vector<solvent::Array> x =
//       solvent::SplitRows(result.x, packed.offsets).value();

#ifndef SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_RAGGED_H_
#define SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_RAGGED_H_

#include <vector>

#include <absl/status/statusor.h>

#include "solvent/array.h"

namespace solvent {

struct SystemView {
  ArrayView a;  // [n, n].
  ArrayView b;  // [n] in every system of a list, or [n, k] with one k.
};

// The operands of SolveRagged.
struct RaggedSystems {
  Array a;
  Array b;
  Array offsets;
};

// Copies the systems, which all have one dtype. An empty list is float64.
absl::StatusOr<RaggedSystems> PackSystems(
    const std::vector<SystemView>& systems);

// The rows of `x` from each of the int64 `offsets` up to the next. The parts
// share its elements.
absl::StatusOr<std::vector<Array>> SplitRows(const Array& x,
                                             const ArrayView& offsets);

}  // namespace solvent

#endif  // SOLVENT_CLIENT_CPP_INCLUDE_SOLVENT_RAGGED_H_
