// The two ways to solve on a GPU. Each exists for float and double.

#ifndef SOLVENT_KERNELS_SOLVE_CUDA_H_
#define SOLVENT_KERNELS_SOLVE_CUDA_H_

#include <absl/status/status.h>

#include "kernels/core/operation.h"
#include "kernels/solve/solve.h"

namespace solvent::kernels {

// Our own kernel, for orders up to kMaxSmallOrder.
template <typename T>
absl::Status EnqueueFused(const SolvePlan& plan, const CudaContext& context,
                          UnitRange range, const Operands& operands);

// cuBLAS or cuSOLVER, for the rest.
template <typename T>
absl::Status EnqueueWithLibrary(const SolvePlan& plan,
                                const CudaContext& context, UnitRange range,
                                const Operands& operands);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SOLVE_CUDA_H_
