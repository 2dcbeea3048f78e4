// Executes kernels and copies once their streams release them. Kernels on one GPU run one after another, and
// only their ramps overlap. Recorded kernels of one rank may overlap completely, because their times already
// include that contention. A copy is a flow on the node's links, so it runs concurrently with kernels.
#pragma once

#include <set>
#include <vector>

#include "model/gpu/gpu_links.hpp"
#include "model/gpu/roofline.hpp"
#include "model/job_context.hpp"

namespace forerun::model {

class Gpus {
 public:
  Gpus(JobContext& job, const std::optional<GpuSpec>& recorded_on);

  // Both return the interval in which the kernel occupies the GPU. `run` adds the latency of a launch that
  // the rank makes now.
  Interval run(Rank rank, const op::Kernel& kernel, Callback done);
  Interval run_from(Seconds start, Rank rank, const op::Kernel& kernel, Callback done);
  void copy(Rank rank, const op::Copy& copy, const Location& where, Callback done);

  void count_launch(Rank rank, Seconds time);
  void count_use(Rank rank) { mark_used(number_of(rank)); }

  GpuLinks& links() { return links_; }
  const GpuSpec& spec_of(Rank rank) const { return links_.spec_of(links_.address_of(rank)); }
  std::size_t number_of(Rank rank) const { return links_.number_of(links_.address_of(rank)); }

  // The total recorded time of the kernels, and the part for which flops or bytes are known.
  struct Replayed {
    Seconds all;
    Seconds with_known_work;
  };

  const Replayed& replayed() const { return replayed_; }
  // Whether recorded kernels run on a GPU that is known to differ from the one that they were recorded on.
  bool scales_kernels() const;
  // The precisions that kernels used, and for which their GPU has no rate.
  const std::set<Precision>& unrated() const { return unrated_; }
  // The number of GPUs that the job has used.
  std::int64_t used() const;
  void add_bottlenecks(Bottlenecks& bottlenecks) const;

 private:
  struct BusyTimes {
    BusyTime arithmetic;
    BusyTime memory;
    BusyTime launches;
    BusyTime queueing;
    BusyTime ramps;
    Links::Family* pageable;
    std::array<Seconds, precisions> by_precision{};  // the total time of arithmetic
  };

  struct Device {
    Seconds busy_until;
    Rank last_rank = no_peer;
    bool is_used = false;
  };

  Device& mark_used(std::size_t number);
  BusyTimes& busy_times_of(Rank rank) { return types_[nodes_.type_index(placement_.node_of(rank))]; }
  Bottleneck arithmetic_bottleneck(std::size_t type) const;
  void pace_as_recorded(const op::Copy& copy, const GpuSpec& gpu);

  JobContext& job_;
  FlowEngine& engine_;
  const Nodes& nodes_;
  const Placement& placement_;
  GpuLinks links_;
  std::optional<GpuSpec> recorded_on_;

  std::vector<BusyTimes> types_;
  BusyTime given_time_;
  BusyTime fixed_waits_;
  BusyTime scaled_time_;
  Replayed replayed_;
  std::set<Precision> unrated_;
  std::vector<Device> devices_;
  Route route_;
};

}  // namespace forerun::model
