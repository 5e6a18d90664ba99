#include "server/scheduler/dispatcher.h"

#include <algorithm>

namespace solvent::server {
namespace {

constexpr int64_t kClosed = -1;

bool MayRunOn(const Entry& job, int device) {
  return job.ticket.device.value_or(device) == device;
}

}  // namespace

Dispatcher::Dispatcher(std::vector<DeviceLedger>& devices)
    : devices_(devices),
      shares_(devices.size()),
      missed_turns_(devices.size()) {
  lines_.reserve(kPriorities);
  while (lines_.size() < kPriorities) lines_.emplace_back(device_count());
}

void Dispatcher::Add(Entry& job) { lines_[job.priority()].Join(job); }

void Dispatcher::Remove(Entry& job) {
  if (job.flow) {
    lines_[job.priority()].Leave(job);
  } else {
    holds_.erase(std::ranges::find(holds_, &job, &Match::job));
  }
}

std::vector<Decisions::Start> Dispatcher::StartWhatFits() {
  DropFutileHolds();
  std::vector<Decisions::Start> starts;
  while (true) {
    if (const std::optional<Match> holder = MatchAHolder()) {
      Remove(*holder->job);
      Launch(*holder, starts);  // It paid when it took its hold.
    } else if (const std::optional<Match> next = MatchANextJob()) {
      Serve(*next, starts);
    } else {
      return starts;
    }
  }
}

int64_t Dispatcher::known_flows() const {
  int64_t flows = 0;
  for (const WaitingLine& line : lines_) flows += line.known_flows();
  return flows;
}

void Dispatcher::DropFutileHolds() {
  for (auto hold = holds_.begin(); hold != holds_.end();) {
    if (hold->job->ticket.device_bytes >
        devices_[hold->device].usable_bytes()) {
      Add(*hold->job);
      hold = holds_.erase(hold);
    } else {
      ++hold;
    }
  }
}

std::optional<Dispatcher::Match> Dispatcher::MatchAHolder() const {
  for (auto hold = holds_.begin(); hold != holds_.end(); ++hold) {
    for (auto other = hold; other != holds_.end(); ++other) {
      const int device = other->device;
      if (HolderOf(device) == other->job && MayRunOn(*hold->job, device) &&
          devices_[device].CanStart(*hold->job)) {
        return Match{hold->job, device, true};
      }
    }
  }
  return std::nullopt;
}

const Entry* Dispatcher::HolderOf(int device) const {
  const auto hold = std::ranges::find(holds_, device, &Match::device);
  return hold == holds_.end() ? nullptr : hold->job;
}

std::optional<Dispatcher::Match> Dispatcher::MatchANextJob() const {
  if (holds_.empty() && std::ranges::all_of(lines_, &WaitingLine::empty)) {
    return std::nullopt;
  }
  std::optional<Match> ready;
  std::optional<Match> blocked;
  for (int device = 0; device < device_count(); ++device) {
    const auto beats = [&](const std::optional<Match>& best) {
      return !best || devices_[device].IsLessBusyThan(devices_[best->device]);
    };
    if (!beats(ready)) continue;
    const Match next = NextJobOf(device);
    std::optional<Match>& best = next.can_start ? ready : blocked;
    if (next.job && beats(best)) best = next;
  }
  return ready ? ready : blocked;
}

Dispatcher::Match Dispatcher::NextJobOf(int device) const {
  Openings openings = OpeningsOn(device);
  Entry* job = FirstToFill(device, openings);
  if (!job) return {};
  if (job->ticket.demand != Demand::kSlot) {
    return {job, device, devices_[device].CanStart(*job)};
  }
  // Streams pass every hold and long jobs pass none, so with one hold after
  // another, streams could have every long slot. A long job whose turn a stream
  // is about to take therefore holds the device next.
  if (job->kind == kLongSlot &&
      std::ranges::count(holds_, device, &Match::device) == 1) {
    openings.fill(kClosed);
    openings[kLongSlot] = openings[kLongJob] = devices_[device].usable_bytes();
    Entry* first = FirstToFill(device, openings);
    if (first->kind == kLongJob) return {first, device, false};
  }
  return {job, device, true};
}

Dispatcher::Openings Dispatcher::OpeningsOn(int device) const {
  const DeviceLedger& ledger = devices_[device];
  const Entry* holder = HolderOf(device);
  Openings openings;
  openings.fill(kClosed);

  // A ticket for no bytes and no slot takes nothing from a holder. So a stream
  // that will ask for a slot should take a byte at least: an endless run of
  // them would otherwise pass a hold forever.
  const int64_t room = ledger.room();
  openings[kMemoryOnly] = holder ? std::min<int64_t>(room, 0) : room;
  // A hold is made only with a slot free, when every kind can compete for it.
  if (!ledger.HasFreeSlot()) return openings;

  openings[kShortSlot] = kAnySize;
  if (ledger.TakesLongJobs()) openings[kLongSlot] = kAnySize;
  if (!holder) {
    openings[kShortJob] = openings[kMemoryOnly] = ledger.usable_bytes();
    if (ledger.TakesLongJobs()) openings[kLongJob] = ledger.usable_bytes();
  } else if (!ledger.CanStartSoon(*holder)) {
    // The holder waits for something lasting, so short jobs cost it little.
    openings[kShortJob] = room;
  }
  return openings;
}

Entry* Dispatcher::FirstToFill(int device, const Openings& openings) const {
  const DeviceLedger& ledger = devices_[device];
  const bool is_held = HolderOf(device) != nullptr;
  PriorityShares::ByAccount<Entry*> candidates{};
  const auto consider = [&](Entry* job) {
    if (!job) return;
    Entry*& first = candidates[job->priority()][IsLong(job->kind)];
    first = WaitingLine::Earlier(first, job);
  };
  for (const WaitingLine& line : lines_) {
    if (line.empty()) continue;
    for (const Kind kind : kEveryKind) {
      if (openings[kind] < 0 || !line.HasAny(device, kind)) continue;
      // This turns down two clients at most.
      consider(line.First(device, kind, openings[kind], [&](ClientId client) {
        return !IsLong(kind) || ledger.TakesLongJobsOf(client);
      }));
    }
  }
  // Other devices' holders compete here like any job. Were they to go first, a
  // device that makes one hold after another could take every slot of this one.
  for (const Match& hold : holds_) {
    const Entry& job = *hold.job;
    if (is_held && job.kind == kLongJob) continue;
    if (MayRunOn(job, device) &&
        job.ticket.device_bytes <= openings[job.kind] && ledger.CanStart(job)) {
      consider(hold.job);
    }
  }
  Entry* chosen = shares_[device][is_held].Choose(candidates);
  if (!chosen || !IsLong(chosen->kind)) return chosen;
  return MakeUpMissedTurn(device, *chosen, openings);
}

Entry* Dispatcher::FirstLongJob(int device, int priority) const {
  const auto first_of = [&](Kind kind) {
    return lines_[priority].First(device, kind, devices_[device].usable_bytes(),
                                  [](ClientId) { return true; });
  };
  return WaitingLine::Earlier(first_of(kLongJob), first_of(kLongSlot));
}

void Dispatcher::NoteMissedTurn(const Match& match) {
  const int priority = match.job->priority();
  const Entry* first = FirstLongJob(match.device, priority);
  bool& missed = missed_turns_[match.device][priority];
  missed =
      first && first != match.job &&
      (missed || !devices_[match.device].TakesLongJobsOf(first->ticket.client));
}

Entry* Dispatcher::MakeUpMissedTurn(int device, Entry& chosen,
                                    const Openings& openings) const {
  for (int priority = 0; priority < kPriorities; ++priority) {
    if (!missed_turns_[device][priority]) continue;
    Entry* first = FirstLongJob(device, priority);
    if (first && first->ticket.client == chosen.ticket.client &&
        openings[first->kind] >= 0) {
      return first;
    }
  }
  return &chosen;
}

void Dispatcher::Serve(const Match& match,
                       std::vector<Decisions::Start>& starts) {
  Entry& job = *match.job;
  PriorityShares& shares =
      shares_[match.device][HolderOf(match.device) != nullptr];
  const bool all_competed = devices_[match.device].HasFreeSlot();
  if (IsLong(job.kind)) NoteMissedTurn(match);
  if (job.flow) {
    lines_[job.priority()].TakeTurn(job);
  } else {
    Remove(job);
  }

  double seconds = job.charge();
  if (match.can_start) {
    seconds = Launch(match, starts);
  } else {
    holds_.push_back(match);
    // It has no cost of its own, but a hold is not free.
    if (job.kind == kMemoryOnly) seconds = kSliceSeconds;
  }
  if (all_competed)
    shares.Charge(job, seconds, AccountsWaitingFor(match.device));
}

// Riders of the leader's priority board first. Others only use what is left of
// the launch, which their priority does not pay for: its debt would grow with
// launches that it never chose, and starve its other jobs.
double Dispatcher::Launch(const Match& match,
                          std::vector<Decisions::Start>& starts) {
  Entry& leader = *match.job;
  DeviceLedger& device = devices_[match.device];
  leader.device = match.device;
  device.Reserve(leader, ++launches_);
  starts.push_back({.jobs = {leader.ticket.id}, .device = match.device});
  if (!leader.CanShareALaunch()) return leader.charge();

  double seconds = leader.charge();
  int64_t bytes_left =
      device.capacity().launch_bytes - leader.ticket.host_bytes;
  const auto board_from = [&](WaitingLine& line) {
    while (Entry* job =
               line.FirstInGroup(match.device, leader, device.room())) {
      if (job->ticket.host_bytes > bytes_left ||
          seconds + job->charge() > kLaunchSeconds) {
        return;
      }
      bytes_left -= job->ticket.host_bytes;
      seconds += job->charge();
      line.Ride(*job);
      job->device = match.device;
      device.ReserveBeside(*job, leader);
      starts.back().jobs.push_back(job->ticket.id);
    }
  };
  board_from(lines_[leader.priority()]);
  const double own_seconds = seconds;
  for (int priority = kPriorities - 1; priority >= 0; --priority) {
    if (priority != leader.priority()) board_from(lines_[priority]);
  }
  return own_seconds;
}

PriorityShares::ByAccount<bool> Dispatcher::AccountsWaitingFor(
    int device) const {
  PriorityShares::ByAccount<bool> waiting{};
  for (int priority = 0; priority < kPriorities; ++priority) {
    if (lines_[priority].empty()) continue;
    for (const Kind kind : kEveryKind) {
      if (lines_[priority].HasAny(device, kind)) {
        waiting[priority][IsLong(kind)] = true;
      }
    }
  }
  // They have left the line, but still compete for this device.
  for (const Match& hold : holds_) {
    if (hold.device != device && MayRunOn(*hold.job, device)) {
      waiting[hold.job->priority()][IsLong(hold.job->kind)] = true;
    }
  }
  return waiting;
}

}  // namespace solvent::server
