// The cost of moving a message from one rank to another, whatever protocol is used:
//   between nodes  (bytes + header) / link efficiency on each link, and 1 / message rate of each adapter
//   within a node  (bytes + header) / memory efficiency on the memory bus, at no more than the copy rate
// A GPUDirect message also crosses the GPUs' host links, or uses only their own links within a node. Without
// GPUDirect, the message is copied to the host, sent, and copied to the GPU, in that order.
#pragma once

#include <vector>

#include "core/latch_pool.hpp"
#include "core/task.hpp"
#include "model/gpu/gpu_links.hpp"
#include "model/job_context.hpp"
#include "model/mpi/library.hpp"

namespace forerun::model {

// The routes of one message, or of several messages that move at the same time.
struct Path {
  Route data;      // A hop's share is the number of messages that cross it.
  Route adapters;  // Each message counts as one byte here. It is empty without a message rate.
  bool is_local = false;
  Route to_host;  // Both are empty unless GPU buffers are copied through the hosts.
  Route to_gpu;

  // Adds `times` copies of another path. Each route keeps the highest latency and the lowest rate cap.
  void add(const Path& other, int times);
  void merge_repeated_links();
};

class Transport {
 public:
  Transport(JobContext& job, const Protocol& protocol, GpuLinks& gpus);

  const Protocol& protocol() const { return protocol_; }
  const Placement& placement() const { return placement_; }
  const Fold& fold() const { return job_.fold; }

  Endpoint endpoint_of(Rank rank) const;
  bool is_local(Rank from, Rank to) const { return placement_.node_of(from) == placement_.node_of(to); }
  Seconds overhead(bool is_local) const {
    return is_local ? protocol_.shared_memory_overhead : protocol_.overhead;
  }
  Bytes eager_limit(bool is_local) const {
    return is_local ? protocol_.shared_memory_eager_limit : protocol_.eager_limit;
  }

  double efficiency(bool is_local) const {
    return is_local ? protocol_.memory_efficiency : protocol_.link_efficiency;
  }
  // The time for which a rank reduces received data into its own.
  Seconds reduction_time(Rank rank, Bytes bytes) const;

  // The load of a message on a node's memory, between `cached_cost` and 1, if its rank's buffers have this
  // size.
  float memory_load(Bytes buffers) const;

  // In a folded job, the path also has the load of the messages that this one stands for.
  void find_path(Rank from, Rank to, Path& path, bool is_on_gpu = false, float memory_load = 1);

  // The latency of the path between the ranks' hosts.
  Seconds latency(Rank from, Rank to);

  // Moves `times` messages of this size over each part of the path.
  void move(Seconds start, const Path& path, Bytes bytes, Callback done, double times = 1);

  // Starts a flow within a node that is not a message, and so has no header.
  void copy(Seconds start, const Route& route, Bytes bytes, Callback done) {
    job_.transfer(start, route, bytes / protocol_.memory_efficiency, done);
  }

  // These record the busy times for the bottlenecks.
  void count_overhead(Rank rank, bool is_local, Seconds time) {
    (is_local && protocol_.shared_memory_overhead != protocol_.overhead ? memory_overhead_ : overhead_)
        .add(rank, time);
  }
  void count_reduction(Rank rank, Seconds time) { reductions_.add(rank, time); }
  void count_packing(Rank rank, Seconds time) { packing_.add(rank, time); }
  void count_latency(Rank rank, bool is_local, Seconds time) {
    (is_local ? memory_latency_ : network_latency_).add(rank, time);
  }
  void prefetch(Rank rank) const {
    placement_.prefetch(rank);
    overhead_.prefetch(rank);
    network_latency_.prefetch(rank);
  }
  void add_bottlenecks(Bottlenecks& bottlenecks) const;

 private:
  void add_gpus(GpuAddress from, GpuAddress to, Path& path);
  Task move_through_hosts(Seconds start, Path path, Bytes bytes, double times);

  JobContext& job_;
  FlowEngine& engine_;
  Network& network_;
  const Placement& placement_;
  Protocol protocol_;
  GpuLinks& gpus_;
  LatchPool latches_;
  Route route_;
  Links::Family& copies_;
  BusyTime overhead_;
  BusyTime memory_overhead_;
  BusyTime packing_;
  BusyTime reductions_;
  BusyTime network_latency_;
  BusyTime memory_latency_;
};

}  // namespace forerun::model
