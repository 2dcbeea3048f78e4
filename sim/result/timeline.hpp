// What went on when, in bounded memory: the longer the run, the coarser the record.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "result/result.hpp"

namespace forerun::inline result {

// How busy something is over time, in equal bins that widen as the run goes on.
class Load {
 public:
  // It was busy for `busy` in all, at some time between `from` and `to`.
  void add(Seconds from, Seconds to, Seconds busy);

  Seconds total() const { return total_; }

  // The busy part of each of `count` equal periods up to `end`.
  std::vector<double> shares(Seconds end, int count) const;

 private:
  static constexpr std::size_t bins = 512;

  std::vector<Seconds> settled() const;

  Seconds width_{1e-9};
  Seconds total_;
  std::vector<Seconds> own_ = std::vector<Seconds>(bins);
  std::vector<Seconds> from_here_on_ = std::vector<Seconds>(bins);  // so that a long span costs no more
};

// One operation, or several short ones in a row.
struct Slice {
  Seconds from;
  Seconds to;
  std::string_view name;
  Location where;
  Breakdown times;
  std::int64_t operations = 1;
};

// Things of one kind, such as the links of nodes.
struct Equipment {
  std::string area;
  Load all;
  std::int64_t used = 0;
  std::vector<bool> is_used;
  std::map<std::size_t, Load> first_used;  // by number
};

// One rank's GPU memory.
struct MemoryLevel {
  Seconds time;
  Bytes live;
  Bytes reserved;
  Bytes largest_hole;  // the largest request that would succeed
};

class Timeline {
 public:
  static constexpr int most_ranks_shown = 64;
  static constexpr std::size_t most_slices = 100'000;
  static constexpr std::size_t most_watched = 256;  // of one kind of equipment

  struct Track {
    std::string name;
    std::vector<Slice> slices;
  };

  // Ranks are numbered across all jobs.
  void expect_ranks(int ranks) { ranks_ = ranks; }

  // Evenly spaced ranks get tracks. The others count in `activity` alone.
  bool shows(Rank rank) const;
  Track& thread_track(Rank rank, int thread) { return threads_[{rank, thread}]; }

  void add(Track& track, Category category, Slice slice);

  // A GPU gets a track once a rank that is shown has used it.
  void add_kernel(int node, int gpu, bool is_rank_shown, const Slice& slice);

  void add_activity(Category category, Seconds from, Seconds to);
  void add_load(const Resource& kind, std::size_t number, Seconds from, Seconds to, Seconds busy);

  void add_memory(Rank rank, const MemoryLevel& level);

  using Tracks = std::map<std::pair<int, int>, Track>;
  const Tracks& threads() const { return threads_; }
  const Tracks& gpus() const { return gpus_; }
  const Load& activity(Category category) const { return activity_[static_cast<std::size_t>(category)]; }
  const std::map<std::string, Equipment>& equipment() const { return equipment_; }

  // By the mean load of those in use.
  std::vector<std::pair<std::string, const Equipment*>> busiest_equipment() const;
  // Of the rank with the highest peak; empty if none allocates.
  std::vector<MemoryLevel> fullest_memory() const;

 private:
  int ranks_ = 0;
  Tracks threads_;
  Tracks gpus_;
  std::array<Load, Breakdown::categories.size()> activity_;
  std::map<std::string, Equipment> equipment_;
  std::map<Rank, std::vector<MemoryLevel>> memory_;
};

}  // namespace forerun::inline result
