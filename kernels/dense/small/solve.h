// The GPU's solver for orders up to kMaxSmallOrder.

#ifndef SOLVENT_KERNELS_DENSE_SMALL_SOLVE_H_
#define SOLVENT_KERNELS_DENSE_SMALL_SOLVE_H_

#include <absl/status/status.h>

#include "kernels/core/operation.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/small/batch.h"

namespace solvent::kernels {

template <typename T>
absl::Status EnqueueSmall(const CudaContext& context, Method method,
                          const SmallBatch<T>& batch);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SMALL_SOLVE_H_
