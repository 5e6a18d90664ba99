#include <cstdint>

#include <cub/device/device_scan.cuh>

#include "kernels/core/errors.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/ragged/offsets.h"
#include "kernels/ragged/scratch.h"

namespace solvent::kernels {
namespace {

constexpr unsigned long long kNoneBad = ~0ULL;

// A thread an entry. Sizes are unsigned, since bad offsets can overflow their
// sum.
__global__ void MeasureMatrices(const RaggedOffsets offsets, uint64_t* sizes,
                                unsigned long long* first_bad) {
  const int64_t i = GlobalThread();
  if (i > offsets.systems()) return;
  const bool bad = offsets.Inspect(i).kind != Refusal::Kind::kNone;
  if (bad) atomicMin(first_bad, i);
  sizes[i] = bad ? 0 : offsets.MatrixBefore(i);
}

// One thread.
__global__ void RefuseIfBad(const RaggedOffsets offsets, const int64_t* starts,
                            const unsigned long long* first_bad,
                            Refusal* refusal) {
  const Refusal found = *first_bad == kNoneBad
                            ? offsets.InspectTotal(starts[offsets.systems()])
                            : offsets.Inspect(*first_bad);
  if (found.kind != Refusal::Kind::kNone) *refusal = found;
}

}  // namespace

absl::Status EnqueueOnCuda(const RaggedStartsPlan& plan,
                           const CudaContext& context, UnitRange,
                           const Operands& operands) {
  const RaggedOffsets offsets(plan, operands);
  const DeviceSpan starts = operands.outputs[0];
  Carver carver(operands.scratch);
  const StartsScratch scratch(plan, carver);

  SOLVENT_RETURN_IF_ERROR(
      Check(cudaMemsetAsync(scratch.first_bad, 0xff, sizeof(kNoneBad),
                            context.stream),
            "clear memory"));
  SOLVENT_RETURN_IF_ERROR(Launch(context, MeasureMatrices, plan.systems + 1,
                                 offsets, starts.as<uint64_t>(),
                                 scratch.first_bad));
  size_t scan_bytes = scratch.scan_bytes;  // CUB fails if it is too little.
  SOLVENT_RETURN_IF_ERROR(
      Check(cub::DeviceScan::InclusiveSum(scratch.scan, scan_bytes,
                                          starts.as<uint64_t>(),
                                          plan.systems + 1, context.stream),
            "sum the sizes of the matrices"));
  return Launch<1>(context, RefuseIfBad, 1, offsets, starts.as<const int64_t>(),
                   scratch.first_bad, context.refusal);
}

}  // namespace solvent::kernels
