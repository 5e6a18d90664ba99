// The launches of a tridiagonal solve. Each exists for the four inexact types.

#ifndef SOLVENT_KERNELS_TRIDIAGONAL_CUDA_H_
#define SOLVENT_KERNELS_TRIDIAGONAL_CUDA_H_

#include <absl/status/status.h>

#include "kernels/tridiagonal/scratch.h"
#include "kernels/tridiagonal/systems.h"

namespace solvent::kernels::tridiagonal {

// Solves systems of at most kMaxShortOrder rows.
template <typename T>
absl::Status EnqueueShort(const CudaContext& context,
                          const Systems<T>& systems);

// Solves longer ones without pivoting, and notes which it declines.
template <typename T>
absl::Status EnqueueDominant(const CudaContext& context,
                             const Systems<T>& systems,
                             const Attempt<T>& attempt);

// Solves those that were declined, and writes the status of all.
template <typename T>
absl::Status EnqueueDeclined(const CudaContext& context,
                             const Systems<T>& systems,
                             const Scratch<T>& scratch);

}  // namespace solvent::kernels::tridiagonal

#endif  // SOLVENT_KERNELS_TRIDIAGONAL_CUDA_H_
