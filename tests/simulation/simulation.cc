#include "tests/simulation/simulation.h"

#include <algorithm>
#include <map>

#include <gtest/gtest.h>

#include "tests/simulation/model.h"

namespace solvent::server {
namespace {

// Stands in for the server: it calls Decide when the scheduler's contract asks
// for it and at no other time, so a lost wake-up leaves a job stranded.
class Simulation {
 public:
  explicit Simulation(const Scenario& scenario)
      : jobs_(scenario.jobs),
        scheduler_(scenario.devices, scenario.limits),
        model_(scenario.devices, scenario.limits),
        outcomes_(jobs_.size()) {
    for (JobId job = 0; job < jobs_.size(); ++job) {
      Schedule(jobs_[job].arrival, &Simulation::Admit, job);
      if (jobs_[job].cancel) {
        Schedule(*jobs_[job].cancel, &Simulation::Cancel, job);
      }
    }
  }

  std::vector<Outcome> Run() {
    while (!events_.empty() && !::testing::Test::HasFailure()) {
      Step();
      model_.ExpectSameAccounts(scheduler_);
    }
    // With the accounts the same, this puts every reservation at zero.
    EXPECT_TRUE(model_.IsEmpty()) << "some jobs never ended";
    return outcomes_;
  }

 private:
  using Handler = void (Simulation::*)(JobId);

  struct Event {
    Handler handler;
    JobId job;
  };

  void Schedule(TimePoint time, Handler handler, JobId job) {
    events_.emplace(time, Event{handler, job});
  }

  // On a tie the event goes first, to free a device just as a job expires.
  void Step() {
    const auto [time, event] = *events_.begin();
    now_ = std::min(time, scheduler_.NextDeadline().value_or(time));
    if (now_ < time) return Decide();
    events_.erase(events_.begin());
    (this->*event.handler)(event.job);
  }

  void Admit(JobId job) {
    Ticket ticket = jobs_[job].ticket;
    ticket.id = job;
    const absl::Status status = scheduler_.Admit(ticket);
    model_.OnAdmit(ticket, status);
    if (status.ok()) {
      Schedule(now_ + jobs_[job].upload, &Simulation::Enqueue, job);
    } else {
      outcomes_[job].fate =
          absl::IsUnavailable(status) ? Fate::kRefused : Fate::kTooLarge;
    }
  }

  void Enqueue(JobId job) {
    if (!model_.IsStaging(job)) return;  // Cancelled during its upload.
    scheduler_.Enqueue(job);
    model_.OnEnqueue(job);
    Decide();
  }

  void Cancel(JobId job) {
    const bool cancelled = scheduler_.Cancel(job);
    model_.OnCancel(job, cancelled);
    if (cancelled) End(job, Fate::kCancelled);
    Decide();
  }

  void Finish(JobId job) {
    scheduler_.Finish(job);
    model_.OnFinish(job);
    End(job, Fate::kDone);
    Decide();
  }

  void Release(JobId job) {
    scheduler_.Release(job);
    model_.OnRelease(job);
  }

  void Decide() {
    const Decisions decisions = scheduler_.Decide(now_);
    model_.OnDecide(now_, decisions);
    for (const JobId job : decisions.expired) End(job, Fate::kExpired);
    for (const auto& [job, device] : decisions.starts) {
      outcomes_[job].start = now_;
      Schedule(now_ + jobs_[job].run, &Simulation::Finish, job);
    }
  }

  void End(JobId job, Fate fate) {
    EXPECT_EQ(outcomes_[job].fate, Fate::kUnknown)
        << "job " << job << " ends twice";
    outcomes_[job].fate = fate;
    Schedule(now_ + jobs_[job].download, &Simulation::Release, job);
  }

  const std::vector<SimulatedJob>& jobs_;
  Scheduler scheduler_;
  Model model_;
  std::vector<Outcome> outcomes_;
  std::multimap<TimePoint, Event> events_;
  TimePoint now_;
};

}  // namespace

std::vector<Outcome> Simulate(const Scenario& scenario) {
  return Simulation(scenario).Run();
}

}  // namespace solvent::server
