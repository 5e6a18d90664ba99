#include "server/metrics/job_metrics.h"

#include <utility>

namespace solvent::server {
namespace {

constexpr std::pair<const char*, double JobReport::*> kPhases[] = {
    {"queue", &JobReport::queue_seconds},
    {"transfer", &JobReport::transfer_seconds},
    {"compute", &JobReport::compute_seconds},
};

}  // namespace

JobMetrics::JobMetrics(const std::vector<std::string>& ops,
                       const std::vector<std::string>& devices)
    : registry_(std::make_shared<prometheus::Registry>()),
      jobs_(prometheus::BuildCounter()
                .Name("solvent_jobs_total")
                .Help("Jobs that have ended. Those that never started have "
                      "device=\"none\".")
                .Register(*registry_)) {
  auto& phases = prometheus::BuildHistogram()
                     .Name("solvent_job_phase_seconds")
                     .Help("Time that jobs which started spent in each phase.")
                     .Register(*registry_);
  auto& coalesced = prometheus::BuildCounter()
                        .Name("solvent_coalesced_jobs_total")
                        .Help("Jobs that shared their launch with others.")
                        .Register(*registry_);
  const prometheus::Histogram::BucketBoundaries buckets = {
      1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03,
      0.1,  0.3,  1,    3,    10,   30,   100};
  for (const std::string& op : ops) {
    OpSeries& series = ops_[op];
    series.coalesced = &coalesced.Add({{"op", op}});
    for (const auto& [phase, seconds] : kPhases) {
      series.phases.push_back(
          &phases.Add({{"op", op}, {"phase", phase}}, buckets));
    }
    for (const std::string& device : devices) {
      series.successes_by_device[device] =
          &Jobs(op, device, absl::StatusCode::kOk);
    }
  }
}

void JobMetrics::Record(const std::string& op, absl::StatusCode code,
                        const JobReport& report) {
  if (report.device.empty()) {
    Jobs(op, "none", code).Increment();
    return;
  }
  const OpSeries& series = ops_.at(op);
  prometheus::Counter& jobs =
      code == absl::StatusCode::kOk
          ? *series.successes_by_device.at(report.device)
          : Jobs(op, report.device, code);
  jobs.Increment();
  if (report.launch_jobs > 1) series.coalesced->Increment();
  for (size_t i = 0; i < std::size(kPhases); ++i) {
    series.phases[i]->Observe(report.*kPhases[i].second);
  }
}

prometheus::Counter& JobMetrics::Jobs(const std::string& op,
                                      const std::string& device,
                                      absl::StatusCode code) {
  return jobs_.Add({{"op", op},
                    {"device", device},
                    {"code", absl::StatusCodeToString(code)}});
}

}  // namespace solvent::server
