// Sorts the members by order on the device, and solves each class with the team
// that suits it. The host never learns the orders, so it launches for every
// class that could have members. All teams give the same bits.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <tuple>

#include "kernels/core/errors.h"
#include "kernels/dense/block/solve.cuh"
#include "kernels/dense/members.h"
#include "kernels/dense/small/solve.h"
#include "kernels/dense/small/tuning.h"
#include "kernels/ragged/scratch.h"

namespace solvent::kernels {
namespace {

// After the classes that share a warp come two that have a block's shared
// memory, and last the one for device memory.
struct SizeClasses {
  int count = 0;
  int max_orders[kSizeClasses];
};

template <typename T, typename... Tilings>
SizeClasses ClassesFor(const CudaContext& context, std::tuple<Tilings...>) {
  static_assert(sizeof...(Tilings) + 3 <= kSizeClasses);
  int fits = kMaxBlockOrder;
  while (!BlockRoom<T>{fits}.Fits(context)) --fits;
  return {sizeof...(Tilings) + 3,
          {Tilings::kOrder..., std::min(2 * kMaxSmallOrder, fits), fits,
           std::numeric_limits<int>::max()}};
}

__device__ int OctaveOf(int order) { return 32 - __clz(order); }

// A thread a member. Their order within a class is left to chance.
template <typename T>
__global__ void SortMembers(const Members<T> members, int count,
                            const __grid_constant__ SizeClasses classes,
                            const SortedMembers sorted) {
  const auto member = static_cast<int>(GlobalThread());
  if (member >= count) return;
  const int order = members[member].order;
  int size_class = 0;
  while (order > classes.max_orders[size_class]) ++size_class;
  if (size_class == classes.count - 1)
    atomicAdd(&sorted.octaves()[OctaveOf(order)], 1);

  const auto peers = cooperative_groups::labeled_partition(
      cooperative_groups::coalesced_threads(), size_class);
  const int first = peers.thread_rank() == 0
                        ? atomicAdd(&sorted.counts[size_class], peers.size())
                        : 0;
  sorted.members[size_class * sorted.capacity + peers.shfl(first, 0) +
                 peers.thread_rank()] = member;
}

// The blocks take the list in turn.
template <typename T>
__global__ void __launch_bounds__(BlockRoom<T>::kMaxThreads,
                                  BlockRoom<T>::kMinBlocks)
    MiddlingMembersKernel(const Members<T> members, const MemberList list,
                          const BlockRoom<T> room) {
  BlockTeam team;
  for (int place = blockIdx.x; place < *list.count; place += gridDim.x) {
    SolveInBlock(team, Method::kLu, members[list.members[place]], room);
  }
}

template <typename T>
struct LargeMembers {
  // A block's time grows as n^3, and the grid's at first as n; but the blocks
  // work side by side.
  __device__ bool NeedsGrid(int order) const {
    constexpr int kBreakEvenOrder = 320;
    return int64_t{order} * order > int64_t{kBreakEvenOrder} * kBreakEvenOrder *
                                        octaves[OctaveOf(order)];
  }

  __device__ Factors<T> FactorsOf(int member) const {
    const int order = members[member].order;
    return {scratch.lu + members.start(member),
            scratch.rows + members.offset(member), order, order};
  }

  // Each of the first blocks of `team` takes right-hand sides in turn.
  template <typename Team>
  __device__ void Solve(Team& team, BlockTeam& block, int member,
                        int block_index, int blocks) const {
    const System<T> system = members[member];
    const Factors<T> factors = FactorsOf(member);
    Findings findings = Factor(team, Method::kLu, system.a, factors);

    const int vectors = min(system.columns, scratch.kMaxVectors);
    const int solvers = min(vectors, blocks);
    T* own = scratch.vectors + members.offset(member) * vectors +
             block_index * system.order;
    for (int column = block_index;
         block_index < solvers && column < system.columns; column += solvers) {
      findings |= SolveColumn(block, factors, system, column, {own});
    }
    Conclude(team, system, findings);
  }

