// The scratch layouts of a ragged solve, shared with the plans that size them.

#ifndef SOLVENT_KERNELS_RAGGED_SCRATCH_H_
#define SOLVENT_KERNELS_RAGGED_SCRATCH_H_

#include <algorithm>
#include <cstdint>

#include "kernels/core/span.h"
#include "kernels/core/team.h"
#include "kernels/dense/cpu.h"
#include "kernels/dense/members.h"
#include "kernels/dense/tuning.h"
#include "kernels/ragged/ragged.h"

namespace solvent::kernels {

struct StartsScratch {
  StartsScratch(const RaggedStartsPlan& plan, Carver& carver)
      : first_bad(carver.Take<unsigned long long>(1)),
        // CUB tells its needs only to a device. This is many times what it
        // asks.
        scan_bytes(plan.systems / 4 + (16 << 10)),
        scan(carver.Take<std::byte>(scan_bytes)) {}

  unsigned long long* first_bad;  // As atomicMin takes it.
  int64_t scan_bytes;
  std::byte* scan;
};

template <typename T>
struct CpuRaggedScratch {
  CpuRaggedScratch(const RaggedPlan& plan, Carver& carver)
      : factors(TakeFactors<T>(plan.max_order, carver)),
        solver(plan.max_order, plan.columns, carver) {}

  Factors<T> factors;
  CpuSolver<T> solver;
};

// A GPU sorts members into classes by order, and gives each class a kernel.
inline constexpr int kSizeClasses = 13;
inline constexpr int kOctaves = 17;  // Of orders, by their bit width.

// Members are sorted this many at a time.
inline constexpr int64_t kMaxSorted = 1 << 21;

struct SortedMembers {
  SortedMembers(const RaggedPlan& plan, Carver& carver)
      : capacity(std::min(plan.units, kMaxSorted)),
        members(carver.Take<int>(kSizeClasses * capacity)),
        counts(carver.Take<int>(kSizeClasses + kOctaves)) {}

  MemberList list(int size_class) const {
    return {members + size_class * capacity, counts + size_class};
  }
  // How many members of the last class each octave has.
  SOLVENT_PORTABLE int* octaves() const { return counts + kSizeClasses; }

  int64_t capacity;
  int* members;
  int* counts;
};

// For members too large for shared memory. Each works where it lies in a and b,
// since only the device knows which they are.
template <typename T>
struct LargeMemberScratch {
  LargeMemberScratch(const RaggedPlan& plan, Carver& carver) {
    if (AlwaysFitsBlock(sizeof(T), plan.max_order)) return;
    lu = carver.Take<T>(plan.elements);
    rows = carver.Take<PivotRow>(plan.rows);
    vectors = carver.Take<T>(plan.rows * std::min(plan.columns, kMaxVectors));
    meeting = carver.Take<std::byte>(kGridTeamBytes);
  }

  static constexpr int kMaxVectors = 16;  // That a member solves for at once.

  T* lu = nullptr;
  PivotRow* rows = nullptr;
  T* vectors = nullptr;
  void* meeting = nullptr;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_RAGGED_SCRATCH_H_
