// Carries out kernels and copies, once their streams let them go. Kernels on one GPU take turns, and only
// their ramps overlap. Recorded ones of one rank overlap whole: their times already show what that cost.
// A copy is a flow on the node's links, and so runs beside kernels.
#pragma once

#include <set>
#include <vector>

#include "model/gpu/gpu_links.hpp"
#include "model/gpu/roofline.hpp"
#include "result/busy_time.hpp"

namespace forerun::model {

class Gpus {
 public:
  Gpus(FlowEngine& engine, Network& network, const Placement& placement,
       const std::optional<GpuSpec>& recorded_on = {});

  // When a kernel has its GPU.
  struct Turn {
    Seconds from;
    Seconds to;
  };

  // For a rank that launches it now, and waits.
  Turn run(Rank rank, const op::Kernel& kernel, Callback done);
  Turn run_from(Seconds start, Rank rank, const op::Kernel& kernel, Callback done);
  void copy(Rank rank, const op::Copy& copy, const Location& where, Callback done);

  // Of recorded kernels whose work is not known.
  void assume_memory_bound(double share) { memory_share_ = share; }
  void count_launch(Rank rank, Seconds time);
  void count_use(Rank rank) { use(number_of(rank)); }

  GpuLinks& links() { return links_; }
  const GpuSpec& spec_of(Rank rank) const { return links_.spec_of(links_.address_of(rank)); }
  std::size_t number_of(Rank rank) const { return links_.number_of(links_.address_of(rank)); }

  // How long recorded kernels took there.
  struct Replayed {
    Seconds all;
    Seconds of_known_work;
  };

  const Replayed& replayed() const { return replayed_; }
  // Whether recorded kernels run on a GPU that is known to differ from theirs.
  bool scales_kernels() const;
  // Those that kernels named, and for which their GPU has no rate.
  const std::set<Precision>& unrated() const { return unrated_; }
  std::int64_t used() const;
  std::vector<Bottleneck> bottlenecks() const;

 private:
  struct OfType {
    BusyTime arithmetic;
    BusyTime memory;
    BusyTime launches;
    BusyTime queueing;
    BusyTime ramps;
    Links::Family* pageable;
    std::array<Seconds, precisions> by_precision{};  // the time of all arithmetic
  };

  struct Device {
    Seconds busy_until;
    Rank user = no_peer;
    bool is_used = false;
  };

  Device& use(std::size_t number);
  OfType& tallies_of(Rank rank) { return types_[nodes_.type_index(placement_.node_of(rank))]; }
  Bottleneck arithmetic_limit(std::size_t type) const;
  void pace_as_recorded(const op::Copy& copy, const GpuSpec& gpu);

  FlowEngine& engine_;
  const Nodes& nodes_;
  const Placement& placement_;
  GpuLinks links_;
  std::optional<GpuSpec> recorded_on_;
  double memory_share_ = 0.5;
  std::vector<OfType> types_;
  BusyTime given_time_;
  BusyTime fixed_waits_;
  BusyTime scaled_time_;
  Replayed replayed_;
  std::set<Precision> unrated_;
  std::vector<Device> devices_;
  Route route_;
};

}  // namespace forerun::model
