#include "model/mpi/transport.hpp"

#include <algorithm>

#include "result/remedy.hpp"

namespace forerun::model {
namespace {

Resource memory_latency(const Network& network) {
  if (!network.nodes().names().empty()) return network.latency();
  const auto& type = network.nodes()[0];
  const auto path = type.path_of("memory.latency");
  return {path, subsystem::latency, "rank {} waits for messages within its node",
          set_option(path, type.memory_latency / 2)};
}

Resource overhead_resource(const std::string& key, Seconds overhead, const std::string& where) {
  const auto path = "platform.mpi." + key;
  return {path, subsystem::mpi, "rank {} spends " + to_string(overhead) + " on each message" + where,
          set_option(path, overhead / 2)};
}

// Unless the library has its own limit, a copy is as fast as the one core that makes it.
Bandwidth copy_limit(const Protocol& protocol, const NodeType& node) {
  return protocol.copy_rate == Bandwidth::infinite() ? node.cpu.memory.per_core : protocol.copy_rate;
}

Resource copy_resource(const Protocol& protocol, const NodeType& node) {
  const Bandwidth rate = copy_limit(protocol, node);
  const std::string path = "platform.mpi.copy_rate";
  if (rate == Bandwidth::infinite()) return {path};
  return {path, subsystem::mpi, "a message within a node is copied at " + to_string(rate),
          set_option(path, rate * 2)};
}

void add_copies(Route& sum, const Route& route, int times) {
  for (const auto& hop : route.hops) sum.add(hop.link, static_cast<double>(hop.share) * times);
  sum.latency = std::max(sum.latency, route.latency);
  if (route.cap >= sum.cap) return;
  sum.cap = route.cap;
  sum.capped_by = route.capped_by;
}

}  // namespace

void Path::add(const Path& other, int times) {
  add_copies(data, other.data, times);
  add_copies(adapters, other.adapters, times);
  add_copies(to_host, other.to_host, times);
  add_copies(to_gpu, other.to_gpu, times);
  is_local = other.is_local;
}

void Path::merge_repeated_links() {
  for (Route* route : {&data, &adapters, &to_host, &to_gpu}) route->merge_repeated_links();
}

Transport::Transport(JobContext& job, const Protocol& protocol, GpuLinks& gpus)
    : job_(job),
      engine_(job.engine),
      network_(job.network),
      placement_(job.placement),
      protocol_(protocol),
      gpus_(gpus),
      copies_(engine_.links().add_family("copies within nodes", copy_resource(protocol, job.first_node()))),
      overhead_(overhead_resource("overhead", protocol.overhead, "")),
      memory_overhead_(
          overhead_resource("shared_memory_overhead", protocol.shared_memory_overhead, " within its node")),
      packing_({"platform.mpi.block_overhead", subsystem::mpi,
                "rank {} packs and unpacks the blocks of collectives"}),
      reductions_(
          {"platform.node.cpu.speed", subsystem::compute, "rank {} does the arithmetic of reductions"}),
      network_latency_(network_.latency()),
      memory_latency_(memory_latency(network_)) {}

Seconds Transport::reduction_time(Rank rank, Bytes bytes) const {
  constexpr Bytes reduced_by_one_flop{sizeof(double)};
  if (!protocol_.charges_reductions) return {};
  return Flops(bytes / reduced_by_one_flop) / job_.node_of(rank).cpu.speed;
}

Endpoint Transport::endpoint_of(Rank rank) const {
  Endpoint endpoint = placement_[rank].endpoint;
  endpoint.nics = static_cast<std::int16_t>(std::min<int>(endpoint.nics, protocol_.rails));
  return endpoint;
}

// Half of the data misses at the size of the cache, and eight ninths at twice that size.
float Transport::memory_load(Bytes buffers) const {
  if (protocol_.cache == Bytes()) return 1;
  const double ratio = buffers / protocol_.cache;
  return static_cast<float>(1 - (1 - protocol_.cached_cost) / (1 + ratio * ratio * ratio));
}

Seconds Transport::latency(Rank from, Rank to) {
  if (is_local(from, to)) {
    network_.route(endpoint_of(from), endpoint_of(to), route_);
  } else {
    network_.route_between_switches(endpoint_of(from), endpoint_of(to), route_);
  }
  return route_.latency;
}

void Transport::find_path(Rank from, Rank to, Path& path, bool is_on_gpu, float memory_load) {
  const Endpoint source = endpoint_of(from);
  const Endpoint target = endpoint_of(to);
  network_.route(source, target, path.data);
  path.adapters.clear();
  path.to_host.clear();
  path.to_gpu.clear();
  path.is_local = source.node == target.node;
  // GPUs of one NVLink domain reach each other without the network, even from different nodes.
  if (is_on_gpu && protocol_.is_gpu_direct)
    path.is_local = network_.nodes().share_domain(source.node, target.node);
  if (path.is_local) {
    for (auto& hop : path.data.hops) hop.share *= memory_load;
    copies_.cap(path.data, copy_limit(protocol_, network_.nodes()[source.node]) / protocol_.memory_efficiency,
                from);
  } else {
    network_.add_message_rates(source, target, path.adapters);
  }
  if (is_on_gpu) add_gpus(gpus_.address_of(from), gpus_.address_of(to), path);
  if (!job_.fold.is_used() || source.node == target.node) return;
  for (Route* route : {&path.data, &path.adapters, &path.to_host, &path.to_gpu})
    job_.fold.fold_route(*route, job_.fold.multiplicity(from));
}

// The flow's size is the message's size divided by MPI's efficiency. That efficiency does not apply to the
// GPUs' links, so their shares compensate for it.
void Transport::add_gpus(GpuAddress from, GpuAddress to, Path& path) {
  if (!protocol_.is_gpu_direct) {
    // In unified memory, the host reads the GPU's buffer in place.
    if (gpus_.spec_of(from).host_memory == GpuSpec::HostMemory::unified) return;
    gpus_.find_host_copy(from, true, path.to_host);
    gpus_.find_host_copy(to, false, path.to_gpu);
  } else if (path.is_local) {
    gpus_.find_peer_copy(from, to, path.data);
    for (auto& hop : path.data.hops) hop.share *= static_cast<float>(protocol_.memory_efficiency);
  } else {
    gpus_.add_host_link(from, true, protocol_.link_efficiency, path.data);
    gpus_.add_host_link(to, false, protocol_.link_efficiency, path.data);
  }
}

Task Transport::move_through_hosts(Seconds start, Path path, Bytes bytes, double times) {
  Latch stage;
  job_.transfer(start, std::exchange(path.to_host, {}), bytes * times, stage.hold());
  co_await stage;
  move(engine_.now(), path, bytes, stage.hold(), times);
  co_await stage;
  job_.transfer(engine_.now(), path.to_gpu, bytes * times, stage.hold());
  co_await stage;
}

void Transport::move(Seconds start, const Path& path, Bytes bytes, Callback done, double times) {
  if (!path.to_host.hops.empty()) return move_through_hosts(start, path, bytes, times).start(done);
  if (!path.adapters.hops.empty()) {
    done = latches_.after(2, done);
    job_.transfer(start + path.data.latency, path.adapters, Bytes(times), done);
  }
  job_.transfer(start, path.data, (bytes + protocol_.header) / efficiency(path.is_local) * times, done);
}

void Transport::add_bottlenecks(Bottlenecks& bottlenecks) const {
  for (const auto* time :
       {&overhead_, &memory_overhead_, &packing_, &network_latency_, &memory_latency_, &reductions_})
    bottlenecks.push_back(time->bottleneck());
}

}  // namespace forerun::model
