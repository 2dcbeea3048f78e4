// A record of what happened when, in bounded memory. The longer the run is, the coarser the record becomes.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/location.hpp"
#include "platform/placement.hpp"
#include "result/result.hpp"

namespace forerun::inline result {

// The utilisation of a resource over time, in equal bins that widen as the run goes on.
class Load {
 public:
  // Records a total busy time of `busy`, spread evenly between `from` and `to`.
  void add(Seconds from, Seconds to, Seconds busy);

  Seconds total() const { return total_; }

  // Returns the utilisation in each of `count` equal periods up to `end`.
  std::vector<double> shares(Seconds end, int count) const;

 private:
  static constexpr std::size_t bins = 512;

  std::vector<Seconds> busy_by_bin() const;

  Seconds width_{1e-9};
  Seconds total_;
  std::vector<Seconds> direct_busy_ = std::vector<Seconds>(bins);
  std::vector<Seconds> level_changes_ =
      std::vector<Seconds>(bins);  // differences, so that a long span is cheap
};

// One operation, or several short consecutive operations.
struct Slice {
  Seconds from;
  Seconds to;
  std::string_view name;
  Location where;
  Breakdown times;
  std::int64_t operations = 1;
};

// All resources of one kind, such as the links of the nodes.
struct Equipment {
  Subsystem subsystem;
  Load all;
  std::int64_t used = 0;
  std::vector<bool> is_used;
  std::map<std::size_t, Load> first_used;  // by number
};

// The state of one rank's GPU memory at one time.
struct MemoryLevel {
  Seconds time;
  Bytes live;
  Bytes reserved;
  Bytes largest_hole;  // the largest request that would succeed
};

class Timeline {
 public:
  static constexpr int max_ranks_shown = 64;
  static constexpr std::size_t max_slices = 100'000;
  static constexpr std::size_t max_watched = 256;  // for each kind of equipment

  struct Track {
    std::string name;
    std::vector<Slice> slices;
  };

  // Ranks are numbered across all jobs.
  void expect_ranks(int ranks) { ranks_ = ranks; }

  // Only evenly spaced ranks get tracks. The other ranks appear only in `activity`.
  bool shows(Rank rank) const;
  Track& thread_track(Rank rank, int thread) { return threads_[{rank, thread}]; }

  void add(Track& track, Category category, Slice slice);

  // A GPU gets a track once a rank with a track has used it.
  void add_kernel(int node, int gpu, bool is_rank_shown, const Slice& slice);

  void add_activity(Category category, Seconds from, Seconds to);
  void add_load(const Resource& kind, std::size_t number, Seconds from, Seconds to, Seconds busy);

  void add_memory(Rank rank, const MemoryLevel& level);

  using Tracks = std::map<std::pair<int, int>, Track>;
  const Tracks& threads() const { return threads_; }
  const Tracks& gpus() const { return gpus_; }
  const Load& activity(Category category) const { return activity_[static_cast<std::size_t>(category)]; }
  const std::map<std::string, Equipment>& equipment() const { return equipment_; }

  // Sorted by the mean load of the instances that are in use.
  std::vector<std::pair<std::string, const Equipment*>> busiest_equipment() const;
  // Returns the levels of the rank with the highest peak, or nothing if no rank allocates.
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