  Members<T> members;
  MemberList list;
  const int* octaves;
  LargeMemberScratch<T> scratch;
};

template <typename T>
__global__ void __launch_bounds__(GridTeam::kThreads)
    LargeMembersKernel(const __grid_constant__ LargeMembers<T> large) {
  BlockTeam team;
  for (int place = blockIdx.x; place < *large.list.count; place += gridDim.x) {
    const int member = large.list.members[place];
    if (!large.NeedsGrid(large.members[member].order))
      large.Solve(team, team, member, 0, 1);
  }
}

template <typename T>
__global__ void __launch_bounds__(GridTeam::kThreads)
    HugeMembersKernel(const __grid_constant__ LargeMembers<T> large) {
  GridTeam team(large.scratch.meeting);
  for (int place = 0; place < *large.list.count; ++place) {
    const int member = large.list.members[place];
    if (large.NeedsGrid(large.members[member].order))
      large.Solve(team, team.OwnBlock(), member, blockIdx.x, gridDim.x);
  }
}

template <typename T>
absl::Status SolvePart(const RaggedPlan& plan, const CudaContext& context,
                       UnitRange part, const Operands& operands) {
  const Members<T> members(part, plan.columns, operands);
  const SizeClasses classes = ClassesFor<T>(context, LuTilings<T>());
  Carver carver(operands.scratch);
  const SortedMembers sorted(plan, carver);
  const LargeMemberScratch<T> scratch(plan, carver);

  SOLVENT_RETURN_IF_ERROR(Check(
      cudaMemsetAsync(sorted.counts, 0, (kSizeClasses + kOctaves) * sizeof(int),
                      context.stream),
      "clear the counts"));
  SOLVENT_RETURN_IF_ERROR(Launch(context, SortMembers<T>, part.size(), members,
                                 static_cast<int>(part.size()), classes,
                                 sorted));
  for (int size_class = 0; classes.max_orders[size_class] <= kMaxSmallOrder;
       ++size_class) {
    const int order = classes.max_orders[size_class];
    SOLVENT_RETURN_IF_ERROR(EnqueueSmall(
        context, Method::kLu,
        SmallBatch<T>(members, sorted.list(size_class), part.size(), order)));
    if (plan.max_order <= order) return absl::OkStatus();
  }

  constexpr int64_t kBlocksEach = 12;  // For a multiprocessor.
  const int64_t blocks =
      std::min(part.size(), kBlocksEach * context.multiprocessors);
  const int last = classes.count - 1;
  for (int size_class = last - 2; size_class < last; ++size_class) {
    if (plan.max_order <= classes.max_orders[size_class - 1])
      return absl::OkStatus();
    const BlockRoom<T> room{classes.max_orders[size_class]};
    SOLVENT_RETURN_IF_ERROR(Launch(context, MiddlingMembersKernel<T>,
                                   room.GridOf(blocks), members,
                                   sorted.list(size_class), room));
  }
  if (plan.max_order <= classes.max_orders[last - 1]) return absl::OkStatus();
  const LargeMembers<T> large{members, sorted.list(last), sorted.octaves(),
                              scratch};
  SOLVENT_RETURN_IF_ERROR(Launch(context, LargeMembersKernel<T>,
                                 Grid{blocks, GridTeam::kThreads}, large));
  return Launch(context, HugeMembersKernel<T>, GridTeam::WholeDevice(context),
                large);
}

}  // namespace

absl::Status EnqueueOnCuda(const RaggedPlan& plan, const CudaContext& context,
                           UnitRange range, const Operands& operands) {
  return WithInexactType(plan.dtype, [&]<typename T>(T) -> absl::Status {
    for (int64_t begin = range.begin; begin < range.end; begin += kMaxSorted) {
      SOLVENT_RETURN_IF_ERROR(SolvePart<T>(
          plan, context, {begin, std::min(begin + kMaxSorted, range.end)},
          operands));
    }
    return absl::OkStatus();
  });
}

}  // namespace solvent::kernels
