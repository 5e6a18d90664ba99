#include <algorithm>
#include <optional>

#include "kernels/core/errors.h"
#include "kernels/lstsq/lstsq.h"
#include "kernels/lstsq/scratch.h"
#include "kernels/lstsq/tuning.h"

namespace solvent::kernels::lstsq {
namespace {

absl::StatusOr<FactorPlan> PlanFactor(const Form& form, int64_t matrices) {
  const absl::StatusOr<ArraySpec> factors =
      ArraySpec::Create(form.complex ? Dtype::kComplex128 : Dtype::kFloat64,
                        {matrices, form.factors_size()});
  SOLVENT_RETURN_IF_ERROR(Within("the factors of a", factors.status()));
  return FactorPlan{.outputs = {*factors}, .units = matrices, .form = form};
}

template <template <typename> class Scratch, typename AnyPlan>
int64_t ScratchBytes(const AnyPlan& plan, DeviceKind kind) {
  return WithWorkingType(plan.form, [&]<typename W>(W) {
    Carver carver;
    [[maybe_unused]] const Scratch<W> layout(plan, kind, carver);
    return carver.bytes();
  });
}

// The elements that one pass over F touches, weighted by their arithmetic.
double PassOver(const Form& form) {
  return static_cast<double>((form.rows + 2) * (form.columns + 2)) *
         (form.complex ? 3 : 1);
}

// That a squad of so many blocks takes.
double ShareOfGpu(int64_t blocks) {
  return std::min(static_cast<double>(blocks) / 128, 1.0);
}

}  // namespace

absl::StatusOr<Plans> Plan(const ArraySpec& a, const ArraySpec& b,
                           bool refine) {
  SOLVENT_RETURN_IF_ERROR(CheckInexact("a", a));
  SOLVENT_RETURN_IF_ERROR(CheckSameDtype("b", b, "a", a));
  if (a.rank() < 2) {
    return Error(Reason::kBadShape, "a has shape ", ShapeText(a.shape()),
                 "; expected matrices, [..., m, n]");
  }
  const int64_t m = a.shape()[a.rank() - 2];
  const int64_t n = a.shape().back();
  const int b_core_rank = b.rank() == 1 ? 1 : 2;
  if (b.rank() == 0 || b.shape()[b.rank() - b_core_rank] != m) {
    return Error(Reason::kBadShape, "b has shape ", ShapeText(b.shape()),
                 "; expected [", m, "] or [..., ", m,
                 ", k], since a has shape ", ShapeText(a.shape()));
  }
  const int64_t k = b.rank() == 1 ? 1 : b.shape().back();
  SOLVENT_RETURN_IF_ERROR(CheckMatrixSize("a", m, n));
  SOLVENT_RETURN_IF_ERROR(CheckMatrixSize("b", m, k));
  SOLVENT_RETURN_IF_ERROR(CheckMatrixSize("x", n, k));

  const ShapeView a_batch = a.shape().first(a.rank() - 2);
  const ShapeView b_batch = b.shape().first(b.rank() - b_core_rank);
  const std::optional<Shape> batch = BroadcastShapes(a_batch, b_batch);
  if (!batch) {
    return Error(Reason::kBadShape, "b has shape ", ShapeText(b.shape()),
                 "; expected leading axes that broadcast with ",
                 ShapeText(a_batch), ", since a has shape ",
                 ShapeText(a.shape()));
  }

  Shape x_shape = *batch;
  x_shape.push_back(n);
  if (b.rank() > 1) x_shape.push_back(k);
  const absl::StatusOr<ArraySpec> x = ArraySpec::Create(a.dtype(), x_shape);
  SOLVENT_RETURN_IF_ERROR(Within("x", x.status()));
  SOLVENT_ASSIGN_OR_RETURN(const ArraySpec status,
                           ArraySpec::Create(Dtype::kUint8, *batch));

  const Form form{
      .rows = std::max(m, n),
      .columns = std::min(m, n),
      .wide = m < n,
      .complex = IsComplex(a.dtype()),
      .single = a.dtype() == Dtype::kFloat32 || a.dtype() == Dtype::kComplex64,
      .refine = refine};
  const int64_t systems = status.elements();
  SOLVENT_ASSIGN_OR_RETURN(
      const FactorPlan factor,
      PlanFactor(form, systems == 0 ? 0 : ElementCount(a_batch)));
  // Right-hand sides of no length are no work, however many there are.
  return Plans{.factor = factor,
               .solve = {.outputs = {*x, status},
                         .units = systems,
                         .form = form,
                         .sides = form.rows == 0 ? 0 : k,
                         .batch = Broadcast(a_batch, b_batch)}};
}

Cost CostOf(const FactorPlan& plan, DeviceKind kind) {
  const Form& form = plan.form;
  const double n = static_cast<double>(form.columns);
  const double pass = form.columns == 0 ? 4 : PassOver(form);
  double seconds = 0;
  if (kind == DeviceKind::kCpu) {
    seconds = pass * (1e-8 + std::min(n * 1e-9, 1e-7 + n * 1e-10));
  } else if (FactorRoute(form) < Route::kSquad) {
    seconds = pass * (2e-11 + n * 2e-12);
  } else {
    const double share =
        FactorRoute(form) == Route::kSquad ? ShareOfGpu(FactorBlocks(form)) : 1;
    seconds = n * 6e-6 * share + pass * std::min(n * 4e-12, 3e-10 + n * 1e-13);
  }
  return {ScratchBytes<FactorScratch>(plan, kind), seconds};
}

Cost CostOf(const SolvePlan& plan, DeviceKind kind) {
  const Form& form = plan.form;
  const bool on_cpu = kind == DeviceKind::kCpu;
  double per_side = PassOver(form) * (on_cpu ? 2e-9 : 1e-11);
  double per_system = on_cpu ? 1e-8 : 1e-11;
  if (!on_cpu && SolvesByLibrary(form, plan.units, plan.sides)) {
    per_system = 2e-4 + 10 * per_side;
    per_side /= 50;
  } else if (!on_cpu && SolveRoute(form) == Route::kSquad) {
    per_side += static_cast<double>(form.columns + 2) * 1e-5 *
                ShareOfGpu(SolveBlocks(form));
  }
  if (form.refine) per_side *= 10;
  return {ScratchBytes<SolveScratch>(plan, kind),
          per_side * static_cast<double>(plan.sides) + per_system};
}

}  // namespace solvent::kernels::lstsq
