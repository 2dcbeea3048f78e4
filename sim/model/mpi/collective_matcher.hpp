// Which members have entered each collective of a communicator, and whether they agree on what it is.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "model/mpi/algorithms/plan.hpp"

namespace forerun::model {

struct Request;

// One member's call.
struct Entry {
  Rank rank;
  CollectiveKind kind;
  int root;
  Location where;

  bool agrees_with(const Entry& other) const { return kind == other.kind && root == other.root; }
};

// The Nth collective on a communicator.
struct CollectiveInstance {
  std::int64_t number;
  Entry first;
  const collective::Algorithm* algorithm = nullptr;
  std::function<collective::Planner(CollectiveKind)> library;  // for the parts of that
  Bytes bytes;                                                 // the root's, once it has entered
  Bytes first_bytes;
  Seconds began;
  int entered = 0;
  int finished = 0;
  collective::Symmetry symmetry = collective::Symmetry::none;  // if it runs in lockstep
  std::vector<Request*> waiting;                               // for that
  std::vector<Entry> dissenters;                               // those that disagree with the first
};

// A collective that not all members carried out.
struct Absence {
  Entry majority;
  std::int64_t number;
  std::vector<Rank> absent;
  std::vector<Entry> elsewhere;  // members that called something else in its place
};

class CollectiveMatcher {
 public:
  explicit CollectiveMatcher(const Communicator& members) : members_(members), next_(members.size()) {}

  // The meeting stays where it is until all members have left it.
  CollectiveInstance& enter(int member, const Entry& entry);
  void leave(CollectiveInstance& meeting);

  bool has_open_from(Seconds time) const { return !meetings_.empty() && meetings_.front().began <= time; }
  std::optional<Absence> first_absence() const;

 private:
  const Communicator& members_;
  std::vector<std::int64_t> next_;  // for each member
  std::deque<CollectiveInstance> meetings_;
};

}  // namespace forerun::model
