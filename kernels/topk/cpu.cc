#include <algorithm>
#include <span>

#include "kernels/topk/method.h"
#include "kernels/topk/rows.h"
#include "kernels/topk/topk.h"

namespace solvent::kernels {
namespace {

using topk::Candidate;

constexpr auto kPrecedes = [](const Candidate& x, const Candidate& y) {
  return x.key != y.key ? x.key < y.key : x.place < y.place;
};

// One pass. Whenever `room` fills, only the k best stay in it, and the worst of
// those is the key that later elements must beat.
template <typename Key>
void SelectFromRow(const topk::Row<Key>& row, int64_t length, int64_t k,
                   std::span<Candidate> room) {
  auto end = room.begin();
  const auto cut = [&] {
    std::nth_element(room.begin(), room.begin() + k - 1, end, kPrecedes);
    end = room.begin() + k;
  };
  uint64_t index = 0;
  for (; end != room.end(); ++index) *end++ = {row.KeyAt(index), index};
  cut();
  for (; index < static_cast<uint64_t>(length); ++index) {
    const Key key = row.KeyAt(index);
    if (key >= room[k - 1].key) continue;
    *end++ = {key, index};
    if (end == room.end()) cut();
  }
  cut();
  std::sort(room.begin(), end, kPrecedes);
  for (int64_t rank = 0; rank < k; ++rank) row.Emit(rank, room[rank].place);
}

}  // namespace

absl::Status RunOnCpu(const TopkPlan& plan, UnitRange range,
                      const Operands& operands) {
  const std::span room(operands.scratch.as<Candidate>(),
                       topk::CpuCapacity(plan));
  topk::WithKeyType(plan, [&]<typename Key>(Key) {
    const topk::Rows<Key> rows(plan, range, operands);
    for (int64_t i = 0; i < rows.count(); ++i) {
      SelectFromRow(rows[i], plan.length, plan.k, room);
    }
  });
  return absl::OkStatus();
}

}  // namespace solvent::kernels
