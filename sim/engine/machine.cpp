#include "engine/machine.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

#include <utility>

namespace forerun::engine {
namespace {

// The network reads part of the storage section, so its keys are checked first.
std::unique_ptr<Network> checked_network(const Platform& platform, Links& links) {
  platform.top().child("storage").expect({&storage_wiring_schema, &model::file_system_schema,
                                          &model::storage_client_schema, &model::storage_tiers_schema});
  return make_network(platform, links);
}

// smpirun's is a nanosecond. It keeps ranks in step that would drift apart, and so changes an alltoall by up
// to 2%.
Seconds resolution_of(const Platform& platform) {
  return Seconds(platform.simgrid_xml() ? 1e-9 : 1e-11);
}

}  // namespace

Machine::Machine(const Platform& platform, Solver solver)
    : engine(solver, resolution_of(platform)),
      network(checked_network(platform, engine.links())),
      mpi(platform),
      mpiio(model::read_mpiio(platform.top().child("mpiio"))),
      nccl(model::read_nccl(platform.top().child("nccl"))) {
  if (const auto storage = platform.top().child("storage"); storage.exists()) {
    file_system.emplace(storage, engine, *network);
  }
}

std::vector<Bottleneck> Machine::bottlenecks() {
  auto all = engine.links().bottlenecks();
  if (file_system) std::ranges::move(file_system->bottlenecks(), std::back_inserter(all));
  return all;
}

std::vector<Bottleneck> JobContext::bottlenecks() const {
  std::vector<Bottleneck> all;
  for (const auto& part : {cpus.bottlenecks(), gpus.bottlenecks(), transport.bottlenecks()})
    all.insert(all.end(), part.begin(), part.end());
  all.insert(all.end(), {collectives.bottleneck(), delays.bottleneck(), unmodelled.bottleneck(),
                         polls.bottleneck(), nccl.bottleneck(), gpu_memory.bottleneck()});
  if (mpi_io) all.push_back(mpi_io->bottleneck());
  return all;
}

JobContext::JobContext(Machine& host, const workload::Workload& workload, std::uint64_t seed,
                       const std::vector<NodeIndex>& offered)
    : machine(host),
      name(workload.name()),
      placement(host.network->nodes(), workload.job(), workload.top(), seed, offered),
      number(host.jobs++),
      ranks_before(std::exchange(host.ranks, host.ranks + placement.ranks())),
      cpus(host.engine, *host.network, placement, workload.recorded_cpu()),
      gpus(host.engine, *host.network, placement, workload.gpu_settings().recorded_on),
      gpu_memory(host.engine, gpus, placement, workload.gpu_settings()),
      nccl(host.engine, *host.network, gpus.links(), host.nccl),
      gpu_streams(host.engine, std::bind_front(&JobContext::run_on_gpu, this)),
      transport(host.engine, *host.network, placement, host.mpi.protocol(), &gpus.links()),
      messaging(host.engine, transport),
      collectives(host.engine, host.network->nodes(), transport, host.mpi, messaging),
      semaphores(host.engine, messaging),
      has_recorded_io(workload.program().facts().recorded.has_value()) {
  for (const NodeIndex node : placement.nodes()) host.network->occupy(node);
  if (host.file_system) mpi_io.emplace(host.mpiio, host.engine, transport, *host.file_system);
  if (host.ranks > most_ranks) {
    throw InputError(workload.top().node().where,
                     "the jobs have more than the limit of " + counted(most_ranks, "rank"));
  }
}

void JobContext::run_on_gpu(Rank rank, const Operation& operation, Callback done) {
  const auto& [action, where] = operation;
  gpus.count_use(rank);
  if (const auto* kernel = std::get_if<op::Kernel>(&action))
    show_kernel(rank, gpus.run_from(machine.engine.now(), rank, *kernel, done), where);
  if (const auto* copy = std::get_if<op::Copy>(&action)) gpus.copy(rank, *copy, where, done);
  if (const auto* call = std::get_if<op::GpuCollective>(&action)) nccl.start(rank, *call, where, done);
  if (const auto* call = std::get_if<op::GpuMessage>(&action)) nccl.start(rank, *call, where, done);
}

void JobContext::show_kernel(Rank rank, model::Gpus::Turn turn, const Location& where) const {
  if (Timeline* timeline = machine.engine.timeline())
    timeline->add_kernel(placement.node_of(rank), placement[rank].gpu, timeline->shows(ranks_before + rank),
                         {turn.from, turn.to, "kernel", where});
}

}  // namespace forerun::engine
