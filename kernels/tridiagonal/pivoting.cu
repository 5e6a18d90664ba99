#include <algorithm>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/tridiagonal/cuda.h"
#include "kernels/tridiagonal/pivoting.h"

namespace solvent::kernels::tridiagonal {
namespace {

constexpr int kBlock = 128;
// With more systems than this at once, four share each warp.
constexpr int kMaxWholeWarpSystems = 1024;

// SolveAlone, by a group of lanes. Elimination is serial, so every lane does
// all of it; each reads, scales, inspects and writes only its own rows. All the
// groups of a warp must make each call together.
template <typename T>
class GroupSolver {
 public:
  __device__ GroupSolver(int lanes, const System<T>& system, Row<T>* factors)
      : lanes_(lanes),
        lane_(threadIdx.x & (lanes - 1)),
        leader_(threadIdx.x % kWarp - lane_),
        system_(system),
        n_(system.order),
        factors_(factors) {}

  // Unless `wanted`, it only keeps step with the others and leaves x alone.
  __device__ Findings Solve(bool wanted) {
    const Survey<T> survey = TakeSurvey();
    const Scaling<T> scaling(survey);
    Findings findings = InspectInput<T>(survey.peak) | Or(Eliminate(scaling));
    if (findings == 0 && HasSingularRun(system_, lane_, lanes_)) {
      findings = kSmallPivot;
    }
    findings = Or(findings | SubstituteBack(scaling, wanted));
    if (wanted && Failed(findings)) {
      for (int64_t i = lane_; i < n_; i += lanes_) {
        system_.x[i] = NotANumber<T>();
      }
    }
    return findings;
  }

 private:
  __device__ Findings Or(Findings findings) const {
    for (int distance = 1; distance < lanes_; distance *= 2) {
      findings |= __shfl_xor_sync(kAllLanes, findings, distance);
    }
    return findings;
  }

  template <typename Integer>
  __device__ Integer Max(Integer value) const {
    for (int distance = 1; distance < lanes_; distance *= 2) {
      value = max(value, __shfl_xor_sync(kAllLanes, value, distance));
    }
    return value;
  }

  __device__ Survey<T> TakeSurvey() const {
    Survey<T> own;
#pragma unroll 4
    for (int64_t i = lane_; i < n_; i += lanes_) own.Include(system_.RowAt(i));
    return {.lift = {.wanted = Max(own.lift.wanted), .top = Max(own.lift.top)},
            .column = {.top = Max(own.column.top),
                       .solution = Max(own.column.solution)},
            .extreme_rows = Max(own.extreme_rows),
            .peak = Max(own.peak)};
  }

  __device__ Findings Eliminate(const Scaling<T>& scaling) {
    Findings findings = 0;
    Elimination<T> elimination(scaling.Apply(system_.RowAt(0)));
    Row<T> ahead = system_.RowAt(lane_ + 1);
    for (int64_t first = 0; first < n_; first += lanes_) {
      const int64_t i = first + lane_;
      const ScaledRow<T> next = scaling.Apply(ahead);
      ahead = system_.RowAt(i + 1 + lanes_);
      ScaledRow<T> u{};
#pragma unroll 2
      for (int step = 0; step < lanes_; ++step) {
        const ScaledRow<T> made =
            elimination.Step(GroupBroadcast<kWarp>(next, leader_ + step));
        if (step == lane_) u = made;
      }
      if (i < n_) {
        findings |= InspectRowOfU(u, n_);
        factors_[i] = u.row;
      }
    }
    return findings;
  }

  __device__ Row<T> RowOfU(int64_t i) const {
    return 0 <= i && i < n_ ? factors_[i] : Row<T>{.lower = T{1}};
  }

  __device__ Findings SubstituteBack(const Scaling<T>& scaling, bool wanted) {
    Findings findings = 0;
    T next{};
    T after_next{};
    int64_t first = (n_ - 1) & -int64_t{lanes_};
    for (Row<T> ahead = RowOfU(first + lane_); first >= 0; first -= lanes_) {
      const int64_t i = first + lane_;
      const Row<T> u = ahead;
      ahead = RowOfU(i - lanes_);
      const Divisor<T> pivot(u.lower);
      T x{};
      for (int step = lanes_ - 1; step >= 0; --step) {
        const T made = GroupBroadcast<kWarp>(
            Substitute(u, pivot, next, after_next), leader_ + step);
        after_next = next;
        next = made;
        if (step == lane_) x = made;
      }
      x = scaling.Undo(x);
      findings |= InspectResult(x);
      if (wanted && i < n_) system_.x[i] = x;
    }
    return findings;
  }

  const int lanes_;
  const int lane_;
  const int leader_;  // The group's first lane in the warp.
  const System<T> system_;
  const int64_t n_;
  Row<T>* const factors_;
};

// Each of the `warps` takes every `warps`th system, so that a run of declined
// ones is spread over them all.
template <typename T>
__global__ void __launch_bounds__(kBlock)
    SolveDeclined(const __grid_constant__ Systems<T> systems,
                  const uint8_t* declined, Row<T>* factors, int64_t warps,
                  int lanes) {
  const int64_t warp = GlobalThread() / kWarp;
  if (warp >= warps) return;
  const int lane = threadIdx.x % kWarp;
  const int groups = kWarp / lanes;
  const int group = lane / lanes;
  factors += (warp * groups + group) * systems.order();

  for (int64_t first = warp; first < systems.count(); first += warps * kWarp) {
    const int64_t own = first + lane * warps;
    const bool exists = own < systems.count();
    const bool is_declined = exists && declined[own] != 0;
    if (exists && !is_declined) systems.status(own) = StatusByte(0);

    unsigned waiting = __ballot_sync(kAllLanes, is_declined);
    while (waiting != 0) {
      const bool wanted = group < __popc(waiting);
      int64_t system = 0;
      for (int i = 0; i < groups && waiting != 0; ++i) {
        if (i <= group) system = first + (__ffs(waiting) - 1) * warps;
        waiting &= waiting - 1;
      }
      const Findings findings =
          GroupSolver<T>(lanes, systems[system], factors).Solve(wanted);
      if (wanted && lane == group * lanes) {
        systems.status(system) = StatusByte(findings);
      }
    }
  }
}

}  // namespace

template <typename T>
absl::Status EnqueueDeclined(const CudaContext& context,
                             const Systems<T>& systems,
                             const Scratch<T>& scratch) {
  const int64_t at_once = std::min(scratch.workspaces, systems.count());
  const int groups = at_once > kMaxWholeWarpSystems ? 4 : 1;
  const int64_t warps = at_once / groups;
  return Launch<kBlock>(context, SolveDeclined<T>, warps * kWarp, systems,
                        scratch.attempt.declined, scratch.factors, warps,
                        kWarp / groups);
}

#define SOLVENT_INSTANTIATE(T)                                                 \
  template absl::Status EnqueueDeclined(const CudaContext&, const Systems<T>&, \
                                        const Scratch<T>&)
SOLVENT_INSTANTIATE(float);
SOLVENT_INSTANTIATE(double);
SOLVENT_INSTANTIATE(Complex<float>);
SOLVENT_INSTANTIATE(Complex<double>);

}  // namespace solvent::kernels::tridiagonal
