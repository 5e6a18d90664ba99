// Sorting shortlists on a GPU.

#ifndef SOLVENT_KERNELS_TOPK_SORT_H_
#define SOLVENT_KERNELS_TOPK_SORT_H_

#include <cstdint>

#include <absl/status/status.h>

#include "kernels/cuda/context.h"
#include "kernels/topk/method.h"

namespace solvent::kernels::topk {

// Puts the candidates of each of the first `rows` in order, best first.
absl::Status EnqueueSort(const CudaContext& context, const GpuMethod& method,
                         int64_t rows);

}  // namespace solvent::kernels::topk

#endif  // SOLVENT_KERNELS_TOPK_SORT_H_
