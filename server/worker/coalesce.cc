#include "server/worker/coalesce.h"

#include <algorithm>
#include <utility>

namespace solvent::server {
namespace {

const PlannedStep& StepOf(const Job& job) { return job.plan.steps()[0]; }

JobPlan StackedPlan(const std::vector<Job*>& members) {
  const Job& first = *members.front();
  JobPlan plan;
  std::vector<ValueId> inputs;
  for (size_t i = 0; i < StepOf(first).inputs.size(); ++i) {
    const auto input_of = [i](const Job& job) -> const kernels::ArraySpec& {
      return job.plan.values()[StepOf(job).inputs[i]].spec;
    };
    int64_t elements = 0;
    for (const Job* member : members) elements += input_of(*member).elements();
    inputs.push_back(plan.AddInput(
        kernels::ArraySpec::Create(input_of(first).dtype(), {elements})
            .value()));
  }

  int64_t units = 0;
  for (const Job* member : members) units += StepOf(*member).operation->units();
  const PlannedStep& step =
      plan.AddStep(StepOf(first).operation->Stack(units), std::move(inputs));
  for (const ValueId output : step.outputs) plan.Return(output);
  return plan;
}

}  // namespace

std::unique_ptr<Job> Coalesce(const std::vector<Job*>& members,
                              kernels::HostSpan staging) {
  const Clock::time_point start = Clock::now();
  auto whole = std::make_unique<Job>();
  whole->plan = StackedPlan(members);
  whole->layout = LayOut(whole->plan, std::nullopt, {});
  whole->staging = staging;

  for (size_t i = 0; i < StepOf(*whole).inputs.size(); ++i) {
    std::byte* next = whole->Staged(StepOf(*whole).inputs[i]).data;
    for (const Job* member : members) {
      const kernels::HostSpan part = member->Staged(StepOf(*member).inputs[i]);
      next = std::copy_n(part.data, part.size, next);
    }
  }
  whole->report.transfer_seconds = SecondsBetween(start, Clock::now());
  return whole;
}

void Distribute(const Job& whole, const std::vector<Job*>& members) {
  const PlannedStep& step = StepOf(whole);
  for (size_t i = 0; i < step.outputs.size(); ++i) {
    const std::byte* next = whole.Staged(step.outputs[i]).data;
    for (const Job* member : members) {
      const kernels::HostSpan part = member->Staged(StepOf(*member).outputs[i]);
      std::copy_n(next, part.size, part.data);
      next += part.size;
    }
  }
  for (Job* member : members) {
    const double share =
        static_cast<double>(StepOf(*member).operation->units()) /
        static_cast<double>(step.operation->units());
    member->report.transfer_seconds += share * whole.report.transfer_seconds;
    member->report.compute_seconds += share * whole.report.compute_seconds;
    member->report.launch_jobs = static_cast<int>(members.size());
  }
}

}  // namespace solvent::server
