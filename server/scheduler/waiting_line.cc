#include "server/scheduler/waiting_line.h"

#include <algorithm>
#include <functional>
#include <string>

namespace solvent::server {
namespace {

double TimeOf(const Flow& flow) { return flow.node.key().first; }

const Place& PlaceOf(const Entry& job) {
  return job.flow ? job.flow->node.key() : job.last_place;
}

Flow::Key KeyOf(const Entry& job, bool apart) {
  return {job.ticket.client, RowOf(job.ticket.device), job.kind, apart};
}

}  // namespace

void WaitingLine::JoinFlow(Entry& job, bool apart) {
  const Ticket& ticket = job.ticket;
  const Flow::Key key = KeyOf(job, apart);
  const auto [found, is_new] = flows_.try_emplace(key);
  Flow& flow = found->second;
  Flow::Tree& lane = LaneOf(job);

  const bool was_empty = flow.jobs.empty();
  flow.jobs.Insert(job.by_age, job, job.turn, ticket.device_bytes);
  job.flow = &flow;
  if (was_empty) {
    if (!is_new) debtors_.Erase(flow.node);
    flow.key = key;
    flow.waiting_seconds = 0;
    flow.paid_until = std::max(flow.paid_until, clock_);
    ++widths_[ticket.client];
    ++waiting_flows_;
    PlaceFlow(flow, lane, flow.paid_until);
  } else if (ticket.device_bytes < flow.node.bytes() ||
             job.turn < flow.node.key().second) {
    lane.Erase(flow.node);
    PlaceFlow(flow, lane, TimeOf(flow));
  }

  if (job.CanShareALaunch()) {
    rows_[RowOf(ticket.device)].groups.Insert(
        job.by_group, job,
        {std::hash<std::string>()(ticket.group),
         flow.paid_until + flow.waiting_seconds, job.turn},
        ticket.device_bytes);
  }
  flow.waiting_seconds += job.charge();
}

void WaitingLine::Leave(Entry& job) { Remove(job, TimeOf(*job.flow)); }

void WaitingLine::TakeTurn(Entry& job) {
  Flow& flow = *job.flow;
  Entry& oldest = *flow.jobs.First();
  job.last_place = PlaceOf(job);
  clock_ = std::max(clock_, TimeOf(flow));
  flow.paid_until = std::max(flow.paid_until, clock_) + PriceOf(job);
  // New flows join at the clock, so an endless run of them has to move it.
  if (std::exchange(flow.is_new, false)) {
    clock_ += std::min(job.charge(), kSliceSeconds) / waiting_flows_;
  }
  Remove(job, flow.paid_until);
  if (&oldest != &job) SetApart(oldest);
}

// A job that smaller ones of its own flow overtake gets a place of its own, or
// they could spend every turn of the flow. One at a time is enough.
void WaitingLine::SetApart(Entry& job) {
  const auto found = flows_.find(KeyOf(job, /*apart=*/true));
  if (found != flows_.end() && !found->second.jobs.empty()) return;
  Leave(job);
  JoinFlow(job, /*apart=*/true);
}

// An older job of the flow keeps its place, or riders could put it off forever.
void WaitingLine::Ride(Entry& job) {
  Flow& flow = *job.flow;
  flow.paid_until = std::max(flow.paid_until, clock_) + PriceOf(job);
  const bool is_oldest = job.turn == flow.node.key().second;
  Remove(job, is_oldest ? flow.paid_until : TimeOf(flow));
}

Entry* WaitingLine::First(int device, Kind kind, int64_t max_bytes,
                          absl::FunctionRef<bool(ClientId)> is_allowed) const {
  const auto first_in = [&](int row) -> Entry* {
    const Flow* flow =
        rows_[row].lanes[kind].FirstIf(max_bytes, [&](const Flow& candidate) {
          return is_allowed(std::get<0>(candidate.key));
        });
    return flow ? flow->jobs.First(max_bytes) : nullptr;
  };
  return Earlier(first_in(kUnpinned), first_in(RowOf(device)));
}

Entry* WaitingLine::FirstInGroup(int device, const Entry& leader,
                                 int64_t max_bytes) const {
  const size_t hash = std::get<0>(leader.by_group.key());
  Entry* first = nullptr;
  for (const int row : {kUnpinned, RowOf(device)}) {
    Entry* job = rows_[row].groups.FirstFrom({hash, -1.0, 0}, max_bytes);
    if (!job || job->ticket.group != leader.ticket.group) continue;
    if (!first || job->by_group.key() < first->by_group.key()) first = job;
  }
  return first;
}

Entry* WaitingLine::Earlier(Entry* one, Entry* other) {
  if (!one || !other) return one ? one : other;
  return PlaceOf(*one) < PlaceOf(*other) ? one : other;
}

bool WaitingLine::HasAny(int device, Kind kind) const {
  return !rows_[kUnpinned].lanes[kind].empty() ||
         !rows_[RowOf(device)].lanes[kind].empty();
}

Flow::Tree& WaitingLine::LaneOf(const Entry& job) {
  return rows_[RowOf(job.ticket.device)].lanes[job.kind];
}

double WaitingLine::PriceOf(const Entry& job) const {
  return job.charge() * widths_.find(job.ticket.client)->second;
}

void WaitingLine::Remove(Entry& job, double time) {
  Flow& flow = *std::exchange(job.flow, nullptr);
  Flow::Tree& lane = LaneOf(job);
  if (job.CanShareALaunch()) {
    rows_[RowOf(job.ticket.device)].groups.Erase(job.by_group);
  }
  flow.jobs.Erase(job.by_age);
  flow.waiting_seconds -= job.charge();
  lane.Erase(flow.node);
  if (flow.jobs.empty()) {
    const auto width = widths_.find(job.ticket.client);
    if (--width->second == 0) widths_.erase(width);
    --waiting_flows_;
    debtors_.Insert(flow.node, flow, {flow.paid_until, debts_++}, 0);
  } else {
    PlaceFlow(flow, lane, time);
  }
  ForgetSettledFlows();
}

void WaitingLine::PlaceFlow(Flow& flow, Flow::Tree& lane, double time) {
  lane.Insert(flow.node, flow, {time, flow.jobs.First()->turn},
              flow.jobs.least_bytes());
}

// When nobody waits, nobody is owed anything.
void WaitingLine::ForgetSettledFlows() {
  while (const Flow* flow = debtors_.First()) {
    if (!empty() && flow->paid_until > clock_) break;
    debtors_.Erase(flow->node);
    flows_.erase(flows_.find(flow->key));
  }
}

}  // namespace solvent::server
