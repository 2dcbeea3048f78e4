#include "ops/communicator.hpp"

#include <algorithm>

namespace forerun::inline ops {

Communicator Communicator::world(int ranks) {
  Communicator all(0, {});
  all.size_ = ranks;
  return all;
}

Communicator::Communicator(int id, std::vector<Rank> members)
    : id_(id), size_(static_cast<int>(members.size())), members_(std::move(members)) {
  for (int member = 0; member < size_; ++member) by_rank_.emplace_back(members_[member], member);
  std::ranges::sort(by_rank_);
}

int Communicator::member_of(Rank rank) const {
  if (members_.empty()) return rank < size_ ? rank : not_a_member;
  const auto found = std::ranges::lower_bound(by_rank_, std::pair(rank, 0));
  return found != by_rank_.end() && found->first == rank ? found->second : not_a_member;
}

}  // namespace forerun::inline ops
