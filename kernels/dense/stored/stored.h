// Our own kernels for factors that are kept in device memory, of orders up to
// kMaxBlockOrder.

#ifndef SOLVENT_KERNELS_DENSE_STORED_STORED_H_
#define SOLVENT_KERNELS_DENSE_STORED_STORED_H_

#include <absl/status/status.h>

#include "kernels/core/operation.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/systems.h"

namespace solvent::kernels {

// Factors that range of the row-major matrices `a`.
template <typename T>
absl::Status EnqueueFactor(const CudaContext& context, Method method,
                           const T* a, UnitRange matrices,
                           const FactorBatch<T>& factors);

// Solves and concludes. `findings` is scratch, with one for each system.
template <typename T>
absl::Status EnqueueSubstitute(const CudaContext& context,
                               const Systems<T>& systems,
                               const FactorBatch<T>& factors,
                               Findings* findings);

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_STORED_STORED_H_
