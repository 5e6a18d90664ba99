#include "server/scheduler/dispatcher.h"

#include <algorithm>

namespace solvent::server {
namespace {

constexpr int64_t kClosed = -1;

bool CanStart(const DeviceLedger& device, const Entry& job) {
  // A next job has its slot, and that is all that such a ticket needs.
  return job.ticket.demand == Demand::kSlot || device.CanStart(job);
}

}  // namespace

Dispatcher::Dispatcher(std::vector<DeviceLedger>& devices)
    : devices_(devices), shares_(devices.size()) {
  lines_.reserve(kPriorities);
  while (lines_.size() < kPriorities) lines_.emplace_back(device_count());
}

void Dispatcher::Add(Entry& job) {
  const auto is_too_small = [&](const DeviceLedger& device) {
    return !job.ticket.device &&
           device.usable_bytes() < job.ticket.device_bytes;
  };
  lines_[job.priority()].Join(
      job, static_cast<int>(std::ranges::count_if(devices_, is_too_small)));
}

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
      continue;
    }
    const std::optional<Match> next = MatchFromTheLine();
    if (!next) return starts;
    Entry& job = *next->job;
    lines_[job.priority()].TakeTurn(job);
    if (CanStart(devices_[next->device], job)) {
      ChargePriority(*next, Launch(*next, starts));
    } else {
      holds_.push_back(*next);
      ChargePriority(*next, job.charge());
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

// A holder takes any device that frees first. Only an older hold can bar it.
std::optional<Dispatcher::Match> Dispatcher::MatchAHolder() const {
  for (auto hold = holds_.begin(); hold != holds_.end(); ++hold) {
    const Entry& job = *hold->job;
    std::optional<int> best;
    for (int device = 0; device < device_count(); ++device) {
      if (job.ticket.device.value_or(device) != device ||
          !devices_[device].CanStart(job)) {
        continue;
      }
      if (std::ranges::count(holds_.begin(), hold, device, &Match::device) &&
          job.ticket.device_bytes > OpeningsOn(device)[job.kind]) {
        continue;
      }
      if (!best || devices_[device].IsLessBusyThan(devices_[*best])) {
        best = device;
      }
    }
    if (best) return Match{hold->job, *best};
  }
  return std::nullopt;
}

std::optional<Dispatcher::Match> Dispatcher::MatchFromTheLine() const {
  if (std::ranges::all_of(lines_, &WaitingLine::empty)) return std::nullopt;
  std::optional<Match> ready;
  std::optional<Match> blocked;
  for (int device = 0; device < device_count(); ++device) {
    const auto beats = [&](const std::optional<Match>& best) {
      return !best || devices_[device].IsLessBusyThan(devices_[best->device]);
    };
    if (!beats(ready)) continue;
    Entry* job = NextJobOf(device);
    if (!job) continue;
    std::optional<Match>& best =
        CanStart(devices_[device], *job) ? ready : blocked;
    if (beats(best)) best = Match{job, device};
  }
  return ready ? ready : blocked;
}

Entry* Dispatcher::NextJobOf(int device) const {
  const Openings openings = OpeningsOn(device);
  // A holder may be waiting for the memory of streams, so whatever their
  // priority, short jobs must not pass them too.
  if (HolderOf(device)) {
    Openings for_streams = openings;
    for_streams[kShortJob] = kClosed;
    if (Entry* job = FirstToFill(device, for_streams)) return job;
  }
  return FirstToFill(device, openings);
}

Entry* Dispatcher::FirstToFill(int device, const Openings& openings) const {
  PriorityShares::ByAccount<Entry*> candidates{};
  for (int priority = 0; priority < kPriorities; ++priority) {
    const WaitingLine& line = lines_[priority];
    if (line.empty()) continue;
    for (const Kind kind : kEveryKind) {
      if (openings[kind] < 0 || !line.HasAny(device, kind)) continue;
      // This turns down two clients at most.
      const auto is_allowed = [&](ClientId client) {
        return !IsLong(kind) || devices_[device].TakesLongJobsOf(client);
      };
      Entry*& first = candidates[priority][IsLong(kind)];
      first = WaitingLine::Earlier(
          first, line.First(device, kind, openings[kind], is_allowed));
    }
  }
  return shares_[device].Choose(candidates);
}

Dispatcher::Openings Dispatcher::OpeningsOn(int device) const {
  const DeviceLedger& ledger = devices_[device];
  const Entry* holder = HolderOf(device);
  Openings openings;
  openings.fill(kClosed);

  // A ticket for no bytes and no slot takes nothing from a holder.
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

const Entry* Dispatcher::HolderOf(int device) const {
  const auto hold = std::ranges::find(holds_, device, &Match::device);
  return hold == holds_.end() ? nullptr : hold->job;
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

void Dispatcher::ChargePriority(const Match& match, double seconds) {
  PriorityShares::ByAccount<bool> waiting{};
  for (int priority = 0; priority < kPriorities; ++priority) {
    if (lines_[priority].empty()) continue;
    for (const Kind kind : kEveryKind) {
      if (lines_[priority].HasAny(match.device, kind)) {
        waiting[priority][IsLong(kind)] = true;
      }
    }
  }
  shares_[match.device].Charge(*match.job, seconds, waiting);
}

}  // namespace solvent::server
