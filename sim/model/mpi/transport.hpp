// What it takes to move a message from one rank to another, whatever the protocol around it.
//   between nodes  (bytes + header) / link efficiency on each link, and 1 / message rate of each adapter
//   within a node  (bytes + header) / memory efficiency of its memory, at no more than the copy rate
// Between GPUs, a direct message also crosses their host links, or stays on their own links within a node.
// Otherwise it is copied to the host, sent, and copied to the GPU, one after another.
#pragma once

#include <vector>

#include "core/latch_pool.hpp"
#include "core/task.hpp"
#include "fabric/flow_engine.hpp"
#include "fabric/network.hpp"
#include "model/gpu/gpu_links.hpp"
#include "model/mpi/library.hpp"
#include "result/busy_time.hpp"

namespace forerun::model {

// Messages that move side by side, or a lone one.
struct Path {
  Route data;      // a hop's share is how many of them cross it
  Route adapters;  // where each counts as one byte; empty without a message rate
  bool is_local = false;
  Route to_host;  // both empty unless they are copied through the hosts
  Route to_gpu;
};

class Transport {
 public:
  Transport(FlowEngine& engine, Network& network, const Placement& placement, const Protocol& protocol,
            GpuLinks* gpus = nullptr);

  const Protocol& protocol() const { return protocol_; }
  const Placement& placement() const { return placement_; }

  bool is_local(Rank from, Rank to) const { return placement_.node_of(from) == placement_.node_of(to); }
  Seconds overhead(bool is_local) const {
    return is_local ? protocol_.shared_memory_overhead : protocol_.overhead;
  }
  Bytes eager_limit(bool is_local) const {
    return is_local ? protocol_.shared_memory_eager_limit : protocol_.eager_limit;
  }

  void find_path(Rank from, Rank to, Path& path, bool is_on_gpu = false);

  // Moves a message of this size `times` over, on each part of the path.
  void move(Seconds start, const Path& path, Bytes bytes, Callback done, double times = 1);

  // For the answer's limits.
  void count_overhead(Rank rank, bool is_local, Seconds time) {
    (is_local && protocol_.shared_memory_overhead != protocol_.overhead ? memory_overhead_ : overhead_)
        .add(rank, time);
  }
  void count_packing(Rank rank, Seconds time) { packing_.add(rank, time); }
  void count_latency(Rank rank, bool is_local, Seconds time) {
    (is_local ? memory_latency_ : network_latency_).add(rank, time);
  }
  std::vector<Bottleneck> bottlenecks() const;

 private:
  Endpoint endpoint_of(Rank rank) const;
  void add_gpus(GpuAddress from, GpuAddress to, Path& path);
  Task move_through_hosts(Seconds start, Path path, Bytes bytes, double times);

  FlowEngine& engine_;
  Network& network_;
  const Placement& placement_;
  Protocol protocol_;
  GpuLinks* gpus_;
  LatchPool joins_;
  Links::Family& copies_;
  BusyTime overhead_;
  BusyTime memory_overhead_;
  BusyTime packing_;
  BusyTime network_latency_;
  BusyTime memory_latency_;
};

}  // namespace forerun::model
