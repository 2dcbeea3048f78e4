// A platform brought to life, and the models that a job on it runs through.
#pragma once

#include <memory>
#include <optional>

#include "engine/activity.hpp"
#include "engine/semaphores.hpp"
#include "model/cpu/cpu.hpp"
#include "model/gpu/gpu_memory.hpp"
#include "model/gpu/gpu_streams.hpp"
#include "model/mpi/collectives.hpp"
#include "model/mpiio/mpi_io.hpp"
#include "model/nccl/nccl.hpp"
#include "workload/workload.hpp"

namespace forerun::engine {

class RankThread;

// Building one reads and checks every parameter of the platform.
struct Machine {
  Machine(const Platform& platform, Solver solver);

  std::vector<Bottleneck> bottlenecks();

  FlowEngine engine;
  std::unique_ptr<Network> network;
  model::MpiLibrary mpi;
  model::MpiIoSettings mpiio;
  model::NcclSettings nccl;
  std::optional<model::FileSystem> file_system;

  // Of all the allocations so far.
  int jobs = 0;
  int ranks = 0;
};

// One workload's share of a machine.
struct JobContext {
  JobContext(Machine& machine, const workload::Workload& workload, std::uint64_t seed,
             const std::vector<NodeIndex>& offered);

  model::Client client(Rank rank) const {
    return {ranks_before + rank, placement[rank].endpoint, number, ranks_before,
            static_cast<int>(placement.nodes().size())};
  }

  std::vector<Bottleneck> bottlenecks() const;

  // Starts an operation whose turn in its stream has come.
  void run_on_gpu(Rank rank, const Operation& operation, Callback done);
  void show_kernel(Rank rank, model::Gpus::Turn turn, const Location& where) const;

  Machine& machine;
  std::string name;
  Placement placement;
  int number;
  int ranks_before;
  model::Cpus cpus;
  model::Gpus gpus;
  model::GpuMemory gpu_memory;
  model::Nccl nccl;
  model::GpuStreams gpu_streams;
  model::Transport transport;
  model::Messaging messaging;
  model::Collectives collectives;
  Semaphores semaphores;
  LatchPool joins;
  std::optional<model::MpiIo> mpi_io;
  bool has_recorded_io;
  Callback on_thread_end;
  std::function<void(RankThread&)> on_period_starts;  // of its loop_periods

  BusyTime delays{
      {"workload.delay", "fixed delays", "a rank sleeps, or spends time that its trace does not explain"}};
  BusyTime unmodelled{
      {"workload.trace", "fixed delays", "a rank is in recorded calls that are not modelled"}};
  BusyTime polls{{"platform.mpi.poll_time", "MPI", "a rank polls between its work"}};
  Seconds began;
  Activity activity;
  std::int64_t file_calls_as_recorded = 0;
  struct {
    std::int64_t count = 0;
    Location first;
  } stray_waits;
};

}  // namespace forerun::engine
