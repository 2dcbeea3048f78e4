#include "model/mpi/collective_matcher.hpp"

#include <algorithm>
#include <set>

namespace forerun::model {

CollectiveInstance& CollectiveMatcher::enter(int member, const Entry& entry) {
  const auto number = next_[member]++;
  if (meetings_.empty() || meetings_.back().number < number) meetings_.push_back({number, entry});
  auto& meeting = meetings_[number - meetings_.front().number];
  ++meeting.entered;
  if (!entry.agrees_with(meeting.first)) meeting.dissenters.push_back(entry);
  return meeting;
}

void CollectiveMatcher::leave(CollectiveInstance& meeting) {
  ++meeting.finished;
  while (!meetings_.empty() && meetings_.front().finished == members_.size()) meetings_.pop_front();
}

std::optional<Absence> CollectiveMatcher::first_absence() const {
  const auto meeting = std::ranges::find_if(meetings_, [&](const CollectiveInstance& open) {
    return open.entered < members_.size() || !open.dissenters.empty();
  });
  if (meeting == meetings_.end()) return std::nullopt;

  // The odd ones out may be those who came first.
  auto entries = meeting->dissenters;
  const bool first_is_outvoted = 2 * std::ssize(entries) > meeting->entered;
  Absence absence{first_is_outvoted ? entries.front() : meeting->first, meeting->number};
  std::set<Rank> dissenting;
  for (const auto& entry : entries) dissenting.insert(entry.rank);
  for (int member = 0; member < members_.size(); ++member) {
    Entry like_first = meeting->first;
    like_first.rank = members_.rank_at(member);
    if (next_[member] <= meeting->number) {
      absence.absent.push_back(like_first.rank);
    } else if (!dissenting.contains(like_first.rank)) {
      entries.push_back(like_first);
    }
  }
  std::ranges::copy_if(entries, std::back_inserter(absence.elsewhere),
                       [&](const Entry& entry) { return !entry.agrees_with(absence.majority); });
  std::ranges::sort(absence.elsewhere, {}, &Entry::rank);
  return absence;
}

}  // namespace forerun::model
