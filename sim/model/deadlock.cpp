#include "model/deadlock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"

namespace forerun::model {
namespace {

constexpr std::size_t max_wait_lines = 32;
constexpr std::size_t max_ranks_named = 256;
constexpr std::size_t max_collectives_named = 4;

std::string name_ranks(const std::vector<Rank>& ranks) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(ranks.size(), max_ranks_named); ++i)
    names.push_back(fmt::format("rank {}", ranks[i]));
  if (ranks.size() > max_ranks_named)
    names.push_back(format_count(static_cast<std::int64_t>(ranks.size() - max_ranks_named), "more rank"));
  return join_words(names);
}

std::string call_text(const CollectiveEntry& entry) {
  return fmt::format("{}{}{} at {}", entry.library, entry.name,
                     entry.root ? fmt::format(" with root {}", *entry.root) : "", to_string(entry.where));
}

}  // namespace

CollectiveEntry make_collective_entry(Rank rank, std::string_view library, CollectiveKind kind, int root,
                                      const Location& where) {
  return {rank,
          library,
          name_of(kind),
          static_cast<int>(kind),
          has_root(kind) ? std::optional(root) : std::nullopt,
          where};
}

Deadlock::Deadlock(int ranks, std::vector<const Thread*> unfinished)
    : unfinished_(std::move(unfinished)), is_blocked_(ranks) {
  for (const Thread* thread : unfinished_) is_blocked_[thread->rank()] = true;
}

std::string Deadlock::name_of(Rank rank) const {
  return rank == any_source ? "any rank"
                            : fmt::format("rank {}{}", rank, is_blocked_[rank] ? "" : " (finished)");
}

void Deadlock::add_wait(const Thread& thread, const std::string& what, bool is_in_collective) {
  const auto iteration =
      thread.iteration() ? fmt::format(", in or after iteration {},", *thread.iteration() + 1) : "";
  waits_.push_back({thread.rank(), fmt::format("at {}{} {}", to_string(thread.where()), iteration, what),
                    is_in_collective});
}

void Deadlock::add_wait(Rank rank, std::string what) {
  waits_.push_back({rank, std::move(what), false});
}

void Deadlock::add_incomplete_collective(std::int64_t number, const CollectiveEntry& first,
                                         std::vector<CollectiveEntry> mismatched,
                                         const std::vector<Rank>& present, const std::vector<Rank>& absent) {
  if (++incomplete_collectives_ > max_collectives_named) return;
  // The majority decides which call was meant, since the ranks that came first may be the ones in error.
  const CollectiveEntry intended_call = 2 * mismatched.size() > present.size() ? mismatched.front() : first;
  std::map<Rank, const CollectiveEntry*> calls;
  for (const Rank rank : present) calls[rank] = &first;
  for (const auto& entry : mismatched) calls[entry.rank] = &entry;
  std::map<std::string, std::vector<Rank>> by_other_call;
  for (const auto& [rank, call] : calls) {
    if (!call->matches(intended_call)) by_other_call[call_text(*call)].push_back(rank);
  }
  std::vector<Rank> finished;
  std::vector<Rank> blocked;
  for (const Rank rank : absent) (is_blocked_[rank] ? blocked : finished).push_back(rank);

  const auto collective_name =
      fmt::format("the {} (collective {} of its communicator)", call_text(intended_call), number + 1);
  auto& text = collective_lines_;
  if (!finished.empty())
    text += fmt::format("\n  {} skipped {}, and finished", name_ranks(finished), collective_name);
  for (const auto& [call, ranks] : by_other_call)
    text += fmt::format("\n  {} skipped {}, and called {}", name_ranks(ranks), collective_name, call);
  if (!blocked.empty())
    text += fmt::format("\n  {} skipped or never reached {}", name_ranks(blocked), collective_name);
}

std::string Deadlock::details() const {
  auto waits = waits_;
  std::ranges::stable_partition(waits, [](const Wait& wait) { return !wait.is_in_collective; });
  std::vector<std::pair<std::string, std::vector<Rank>>> lines;
  std::vector<Rank> unlisted_ranks;
  for (const auto& wait : waits) {
    auto matching_line = std::ranges::find(lines, wait.what, [](const auto& line) { return line.first; });
    if (matching_line == lines.end() && lines.size() < max_wait_lines)
      matching_line = lines.insert(matching_line, {wait.what, {}});
    (matching_line != lines.end() ? matching_line->second : unlisted_ranks).push_back(wait.rank);
  }
  if (!unlisted_ranks.empty()) lines.emplace_back("as well", unlisted_ranks);

  auto text = collective_lines_;
  for (const auto& [what, ranks] : lines)
    text += fmt::format("\n  {} {} {}", name_ranks(ranks), ranks.size() == 1 ? "waits" : "wait", what);
  return text;
}

}  // namespace forerun::model
