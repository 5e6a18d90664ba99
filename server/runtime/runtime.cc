#include "server/runtime/runtime.h"

#include <algorithm>
#include <utility>

#include <absl/memory/memory.h>

#include "kernels/core/errors.h"

namespace solvent::server {
namespace {

using kernels::Error;
using kernels::HostSpan;
using kernels::Reason;

// Each worker's staging for shared launches, beside the queue's.
constexpr int64_t kWorkerStagingBytes = 4 << 20;

// Leaves `ticket` asking for memory alone, and returns the one for the slot.
Ticket SplitOffComputation(Ticket& ticket) {
  ticket.demand = Demand::kMemory;
  return {.cost_seconds = std::exchange(ticket.cost_seconds, 0),
          .deadline = ticket.deadline,
          .priority = ticket.priority,
          .client = ticket.client,
          .demand = Demand::kSlot};
}

absl::Status CancelledInQueue() {
  return Error(Reason::kCancelled, "the job was cancelled in the queue");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Runtime>> Runtime::Start(
    std::vector<DeviceSpec> devices, const RuntimeLimits& limits) {
  auto self = absl::WrapUnique(new Runtime);
  SOLVENT_ASSIGN_OR_RETURN(
      self->staging_,
      HostPool::Create(limits.queue.bytes +
                       std::ssize(devices) * kWorkerStagingBytes));
  self->pool_.staging = StagingRulesFor(limits.queue.bytes);

  std::vector<DeviceCapacity> capacities;
  for (DeviceSpec& spec : devices) {
    const Worker::Staging staging{self->staging_->whole(),
                                  *self->staging_->Take(kWorkerStagingBytes)};
    SOLVENT_ASSIGN_OR_RETURN(
        std::unique_ptr<Worker> worker,
        Worker::Start(std::move(spec), staging,
                      std::bind_front(&Runtime::Finish, self.get(),
                                      static_cast<int>(capacities.size()))));
    const DeviceInfo& info = worker->info();
    capacities.push_back(
        {.bytes = info.memory_bytes,
         .slots = info.streams,
         .resident_bytes = static_cast<int64_t>(
             limits.resident_share * static_cast<double>(info.memory_bytes)),
         .launch_bytes = worker->launch_bytes()});
    self->pool_.devices.push_back(
        {worker->name(), info.kind, capacities.back()});
    self->workers_.push_back(std::move(worker));
  }
  self->finished_jobs_.resize(capacities.size());
  self->scheduler_.emplace(capacities, limits.queue);
  self->timer_ = std::thread(&Runtime::ExpireJobs, self.get());
  return self;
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
                                           const JobTerms& terms) {
  // Declared before the lock, which its resident inputs may take as they go.
  SOLVENT_ASSIGN_OR_RETURN(std::unique_ptr<Job> job,
                           PrepareJob(std::move(plan), terms, pool_));
  Ticket ticket = TicketFor(*job, terms, pool_);
  Entry entry{.job = job.get()};
  if (job->layout.relays()) entry.computation = SplitOffComputation(ticket);
  const int64_t kept_bytes = job->layout.kept_bytes;

  std::unique_lock lock(mutex_);
  if (!admitting_) {
    return Error(Reason::kDraining, "the server is shutting down");
  }
  if (kept_bytes > 0) {
    if (!job->device)
      ticket.device = job->device = scheduler_->RoomiestDevice();
    SOLVENT_RETURN_IF_ERROR(
        kernels::Within(DeviceName(*job->device),
                        scheduler_->AddResident(*job->device, kept_bytes)));
  }
  job->id = ticket.id = NewId();
  const absl::StatusOr<HostSpan> staging = Reserve(ticket);
  if (!staging.ok()) {
    if (kept_bytes > 0) scheduler_->RemoveResident(*job->device, kept_bytes);
    return staging.status();
  }
  job->staging = *staging;
  MakeKeptArrays(*job);
  jobs_.emplace(job->id, std::move(entry));
  // A waiting job may have just lost its room.
  if (kept_bytes > 0) Dispatch(std::move(lock));
  return AdmittedJob(job.release(), [this](Job* owned) { Release(owned); });
}

void Runtime::Bind(Job& job, Done done) {
  Enqueue(job, /*for_memory=*/true, std::move(done));
}

void Runtime::Submit(Job& job, Done done) {
  Enqueue(job, /*for_memory=*/false, std::move(done));
}

void Runtime::Cancel(JobId id) {
  std::unique_lock lock(mutex_);
  const auto found = jobs_.find(id);
  if (found == jobs_.end()) return;
  Entry& entry = found->second;
  entry.job->cancelled = true;
  if (!entry.done ||
      !scheduler_->Cancel(entry.bound ? entry.computation.id : id)) {
    return;
  }
  Dispatch(std::move(lock),
           {{std::exchange(entry.done, nullptr), CancelledInQueue()}});
}

absl::StatusOr<StagingLoan> Runtime::LendRing(int64_t bytes, ClientId client) {
  const int64_t enough = kernels::RoundUp(std::max<int64_t>(bytes, 1),
                                          kRingPieces * kernels::kAlignment);
  const std::lock_guard lock(mutex_);
  const JobId id = NewId();
  SOLVENT_ASSIGN_OR_RETURN(
      const HostSpan memory,
      Reserve({.id = id,
               .host_bytes = std::min(enough, pool_.staging.ring_bytes),
               .client = client}));
  scheduler_->Cancel(id);  // It keeps its bytes, but needs no place in line.
  return StagingLoan(new HostSpan(memory), [this, id](HostSpan* lent) {
    const std::unique_ptr<HostSpan> owned(lent);
    const std::lock_guard lock(mutex_);
    scheduler_->Release(id);
    staging_->Return(*lent);
  });
}

void Runtime::Move(Transfer transfer) {
  Worker& worker = *workers_[transfer.array.device];
  worker.Send(std::move(transfer));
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
    const DeviceLoad held = scheduler_->load(device);
    load.workers.push_back(
        {.name = worker.name(),
         .info = worker.info(),
         .cores = worker.cores(),
         .reserved_bytes = held.reserved_bytes,
         .resident_bytes = held.resident_bytes,
         .resident_limit_bytes = pool_.devices[device].capacity.resident_bytes,
         .running_jobs = held.running_jobs,
         .finished_jobs = finished_jobs_[device],
         .busy_seconds = worker.busy_seconds()});
  }
  return load;
}

absl::StatusOr<HostSpan> Runtime::Reserve(const Ticket& ticket) {
  SOLVENT_RETURN_IF_ERROR(scheduler_->Admit(ticket));
  if (const auto staging = staging_->Take(ticket.host_bytes)) return *staging;
  scheduler_->Cancel(ticket.id);
  scheduler_->Release(ticket.id);
  return Error(Reason::kQueueFull, "the queue has no ", ticket.host_bytes,
               " bytes free in one piece for now");
}

void Runtime::MakeKeptArrays(Job& job) {
  job.first_array = next_array_;
  next_array_ += job.plan.values().size();
  for (const ValueId value : job.plan.kept()) {
    if (job.layout.places[value].storage == Storage::kResident) {
      job.kept.push_back(job.plan.values()[value].resident);
      continue;
    }
    job.kept.emplace_back(new StoredArray(job.Stored(value)),
                          [this](const StoredArray* array) {
                            FreeResident(*absl::WrapUnique(array));
                          });
  }
}

void Runtime::Start(const Decisions::Start& start, Endings& endings) {
  if (Entry& entry = EntryOf(start.jobs.front());
      entry.job->layout.relays() && !entry.bound) {
    entry.bound = true;
    Job& job = *entry.job;
    entry.computation.device = job.device = start.device;
    job.report.queue_seconds = SecondsBetween(job.submitted, Clock::now());
    endings.push_back({std::exchange(entry.done, nullptr), absl::OkStatus()});
    return;
  }
  Launch launch;
  launch.reserve(start.jobs.size());
  for (const JobId ticket : start.jobs) launch.push_back(EntryOf(ticket).job);
  workers_[start.device]->Send(std::move(launch));
}

void Runtime::Enqueue(Job& job, bool for_memory, Done done) {
  std::unique_lock lock(mutex_);
  if (job.cancelled) {
    Dispatch(std::move(lock), {{std::move(done), CancelledInQueue()}});
    return;
  }
  Entry& entry = jobs_.at(job.id);
  entry.done = std::move(done);
  job.submitted = Clock::now();
  JobId ticket = job.id;
  if (job.layout.relays() && !for_memory) {
    ticket = entry.computation.id = job.id + 1;
    scheduler_->Admit(entry.computation).IgnoreError();  // Never refused.
  }
  scheduler_->Enqueue(ticket);
  Dispatch(std::move(lock));
}

void Runtime::Finish(int device, std::vector<Outcome> outcomes) {
  Endings endings;
  endings.reserve(outcomes.size());
  std::unique_lock lock(mutex_);
  finished_jobs_[device] += std::ssize(outcomes);
  for (Outcome& outcome : outcomes) {
    Entry& entry = jobs_.at(outcome.job->id);
    scheduler_->Finish(entry.bound ? entry.computation.id : outcome.job->id);
    endings.push_back(
        {std::exchange(entry.done, nullptr), std::move(outcome.status)});
  }
  Dispatch(std::move(lock), std::move(endings));
}

void Runtime::Release(Job* job) {
  const std::unique_ptr<Job> owned(job);  // Goes after the lock does.
  std::unique_lock lock(mutex_);
  const auto node = jobs_.extract(job->id);
  const Entry& entry = node.mapped();
  if (entry.computation.id != 0) scheduler_->Release(entry.computation.id);
  if (entry.bound) {
    for (ValueId value = 0; value < std::ssize(job->layout.places); ++value) {
      if (job->layout.places[value].storage != Storage::kRelayed) continue;
      workers_[*job->device]->Send(Worker::FreeArray{job->Stored(value).id});
    }
    scheduler_->Finish(job->id);
  }
  scheduler_->Cancel(job->id);  // In case it was never queued.
  scheduler_->Release(job->id);
  staging_->Return(job->staging);
  if (entry.bound) Dispatch(std::move(lock));
}

void Runtime::FreeResident(const StoredArray& array) {
  std::unique_lock lock(mutex_);
  workers_[array.device]->Send(Worker::FreeArray{array.id});
  scheduler_->RemoveResident(array.device, ResidentBytes(array.spec));
  Dispatch(std::move(lock));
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

void Runtime::Dispatch(std::unique_lock<std::mutex> lock, Endings endings) {
  Decisions decisions = scheduler_->Decide(Clock::now());
  for (const Decisions::Start& start : decisions.starts) Start(start, endings);
  const auto end = [&](JobId ticket, absl::Status status) {
    endings.push_back(
        {std::exchange(EntryOf(ticket).done, nullptr), std::move(status)});
  };
  for (const JobId ticket : decisions.expired) {
    end(ticket,
        Error(Reason::kDeadlineExceeded, "the deadline passed in the queue"));
  }
  for (Decisions::Refusal& refusal : decisions.refused) {
    end(refusal.job, std::move(refusal.status));
  }
  if (const auto due = scheduler_->NextDeadline(); due && *due < timer_due_) {
    timer_wake_.notify_one();
  }
  lock.unlock();

  for (Ending& ending : endings) ending.done(std::move(ending.status));
}

}  // namespace solvent::server
