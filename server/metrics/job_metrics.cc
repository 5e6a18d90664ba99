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
                .Register(*registry_)),
      phases_(prometheus::BuildHistogram()
                  .Name("solvent_job_phase_seconds")
                  .Help("Time that jobs which started spent in each phase.")
                  .Register(*registry_)) {
  for (const std::string& op : ops) {
    for (const std::string& device : devices)
      Jobs(op, device, absl::StatusCode::kOk);
    for (const auto& [phase, seconds] : kPhases) Phase(op, phase);
  }
}

void JobMetrics::Record(const std::string& op, absl::StatusCode code,
                        const JobReport& report) {
  const bool started = !report.device.empty();
  Jobs(op, started ? report.device : "none", code).Increment();
  if (!started) return;
  for (const auto& [phase, seconds] : kPhases) {
    Phase(op, phase).Observe(report.*seconds);
  }
}

prometheus::Counter& JobMetrics::Jobs(const std::string& op,
                                      const std::string& device,
                                      absl::StatusCode code) {
  return jobs_.Add({{"op", op},
                    {"device", device},
                    {"code", absl::StatusCodeToString(code)}});
}

prometheus::Histogram& JobMetrics::Phase(const std::string& op,
                                         const char* phase) {
  return phases_.Add({{"op", op}, {"phase", phase}},
                     prometheus::Histogram::BucketBoundaries{
                         1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1,
                         0.3, 1, 3, 10, 30, 100});
}

}  // namespace solvent::server
