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

namespace forerun {

class Lane;

// Building one reads and checks every parameter of the platform.
struct Machine {
  Machine(const Platform& platform, Solver solver);

  std::vector<Limit> limits();

  Fabric fabric;
  std::unique_ptr<Network> network;
  MpiLibrary mpi;
  MpiIoSettings mpiio;
  NcclSettings nccl;
  std::optional<FileSystem> file_system;

  // Of all the allocations so far.
  int jobs = 0;
  int ranks = 0;
};

// One workload's share of a machine.
struct Allocation {
  Allocation(Machine& machine, const Workload& workload, std::uint64_t seed,
             const std::vector<NodeIndex>& offered);

  Client client(Rank rank) const {
    return {ranks_before + rank, placement[rank].endpoint, number, ranks_before,
            static_cast<int>(placement.nodes().size())};
  }

  std::vector<Limit> limits() const;

  // Starts an operation whose turn in its stream has come.
  void run_on_gpu(Rank rank, const Operation& operation, Callback done);
  void show_kernel(Rank rank, Gpus::Turn turn, const Location& where) const;

  Machine& machine;
  std::string name;
  Placement placement;
  int number;
  int ranks_before;
  Cpus cpus;
  Gpus gpus;
  GpuMemory gpu_memory;
  Nccl nccl;
  GpuStreams gpu_streams;
  Transport transport;
  Messaging messaging;
  Collectives collectives;
  Gates gates;
  Joins joins;
  std::optional<MpiIo> mpi_io;
  bool has_recorded_io;
  Callback on_lane_end;
  std::function<void(Lane&)> on_beats;  // of its refrains

  Tally delays{
      {"workload.delay", "fixed delays", "a rank sleeps, or spends time that its trace does not explain"}};
  Tally unmodelled{{"workload.trace", "fixed delays", "a rank is in recorded calls that are not modelled"}};
  Tally polls{{"platform.mpi.poll_time", "MPI", "a rank polls between its work"}};
  Seconds began;
  Activity activity;
  std::int64_t file_calls_as_recorded = 0;
  struct {
    std::int64_t count = 0;
    Location first;
  } stray_waits;
};

}  // namespace forerun
