#include "analysis/deadlock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::analysis {
namespace {

constexpr std::size_t most_lines = 32;
constexpr std::size_t most_ranks_named = 256;
constexpr std::size_t most_named = 4;

std::string name_ranks(const std::vector<Rank>& ranks) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(ranks.size(), most_ranks_named); ++i) {
    names.push_back(fmt::format("rank {}", ranks[i]));
  }
  if (ranks.size() > most_ranks_named) {
    names.push_back(counted(static_cast<std::int64_t>(ranks.size() - most_ranks_named), "more rank"));
  }
  return listed(names);
}

std::string describe(const model::Entry& entry) {
  return fmt::format("{}{} at {}", name_of(entry.kind),
                     has_root(entry.kind) ? fmt::format(" with root {}", entry.root) : "",
                     to_string(entry.where));
}

std::string on_stuck_gpus(const std::vector<model::Nccl::Stuck>& calls) {
  std::string text;
  std::vector<Rank> others;
  for (std::size_t at = 0; const auto& [call, ranks, missing] : calls) {
    if (++at > most_lines) {
      others.insert(others.end(), ranks.begin(), ranks.end());
      continue;
    }
    text +=
        fmt::format("\n  the GPU of {} waits in NCCL's {}{}", name_ranks(ranks), call,
                    missing.empty() ? ", while others are in another call" : " for " + name_ranks(missing));
  }
  return others.empty() ? text : text + fmt::format("\n  that of {} waits as well", name_ranks(others));
}

class Report {
 public:
  Report(const std::deque<engine::RankThread>& threads, const engine::JobContext& allocation)
      : unreceived_(allocation.messaging.unreceived()), is_stuck_(allocation.placement.ranks()) {
    const auto all = allocation.messaging.awaited();
    for (const auto& thread : threads) {
      if (thread.has_finished()) continue;
      Stuck one{&thread, thread.requests().candidates()};
      for (auto [entry, end] = all.equal_range(&thread.requests()); entry != end; ++entry)
        one.awaited.push_back(entry->second);
      if (one.awaited.empty() && thread.is_ranks_own()) one.awaited = allocation.semaphores.awaited(thread.rank());
      std::ranges::sort(one.awaited, {}, [](const model::Request* request) {
        const auto& envelope = request->envelope;
        return std::tuple(request->where.line, request->where.column,
                          request->kind != model::Request::Kind::receive, envelope.tag, envelope.source,
                          envelope.destination);
      });
      if (!one.awaited.empty()) stuck_.push_back(std::move(one));
      is_stuck_[thread.rank()] = true;
    }
  }

  bool has_stuck_threads() const { return std::ranges::count(is_stuck_, true) > 0; }

  std::string on_absence(const model::Absence& absence) const {
    const auto which = fmt::format("the {} (collective {} of its communicator)", describe(absence.majority),
                                   absence.number + 1);
    std::string text;
    std::vector<Rank> finished;
    std::vector<Rank> held_up;
    for (const Rank rank : absence.absent) (is_stuck_[rank] ? held_up : finished).push_back(rank);
    if (!finished.empty()) {
      text += fmt::format("\n  {} skipped {}, and finished", name_ranks(finished), which);
    }
    std::map<std::string, std::vector<Rank>> by_call;
    for (const auto& entry : absence.elsewhere) by_call[describe(entry)].push_back(entry.rank);
    for (const auto& [call, ranks] : by_call) {
      text += fmt::format("\n  {} skipped {}, and called {}", name_ranks(ranks), which, call);
    }
    if (!held_up.empty()) {
      text += fmt::format("\n  {} skipped or never reached {}", name_ranks(held_up), which);
    }
    return text;
  }

