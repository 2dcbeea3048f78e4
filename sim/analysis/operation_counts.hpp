// Counts what a program does, without a simulation.
#pragma once

#include <map>

#include "ops/program.hpp"

namespace forerun::analysis {

struct OperationCounts {
  explicit OperationCounts(Program& program);

  std::int64_t operations = 0;  // but for compute, which lies between them
  std::int64_t threads = 0;
  Seconds compute_time;                   // of all threads
  std::map<std::string, Seconds> phases;  // the same by phase
  Flops flops;
  Seconds busiest_time;  // of the thread that has the most
  Flops busiest_flops;

  std::int64_t kernels = 0;
  Seconds kernel_time;
  Flops kernel_flops;  // of those that were not recorded
  Traffic gpu_copies;
  Traffic gpu_allocations;
  std::map<std::string, Traffic> nccl;  // each member's call, by its name

  Traffic messages;
  std::map<double, Traffic> by_size;    // by the power of 4 that they do not exceed, or 0
  std::map<float, std::int64_t> sizes;  // the counts of all sizes, rounded to 8 bits
  std::map<std::pair<Rank, Rank>, Traffic> by_pair;
  std::map<CollectiveKind, Traffic> collectives;  // each member's call, with what it names
  FileTraffic io;
  std::map<std::string, FileTraffic> files;
};

}  // namespace forerun::analysis
