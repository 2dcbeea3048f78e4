#include "scale/rules/queues.hpp"

#include <algorithm>

namespace forerun::scale {
namespace {

using Role = EventType::Role;

class SegmentCollector {
 public:
  SegmentCollector(Run& run, const std::set<int>& channels, SymbolTable& symbols)
      : run_(run), channels_(channels), symbols_(symbols), dropped_(run.ranks()) {}

  void collect() {
    for (Rank rank = 0; rank < run_.ranks(); ++rank) {
      auto& [events, work] = run_.rank_traces[rank];
      dropped_[rank].resize(events.size());
      for (int i = 0; i < std::ssize(events); ++i) {
        if (channels_.contains(events[i].channel)) i = collect_segment({rank, i});
      }
      std::erase_if(work, [&](const Work& interval) { return dropped_[rank][interval.before]; });
    }
    drop_events(run_, [&](EventRef place) { return dropped_[place.rank][place.event]; });
  }

 private:
  Role role_of(const Event& event) const { return symbols_.event_types[event.type].role; }

  // Returns the last event of the segment that begins at `first`. A follower's file calls and
  // kernels belong to its jobs, and so to the segment.
  int last_event_of_segment(const std::vector<Event>& events, int first) const {
    int last = first;
    for (int i = first + 1; i < std::ssize(events); ++i) {
      if (channels_.contains(events[i].channel)) {
        last = i;
      } else if (role_of(events[i]) != Role::local) {
        break;
      }
    }
    return last;
  }

  // Collects one segment, and returns the index of its last event.
  int collect_segment(EventRef first) {
    auto& [events, all_work] = run_.rank_traces[first.rank];
    const int last = last_event_of_segment(events, first.event);
    QueueSegment segment{.begins_with_send = role_of(events[first.event]) == Role::send, .work = {{}}};
    auto work = std::ranges::upper_bound(all_work, first.event, {}, &Work::before);
    double bytes = 0;
    for (int i = first.event; i <= last; ++i) {
      const Event& event = events[i];
      for (; work != all_work.end() && work->before <= i; ++work) segment.work.back().add(*work);
      dropped_[first.rank][i] = i > first.event;
      if (role_of(event) == Role::local) segment.locals.push_back(event);
      if (role_of(event) == Role::receive) segment.senders.push_back(event.partner.rank);
      if (role_of(event) == Role::send) {
        segment.sent.push_back({event.partner.rank, event.quantities[0]});
        segment.work.emplace_back();
        bytes += event.quantities[0];
      }
    }
    Event& kept = events[first.event];
    kept = {.type = symbols_.event_types.number_of({Role::queue, queue_action}),
            .peer = static_cast<int>(run_.segments.size()),
            .partner = kept.partner,
            .quantities = {bytes}};
    run_.segments.push_back(std::move(segment));
    return last;
  }

  Run& run_;
  const std::set<int>& channels_;
  SymbolTable& symbols_;
  std::vector<std::vector<bool>> dropped_;
};

}  // namespace

std::map<int, Rank> find_hubs(const Run& run) {
  std::map<int, std::map<Rank, std::int64_t>> sides;
  std::map<int, std::int64_t> totals;
  for (Rank rank = 0; rank < run.ranks(); ++rank) {
    for (const auto& event : run.rank_traces[rank].events) {
      if (event.channel == none) continue;
      ++sides[event.channel][rank];
      ++totals[event.channel];
    }
  }
  std::map<int, Rank> hubs;
  for (const auto& [channel, by_rank] : sides) {
    for (const auto& [rank, count] : by_rank) {
      if (2 * count >= totals[channel] && by_rank.size() > 2) hubs.emplace(channel, rank);
    }
  }
  return hubs;
}

Runs with_queue_segments(Runs runs, const std::set<int>& channels, SymbolTable& symbols) {
  for (auto& run : runs) {
    if (!channels.empty()) SegmentCollector(run, channels, symbols).collect();
  }
  return runs;
}

std::set<int> queue_channels(const Run& run, const SymbolTable& symbols) {
  std::set<int> channels;
  for (const auto& [channel, hub] : find_hubs(run)) {
    const auto& events = run.rank_traces[hub].events;
    int received = 0;
    int answered = 0;
    int out_of_turn = 0;
    Rank before = none;
    for (auto event = events.begin(); event != events.end(); ++event) {
      if (event->channel != channel || symbols.event_types[event->type].role != Role::receive) continue;
      const Rank sender = event->partner.rank;
      const auto next =
          std::find_if(event + 1, events.end(), [](const Event& one) { return one.channel != none; });
      ++received;
      answered += next != events.end() && next->partner.rank == sender &&
                          symbols.event_types[next->type].role == Role::send
                      ? 1
                      : 0;
      out_of_turn += sender != std::exchange(before, sender) + 1 && sender > 1 ? 1 : 0;
    }
    if (2 * answered > received && out_of_turn > 0) channels.insert(channel);
  }
  return with_whole_queues(channels, run);
}

std::set<int> with_whole_queues(std::set<int> channels, const Run& run) {
  const auto hubs = find_hubs(run);
  std::set<std::pair<int, int>> adjacent;
  for (const auto& trace : run.rank_traces) {
    for (std::size_t i = 1; i < trace.events.size(); ++i) {
      const int earlier = trace.events[i - 1].channel;
      const int later = trace.events[i].channel;
      if (hubs.contains(earlier) && hubs.contains(later) && hubs.at(earlier) == hubs.at(later))
        adjacent.insert({{earlier, later}, {later, earlier}});
    }
  }
  for (std::size_t previous_size = 0; previous_size != channels.size();) {
    previous_size = channels.size();
    for (const auto& [one, other] : adjacent) {
      if (channels.contains(one)) channels.insert(other);
    }
  }
  return channels;
}

}  // namespace forerun::scale
