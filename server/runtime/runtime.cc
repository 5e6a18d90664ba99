#include "server/runtime/runtime.h"

#include <algorithm>
#include <utility>

#include <absl/memory/memory.h>

#include "kernels/core/errors.h"

namespace solvent::server {
namespace {

using kernels::HostSpan;

// Each worker's staging for shared launches, beside the queue's.
constexpr int64_t kWorkerStagingBytes = 4 << 20;

}  // namespace

absl::StatusOr<std::unique_ptr<Runtime>> Runtime::Start(
    std::vector<DeviceSpec> devices, const RuntimeLimits& limits) {
  auto self = absl::WrapUnique(new Runtime);
  SOLVENT_ASSIGN_OR_RETURN(
      self->staging_,
      HostPool::Create(limits.queue.bytes +
                       std::ssize(devices) * kWorkerStagingBytes));
  for (DeviceSpec& spec : devices) {
    const Worker::Staging staging{self->staging_->whole(),
                                  *self->staging_->Take(kWorkerStagingBytes)};
    const auto device = static_cast<int>(self->workers_.size());
    SOLVENT_ASSIGN_OR_RETURN(
        self->workers_.emplace_back(),
        Worker::Start(std::move(spec), staging,
                      std::bind_front(&Runtime::Finish, self.get(), device)));
  }
  self->OpenBoard(limits);
  return self;
}

Runtime::~Runtime() {
  timer_.Stop();
  desk_.Call([] {});  // The last frees reach their workers.
  while (!workers_.empty()) workers_.pop_back();
}

absl::StatusOr<AdmittedJob> Runtime::Admit(JobPlan plan,
                                           const JobTerms& terms) {
  SOLVENT_ASSIGN_OR_RETURN(std::unique_ptr<Job> job,
                           PrepareJob(std::move(plan), terms, pool_));
  Ticket ticket = TicketFor(*job, terms, pool_);
  job->estimated_seconds = ticket.cost_seconds;
  absl::Status admission;
  desk_.Call([&] { admission = board_->Admit(*job, std::move(ticket)); });
  SOLVENT_RETURN_IF_ERROR(admission);
  MakeKeptArrays(*job);
  return AdmittedJob(job.release(), [this](Job* owned) {
    desk_.Post([this, id = owned->id] { board_->Release(id); });
    delete owned;
  });
}

void Runtime::Submit(Job& job, Done done) {
  job.submitted = Clock::now();
  desk_.Post([this, id = job.id, done = std::move(done)]() mutable {
    board_->Enqueue(id, std::move(done));
  });
}

void Runtime::Cancel(JobId id) {
  desk_.Post([this, id] { board_->Cancel(id); });
}

absl::StatusOr<StagingLoan> Runtime::LendRing(int64_t bytes, ClientId client) {
  const int64_t ring_bytes =
      std::min(kernels::RoundUp(std::max<int64_t>(bytes, 1),
                                kRingPieces * kernels::kAlignment),
               pool_.staging.ring_bytes);
  absl::StatusOr<JobBoard::Loan> loan;
  desk_.Call([&] { loan = board_->Lend(ring_bytes, client); });
  SOLVENT_RETURN_IF_ERROR(loan.status());
  return LoanOf(loan->id, loan->memory);
}

StagingLoan Runtime::ShareStaging(const Job& job) {
  desk_.Post([this, id = job.id] { board_->ShareStaging(id); });
  return LoanOf(job.id, job.staging);
}

void Runtime::Move(Transfer transfer) {
  Worker& worker = *workers_[transfer.array.device];
  worker.Send(std::move(transfer));
}

void Runtime::StopAdmitting() {
  desk_.Call([this] { board_->StopAdmitting(); });
}

RuntimeLoad Runtime::Load() const {
  RuntimeLoad load;
  for (const std::unique_ptr<Worker>& worker : workers_) {
    load.workers.push_back({.name = worker->name(),
                            .info = worker->info(),
                            .cores = worker->cores(),
                            .busy_seconds = worker->busy_seconds()});
  }
  desk_.Call([&] { board_->Describe(load); });
  return load;
}

void Runtime::OpenBoard(const RuntimeLimits& limits) {
  pool_.staging = StagingRulesFor(limits.queue.bytes);
  for (const std::unique_ptr<Worker>& worker : workers_) {
    const DeviceInfo& info = worker->info();
    const DeviceCapacity capacity{
        .bytes = info.memory_bytes,
        .slots = info.streams,
        .resident_bytes = static_cast<int64_t>(
            limits.resident_share * static_cast<double>(info.memory_bytes)),
        .launch_bytes = worker->launch_bytes()};
    pool_.devices.push_back({worker->name(), info.kind, capacity});
  }
  const auto send = [this](int device, Worker::Order order) {
    workers_[device]->Send(std::move(order));
  };
  const auto end = [this](Done done, absl::Status status) {
    desk_.Afterwards(std::bind_front(std::move(done), std::move(status)));
  };
  board_.emplace(pool_, limits.queue, *staging_, JobBoard::Hooks{send, end});
}

StagingLoan Runtime::LoanOf(JobId id, HostSpan memory) {
  return {new HostSpan(memory), [this, id](HostSpan* owned) {
            desk_.Post([this, id] { board_->Release(id); });
            delete owned;
          }};
}

void Runtime::MakeKeptArrays(Job& job) {
  const auto free = [this](const StoredArray* owned) {
    desk_.Post([this, array = *owned] { board_->FreeResident(array); });
    delete owned;
  };
  for (const ValueId value : job.plan.kept()) {
    job.kept.push_back(
        job.layout.places[value].storage == Storage::kResident
            ? job.plan.values()[value].resident
            : ResidentRef(new StoredArray(job.Stored(value)), free));
  }
}

void Runtime::Finish(int device, std::vector<Outcome> outcomes) {
  desk_.Post([this, device, outcomes = std::move(outcomes)]() mutable {
    for (Outcome& outcome : outcomes) {
      board_->Finish(device, outcome.job->id, std::move(outcome.status));
    }
  });
}

void Runtime::Settle() {
  if (!board_) return;  // A device failed to open.
  if (const auto due = board_->Dispatch()) timer_.NoLaterThan(*due);
}

}  // namespace solvent::server
