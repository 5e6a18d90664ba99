#include "server/runtime/runtime.h"

#include <algorithm>
#include <utility>

#include <absl/memory/memory.h>

#include "kernels/core/errors.h"

namespace solvent::server {

using kernels::Error;
using kernels::Reason;

absl::StatusOr<std::unique_ptr<Runtime>> Runtime::Start(
    std::vector<DeviceSpec> devices, QueueLimits limits) {
  auto runtime = absl::WrapUnique(new Runtime);
  SOLVENT_ASSIGN_OR_RETURN(runtime->staging_, HostPool::Create(limits.bytes));

  std::vector<DeviceCapacity> capacities;
  for (DeviceSpec& spec : devices) {
    const auto finish = [self = runtime.get(),
                         device = static_cast<int>(capacities.size())](
                            Job& job, absl::Status status) {
      self->Finish(device, job, std::move(status));
    };
    SOLVENT_ASSIGN_OR_RETURN(
        std::unique_ptr<Worker> worker,
        Worker::Start(std::move(spec), runtime->staging_->whole(), finish));
    capacities.push_back({worker->info().memory_bytes, worker->info().streams});
    runtime->workers_.push_back(std::move(worker));
  }
  runtime->finished_jobs_.resize(capacities.size());
  runtime->scheduler_.emplace(std::move(capacities), limits);
  runtime->timer_ = std::thread(&Runtime::ExpireJobs, runtime.get());
  return runtime;
}

Runtime::~Runtime() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  timer_wake_.notify_one();
  if (timer_.joinable()) timer_.join();
  while (!workers_.empty()) workers_.pop_back();
}

absl::StatusOr<AdmittedJob> Runtime::Admit(JobPlan plan,
                                           Clock::time_point deadline) {
  Ticket ticket = TicketFor(plan, deadline);
  auto job = std::make_unique<Job>();
  job->plan = std::move(plan);
  job->deadline = deadline;

  const std::lock_guard lock(mutex_);
  if (!admitting_)
    return Error(Reason::kDraining, "the server is shutting down");
  job->id = ticket.id = ++last_id_;
  SOLVENT_RETURN_IF_ERROR(scheduler_->Admit(ticket));
  const std::optional<kernels::HostSpan> staging =
      staging_->Take(ticket.host_bytes);
  if (!staging) {
    scheduler_->Cancel(ticket.id);
    scheduler_->Release(ticket.id);
    return Error(Reason::kQueueFull, "the queue has no ", ticket.host_bytes,
                 " bytes free in one piece for now");
  }
  job->staging = *staging;
  jobs_.emplace(job->id, job.get());
  return AdmittedJob(job.release(), [this](Job* owned) { Release(owned); });
}

void Runtime::Submit(Job& job, std::function<void(absl::Status)> done) {
  std::unique_lock lock(mutex_);
  job.done = std::move(done);
  job.submitted = Clock::now();
  scheduler_->Enqueue(job.id);
  Dispatch(std::move(lock));
}

void Runtime::Cancel(JobId id) {
  std::unique_lock lock(mutex_);
  const auto found = jobs_.find(id);
  if (found == jobs_.end()) return;
  Job& job = *found->second;
  job.cancelled = true;
  if (!scheduler_->Cancel(id)) return;
  Dispatch(
      std::move(lock),
      Ending{std::move(job.done),
             Error(Reason::kCancelled, "the job was cancelled in the queue")});
}

void Runtime::StopAdmitting() {
  const std::lock_guard lock(mutex_);
  admitting_ = false;
}

RuntimeLoad Runtime::Load() const {
  const std::lock_guard lock(mutex_);
  RuntimeLoad load{.queue_jobs = scheduler_->queued_jobs(),
                   .queue_bytes = scheduler_->queued_bytes()};
  for (int device = 0; device < std::ssize(workers_); ++device) {
    const Worker& worker = *workers_[device];
    const DeviceLoad reserved = scheduler_->load(device);
    load.workers.push_back({.name = worker.name(),
                            .info = worker.info(),
                            .cores = worker.cores(),
                            .reserved_bytes = reserved.reserved_bytes,
                            .running_jobs = reserved.running_jobs,
                            .finished_jobs = finished_jobs_[device],
                            .busy_seconds = worker.busy_seconds()});
  }
  return load;
}

Ticket Runtime::TicketFor(const JobPlan& plan,
                          Clock::time_point deadline) const {
  Ticket ticket{
      .host_bytes = std::max(plan.staging_bytes(), kernels::kAlignment),
      .deadline = deadline};
  // The device is not chosen yet, so a mixed pool plans for its worst case.
  for (const auto kind :
       {kernels::DeviceKind::kCpu, kernels::DeviceKind::kCuda}) {
    const auto is_of_kind = [&](const auto& worker) {
      return worker->info().kind == kind;
    };
    if (std::ranges::none_of(workers_, is_of_kind)) continue;
    const JobNeeds needs = plan.NeedsOn(kind);
    ticket.device_bytes = std::max(ticket.device_bytes, needs.device_bytes);
    ticket.cost_seconds = std::max(ticket.cost_seconds, needs.seconds);
  }
  return ticket;
}

void Runtime::Finish(int device, Job& job, absl::Status status) {
  std::unique_lock lock(mutex_);
  ++finished_jobs_[device];
  scheduler_->Finish(job.id);
  Dispatch(std::move(lock), Ending{std::move(job.done), std::move(status)});
}

void Runtime::Release(Job* job) {
  const std::unique_ptr<Job> owned(job);
  const std::lock_guard lock(mutex_);
  scheduler_->Cancel(job->id);  // In case it was never submitted.
  scheduler_->Release(job->id);
  staging_->Return(job->staging);
  jobs_.erase(job->id);
}

void Runtime::ExpireJobs() {
  while (true) {
    std::unique_lock lock(mutex_);
    if (stopping_) return;
    timer_due_ = scheduler_->NextDeadline().value_or(Clock::time_point::max());
    timer_wake_.wait_until(lock, timer_due_);
    Dispatch(std::move(lock));
  }
}

void Runtime::Dispatch(std::unique_lock<std::mutex> lock,
                       std::optional<Ending> ended) {
  const Decisions decisions = scheduler_->Decide(Clock::now());
  for (const Decisions::Start& start : decisions.starts) {
    workers_[start.device]->Assign(*jobs_.at(start.job));
  }
  std::vector<std::function<void(absl::Status)>> expired;
  expired.reserve(decisions.expired.size());
  for (const JobId id : decisions.expired) {
    expired.push_back(std::move(jobs_.at(id)->done));
  }
  if (const auto due = scheduler_->NextDeadline(); due && *due < timer_due_) {
    timer_wake_.notify_one();
  }
  lock.unlock();

  if (ended) ended->done(std::move(ended->status));
  for (const auto& done : expired) {
    done(Error(Reason::kDeadlineExceeded, "the deadline passed in the queue"));
  }
}

}  // namespace solvent::server
