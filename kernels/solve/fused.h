// The solver for orders up to kMaxSmallOrder, which works in registers.

#ifndef SOLVENT_KERNELS_SOLVE_FUSED_H_
#define SOLVENT_KERNELS_SOLVE_FUSED_H_

#include <absl/status/status.h>

#include "kernels/core/operation.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/systems.h"

namespace solvent::kernels {

template <typename T>
absl::Status EnqueueFused(const CudaContext& context, Method method,
                          const Systems<T>& systems);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SOLVE_FUSED_H_
