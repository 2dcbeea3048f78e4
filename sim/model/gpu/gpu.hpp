// Executes kernels and copies once their streams release them. Kernels on one GPU run one after another, and
// only their ramps overlap. Recorded kernels of one rank may overlap completely, because their times already
// include that contention. A copy is a flow on the node's links, so it runs concurrently with kernels.
// NCCL's kernels take SMs, and a kernel with modelled work loses that share of its time while they run.
#pragma once

#include <set>
#include <vector>

#include "core/containers/slab.hpp"
#include "model/gpu/gpu_links.hpp"
#include "model/gpu/gpu_settings.hpp"
#include "model/gpu/kernel_time.hpp"
#include "model/job_context.hpp"

namespace forerun::model {

class Gpus {
 public:
  Gpus(JobContext& job, const GpuSettings& settings);

  // Both return the interval in which the kernel occupies the GPU. `run` adds the latency of a launch that
  // the rank makes now.
  Interval run(Rank rank, const op::Kernel& kernel, Callback done);
  Interval run_from(Seconds start, Rank rank, const op::Kernel& kernel, Callback done);
  void copy(Rank rank, const op::Copy& copy, const Location& where, Callback done);

  // Changes the number of SMs that NCCL's kernels hold on the rank's GPU.
  void lend_sms(Rank rank, int change);

  void count_launch(Rank rank, Seconds in_runtime, Seconds in_framework);
  void count_launch_latency(Rank rank) { state_of(rank).launches.add(rank, spec_of(rank).launch_latency); }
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
  // Whether a kernel ran whose work was modelled, rather than stated or recorded.
  bool has_modelled_kernels() const { return has_modelled_kernels_; }
  // The number of GPUs that the job has used.
  std::int64_t used() const;
  void add_bottlenecks(Bottlenecks& bottlenecks) const;

  struct RunningKernel {
    std::size_t device;
    Callback done;
  };

  // Fetches the data of a kernel that is about to end; see Callback::prefetch.
  bool prefetch(const RunningKernel& kernel, int stage) const {
    if (stage == 1) prefetch_object(&devices_[kernel.device]);
    return kernel.done.prefetch(stage - 1);
  }

 private:
  struct TypeState {
    BusyTime arithmetic;
    BusyTime memory;
    BusyTime launches;
    BusyTime queueing;
    BusyTime ramps;
    BusyTime attention_ramps;
    Links::Family* pageable;
    KernelTimer timer;
    std::optional<KernelScaler> scaler;
    std::array<Seconds, precisions> by_precision{};  // the total time of arithmetic
  };

  struct Device {
    Seconds busy_until;
    Rank last_rank = no_peer;
    bool is_used = false;

    int lent_sms = 0;
    double lent_share = 0;
    Seconds modelled_until;  // the end of the last kernel that NCCL can slow down
    Seconds counted_until;
    Seconds lost;  // to NCCL, and not yet added to a kernel
  };

  Device& mark_used(std::size_t number);
  void count_lost_time(Device& device) const;
  void finish(RunningKernel& kernel);
  void account(Rank rank, const op::Kernel& kernel, const KernelTime& time);
  TypeState& state_of(Rank rank) { return types_[nodes_.type_index(placement_.node_of(rank))]; }
  Bottleneck arithmetic_bottleneck(std::size_t type) const;
  void pace_as_recorded(const op::Copy& copy, const GpuSpec& gpu);

  JobContext& job_;
  FlowEngine& engine_;
  const Nodes& nodes_;
  const Placement& placement_;
  GpuLinks links_;
  std::optional<GpuSpec> recorded_on_;
  GpuSoftware software_;

  std::vector<TypeState> types_;
  BusyTime given_time_;
  BusyTime fixed_waits_;
  BusyTime scaled_time_;
  BusyTime lost_time_;
  BusyTime framework_time_;
  Slab<RunningKernel> running_;
  bool has_modelled_kernels_ = false;
  Replayed replayed_;
  std::set<Precision> unrated_;
  std::vector<Device> devices_;
  Route route_;
};

}  // namespace forerun::model
