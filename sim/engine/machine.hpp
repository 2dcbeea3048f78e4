// A platform brought to life, and the models that a job on it runs through.
#pragma once

#include <memory>
#include <optional>

#include "model/cpu/cpu.hpp"
#include "model/gpu/gpu.hpp"
#include "model/mpi/collectives.hpp"
#include "model/storage/file_system.hpp"
#include "workload/workload.hpp"

namespace forerun {

// Building one reads and checks every parameter of the platform.
struct Machine {
  Machine(const Platform& platform, Solver solver);

  Fabric fabric;
  std::unique_ptr<Network> network;
  MpiLibrary mpi;
  std::optional<FileSystem> file_system;
};

// One workload's share of a machine.
struct Allocation {
  Allocation(Machine& machine, const Workload& workload, std::uint64_t seed);

  Machine& machine;
  Placement placement;
  Cpus cpus;
  Gpus gpus;
  Messaging messaging;
  Collectives collectives;

  Tally delays{
      {"workload.delay", "fixed delays", "a rank sleeps, or is in recorded calls that are not modelled"}};
  std::int64_t messages = 0;
  Bytes bytes_sent;
  bool uses_collectives = false;
  struct {
    std::int64_t count = 0;
    Location first;
  } stray_waits;
};

}  // namespace forerun
