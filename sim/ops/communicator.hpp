// An ordered group of ranks with its own matching context.
#pragma once

#include <utility>
#include <vector>

#include "platform/placement.hpp"

namespace forerun::inline ops {

class Communicator {
 public:
  static constexpr int not_a_member = -1;

  // Ids are small and unique within a workload. The world's id is 0.
  static Communicator world(int ranks);
  Communicator(int id, std::vector<Rank> members);

  int id() const { return id_; }
  int size() const { return size_; }
  Rank rank_at(int member) const { return members_.empty() ? member : members_[member]; }
  int member_of(Rank rank) const;
  bool contains(Rank rank) const { return member_of(rank) != not_a_member; }

 private:
  int id_;
  int size_;
  std::vector<Rank> members_;  // empty for the world
  std::vector<std::pair<Rank, int>> by_rank_;
};

}  // namespace forerun::inline ops
