// Collects from the models who waits for whom, and where, once nothing more can happen in a job.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/thread.hpp"

namespace forerun::model {

// One member's call of a collective.
struct CollectiveEntry {
  Rank rank = 0;
  std::string_view library;  // a prefix of the name, such as "NCCL "
  std::string_view name;
  int kind = 0;  // Two calls match if they have the same kind and the same root.
  std::optional<int> root;
  Location where;

  bool matches(const CollectiveEntry& other) const { return kind == other.kind && root == other.root; }
};

CollectiveEntry make_collective_entry(Rank rank, std::string_view library, CollectiveKind kind, int root,
                                      const Location& where);

class Deadlock {
 public:
  Deadlock(int ranks, std::vector<const Thread*> unfinished);

  const std::vector<const Thread*>& unfinished() const { return unfinished_; }
  // Returns "rank 3", or "rank 3 (finished)" for a rank that can no longer take part.
  std::string name_of(Rank rank) const;

  // `what` completes "rank 3 waits at FILE:LINE", as in "for a message from rank 0". Waits in collectives are
  // listed last, because they are usually a consequence of the others.
  void add_wait(const Thread& thread, const std::string& what, bool is_in_collective = false);
  // For a wait of something other than a thread. `what` completes "rank 3 waits".
  void add_wait(Rank rank, std::string what);
  // `number` counts the communicator's collectives from 0.
  void add_incomplete_collective(std::int64_t number, const CollectiveEntry& first,
                                 std::vector<CollectiveEntry> mismatched, const std::vector<Rank>& present,
                                 const std::vector<Rank>& absent);

  // Buffered sends can let all threads finish even though a collective lacks members. That is a deadlock too.
  bool has_occurred() const { return !unfinished_.empty() || incomplete_collectives_ > 0; }
  // The indented lines of the error message.
  std::string details() const;

 private:
  struct Wait {
    Rank rank;
    std::string what;
    bool is_in_collective;
  };

  std::vector<const Thread*> unfinished_;
  std::vector<bool> is_blocked_;  // by rank
  std::vector<Wait> waits_;
  std::size_t incomplete_collectives_ = 0;
  std::string collective_lines_;
};

}  // namespace forerun::model
