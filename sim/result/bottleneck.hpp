// The resources that can limit a run, and the time for which a run needs each of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/prefetch.hpp"
#include "core/units.hpp"
#include "ops/kinds.hpp"
#include "result/remedy.hpp"

namespace forerun::inline result {

// The part of the machine that a resource belongs to.
struct Subsystem {
  // The conversion is implicit, so that a topology outside the source can name its subsystem in words.
  Subsystem(const char* title_in_reports = "", std::optional<Category> category_of_work = {})
      : title(title_in_reports), category(category_of_work) {}

  std::string title;
  std::optional<Category> category;  // The category of a rank's time that consists of this subsystem's work.
};

namespace subsystem {
inline const Subsystem compute{"compute", Category::compute};
inline const Subsystem gpus{"GPU", Category::gpu};
inline const Subsystem storage{"storage", Category::io};
inline const Subsystem memory{"memory"};
inline const Subsystem network{"network"};
inline const Subsystem latency{"latency"};
inline const Subsystem mpi{"MPI"};
inline const Subsystem delays{"fixed delays"};
}  // namespace subsystem

struct Resource {
  std::string parameter;  // The path of the parameter that governs the resource. It identifies the resource.
  Subsystem subsystem;
  std::string cause;      // such as "the busiest target writes at its limit of 4 GB/s"
  Remedy remedy;          // may be empty
  std::string equipment;  // the name of the resource's track in a timeline, such as "node links"
  bool is_reported = true;
};

// A resource, and the time for which its busiest instance is in use. The run cannot be shorter than that.
struct Bottleneck {
  Resource resource;
  Seconds busy;
  Seconds busy_in_turn;  // For links, the time during which at least one of them is busy.
};
using Bottlenecks = std::vector<Bottleneck>;

// For example, "storage: the busiest target writes at its limit of 4 GB/s (97% of the run)".
std::string describe(const Bottleneck& bottleneck, Seconds run_time);

// Adds up how long each user, such as a rank or a GPU, needs a resource. In the resource's cause, "{}" stands
// for the number of the busiest user.
class BusyTime {
 public:
  explicit BusyTime(Resource resource) : resource_(std::move(resource)) {}

  void add(std::size_t user, Seconds time) {
    if (time == Seconds()) return;
    if (user >= times_.size()) times_.resize(user + 1);
    times_[user] += time;
  }

  void prefetch(std::size_t user) const {
    if (user < times_.size()) prefetch_object(&times_[user]);
  }

  const Resource& resource() const { return resource_; }
  Bottleneck bottleneck() const;

 private:
  Resource resource_;
  std::vector<Seconds> times_;
};

// Adds up how long each rank's threads need a resource. The times of threads that run one after another, such
// as the programs of a job script, add up. Those of threads that run side by side do not.
class ThreadBusyTime {
 public:
  explicit ThreadBusyTime(Resource resource) : resource_(std::move(resource)) {}

  void add(std::size_t thread, int rank, Seconds now, Seconds time) {
    if (time == Seconds()) return;
    if (thread >= threads_.size()) threads_.resize(thread + 1);
    auto& use = threads_[thread];
    use = {rank, use.total > Seconds() ? use.first : now, now, use.total + time};
  }

  Bottleneck bottleneck() const;

 private:
  struct Use {
    int rank = 0;
    Seconds first;  // when the thread's first use of the resource began
    Seconds last;   // when its last use began
    Seconds total;
  };

  Resource resource_;
  std::vector<Use> threads_;
};

}  // namespace forerun::inline result
