// Solves the members of orders up to kMaxSmallOrder, in registers.

#ifndef SOLVENT_KERNELS_RAGGED_SMALL_H_
#define SOLVENT_KERNELS_RAGGED_SMALL_H_

#include <cstdint>

#include <absl/status/status.h>

#include "kernels/core/operation.h"
#include "kernels/ragged/members.h"
#include "kernels/ragged/scratch.h"

namespace solvent::kernels {

// The first classes of `sorted` are those of RaggedTilings<T>, and none has
// more than `most` members.
template <typename T>
absl::Status EnqueueSmallMembers(const CudaContext& context,
                                 const Members<T>& members,
                                 const SortedMembers& sorted, int64_t most);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_RAGGED_SMALL_H_
