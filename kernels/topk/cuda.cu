#include <algorithm>

#include "kernels/cuda/launch.cuh"
#include "kernels/topk/in_warp.cuh"
#include "kernels/topk/method.h"
#include "kernels/topk/selection.cuh"
#include "kernels/topk/sort.h"
#include "kernels/topk/topk.h"

namespace solvent::kernels::topk {
namespace {

// A block reads so many elements in the time that the whole grid takes to meet
// over one row.
constexpr int64_t kElementsPerMeeting = 1 << 15;

template <typename Key>
__global__ void ListAll(Rows<Key> rows, Shortlist shortlist) {
  const int64_t row = GlobalThread() / rows.length();
  const int64_t index = GlobalThread() % rows.length();
  if (row >= rows.count()) return;
  shortlist.of(row)[index] = shortlist.Make(row, rows[row].KeyAt(index), index);
}

template <typename Key>
__global__ void EmitSorted(Rows<Key> rows, Shortlist shortlist) {
  const int64_t row = GlobalThread() / rows.k();
  const int64_t rank = GlobalThread() % rows.k();
  if (row >= rows.count()) return;
  rows[row].Emit(rank, shortlist.of(row)[rank].place & shortlist.index_mask());
}

absl::Status Clear(const CudaContext& context, Count* counts, int64_t size) {
  return Check(cudaMemsetAsync(counts, 0, size * sizeof(Count), context.stream),
               "clear scratch");
}

template <typename Key>
absl::Status EnqueueSelection(const CudaContext& context,
                              const GpuMethod& method, const Rows<Key>& rows) {
  SOLVENT_RETURN_IF_ERROR(Clear(context, method.listed, rows.count()));
  // A block counts in 32 bits.
  if (rows.length() <=
      std::min<int64_t>(rows.count() * kElementsPerMeeting, UINT32_MAX)) {
    return Launch(context, SelectCandidates<Key>,
                  Grid{rows.count(), kSelectThreads}, rows, kEveryRow, method);
  }

  int resident = 0;
  SOLVENT_RETURN_IF_ERROR(
      Check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                &resident, SelectCandidates<Key>, kSelectThreads, 0),
            "size a grid"));
  const Grid grid{
      .blocks = std::min<int64_t>(resident * context.multiprocessors,
                                  CeilDiv(rows.length(), 4 * kBins)),
      .threads = kSelectThreads,
      .cooperative = true};
  for (int64_t row = 0; row < rows.count(); ++row) {
    SOLVENT_RETURN_IF_ERROR(Clear(context, method.histograms, 3 * kBins));
    SOLVENT_RETURN_IF_ERROR(
        Launch(context, SelectCandidates<Key>, grid, rows, row, method));
  }
  return absl::OkStatus();
}

template <typename Key>
absl::Status EnqueueRoute(const CudaContext& context, const GpuMethod& method,
                          const Rows<Key>& rows) {
  switch (method.route) {
    case Route::kRank:
      return Launch(context, RankElements<Key>,
                    Grid{CeilDiv(rows.count(), kDefaultBlock / rows.length())},
                    rows);
    case Route::kInsert:
      return Launch(context, InsertElements<Key>,
                    rows.count() * method.segments * kWarp, rows,
                    method.segments, method.shortlist);
    case Route::kSelect:
      return EnqueueSelection(context, method, rows);
    case Route::kListAll:
      break;
  }
  return Launch(context, ListAll<Key>, rows.count() * rows.length(), rows,
                method.shortlist);
}

template <typename Key>
absl::Status Enqueue(const TopkPlan& plan, const CudaContext& context,
                     UnitRange range, const Operands& operands) {
  Carver carver(operands.scratch);
  const GpuMethod method(plan, carver);
  if (method.shortlist.per_row == 0) {
    return EnqueueRoute(context, method, Rows<Key>(plan, range, operands));
  }
  for (int64_t row = range.begin; row < range.end; row += method.rows_at_once) {
    const Rows<Key> rows(
        plan, {row, std::min(row + method.rows_at_once, range.end)}, operands);
    SOLVENT_RETURN_IF_ERROR(EnqueueRoute(context, method, rows));
    SOLVENT_RETURN_IF_ERROR(EnqueueSort(context, method, rows.count()));
    SOLVENT_RETURN_IF_ERROR(Launch(context, EmitSorted<Key>,
                                   rows.count() * plan.k, rows,
                                   method.shortlist));
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace solvent::kernels::topk

namespace solvent::kernels {

absl::Status EnqueueOnCuda(const TopkPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands) {
  return topk::WithKeyType(plan, [&]<typename Key>(Key) {
    return topk::Enqueue<Key>(plan, context, range, operands);
  });
}

}  // namespace solvent::kernels