  // Those stuck in point-to-point calls come first: the rest usually only wait for them.
  std::string on_stuck_threads() const {
    std::vector<std::pair<std::string, std::vector<Rank>>> waits;
    std::vector<Rank> others;
    auto threads = stuck_;
    std::stable_partition(threads.begin(), threads.end(), [](const Stuck& one) {
      return one.awaited.front()->kind != model::Request::Kind::collective;
    });
    for (const auto& [thread, awaited] : threads) {
      const auto wait = on_wait(*thread, awaited);
      auto same = std::ranges::find(waits, wait, [](const auto& entry) { return entry.first; });
      if (same == waits.end() && waits.size() < most_lines) same = waits.insert(same, {wait, {}});
      (same != waits.end() ? same->second : others).push_back(thread->rank());
    }
    if (!others.empty()) waits.emplace_back("as well", others);

    std::string text;
    for (const auto& [wait, ranks] : waits) {
      text += fmt::format("\n  {} {} {}", name_ranks(ranks), ranks.size() == 1 ? "waits" : "wait", wait);
    }
    return text;
  }

 private:
  struct Stuck {
    const engine::RankThread* thread;
    std::vector<const model::Request*> awaited;
  };

  std::string on_wait(const engine::RankThread& thread,
                      const std::vector<const model::Request*>& awaited) const {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::min(awaited.size(), most_named); ++i) {
      const model::Request* request = awaited[i];
      const auto& where = request->where;
      const bool was_posted_earlier = where.line != thread.where().line;
      parts.push_back(on_request(*request) + (was_posted_earlier ? ", posted at " + to_string(where) : ""));
    }
    if (awaited.size() > most_named) parts.push_back(fmt::format("{} more", awaited.size() - most_named));
    return fmt::format(
        "at {}{} {}", to_string(thread.where()),
        thread.iteration() ? fmt::format(", in or after iteration {},", *thread.iteration() + 1) : "",
        listed(parts));
  }

  std::string on_request(const model::Request& request) const {
    const auto& envelope = request.envelope;
    if (request.kind == model::Request::Kind::collective) {
      return fmt::format("in {}", name_of(static_cast<CollectiveKind>(envelope.tag)));
    }
    const auto tag = envelope.tag == any_tag ? std::string("any tag") : fmt::format("tag {}", envelope.tag);
    if (request.kind == model::Request::Kind::send) {
      return fmt::format("for {} to receive its message ({})", name_peer(envelope.destination), tag);
    }

    const auto [first, last] = std::equal_range(
        unreceived_.begin(), unreceived_.end(), envelope,
        [](const model::Envelope& a, const model::Envelope& b) { return a.destination < b.destination; });
    const auto near_miss = std::find_if(first, last, [&](const model::Envelope& sent) {
      return !sent.is_of_collective() && sent.source == envelope.source;
    });
    return fmt::format("for a message from {} ({}{})", name_peer(envelope.source), tag,
                       near_miss == last ? ""
                       : near_miss->tag == envelope.tag
                           ? "; one came on another communicator"
                           : fmt::format("; one came with tag {}", near_miss->tag));
  }

  std::string name_peer(Rank rank) const {
    return rank == any_source ? "any rank"
                              : fmt::format("rank {}{}", rank, is_stuck_[rank] ? "" : " (finished)");
  }

  std::vector<model::Envelope> unreceived_;
  std::vector<bool> is_stuck_;
  std::vector<Stuck> stuck_;
};

}  // namespace

void require_no_deadlock(const std::deque<engine::RankThread>& threads,
                         const engine::JobContext& allocation) {
  const auto absences = allocation.collectives.absences();
  if (absences.empty() && std::ranges::all_of(threads, &engine::RankThread::has_finished)) return;

  const Report report(threads, allocation);
  auto text =
      report.has_stuck_threads()
          ? fmt::format("deadlock after {}", to_string(allocation.machine.engine.elapsed()))
          : std::string("deadlock, hidden here only by buffering: a collective lacks some of its members");
  if (allocation.machine.jobs > 1) text += ", in the job " + allocation.name;
  for (std::size_t i = 0; i < std::min(absences.size(), most_named); ++i) {
    text += report.on_absence(absences[i]);
  }
  throw ProgramFailure(text + on_stuck_gpus(allocation.nccl.stuck()) + report.on_stuck_threads());
}

}  // namespace forerun::analysis
