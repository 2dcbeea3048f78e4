// A program with the settings under which it runs.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/document.hpp"
#include "config/section.hpp"
#include "model/cpu/recorded_cpu.hpp"
#include "ops/program.hpp"
#include "traces/recordings.hpp"

namespace forerun::workload {

struct Footprint {
  Bytes host;
  Bytes gpu;
};

class Workload {
 public:
  // `tree` is one of the trees from `jobs_of`. `nodes` is null if the workload is only checked.
  Workload(Node tree, std::uint64_t seed, traces::Recordings& recordings, const Nodes* nodes);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  std::string name() const;
  const Document& document() const { return document_; }
  const Section& top() const { return top_; }
  Program& program() const { return *program_; }
  const JobShape& job() const { return job_; }

  Seconds start() const { return start_; }

  // Returns nothing for as many copies as fit.
  std::optional<int> copies() const { return copies_; }

  Footprint footprint(Rank rank);

  // Returns the placement, memory and model settings as plain values that a trace can store.
  std::map<std::string, std::string> settings();

  const model::RecordedCpu& recorded_cpu() const { return recorded_cpu_; }

 private:
  void read_steps(std::uint64_t seed, const Nodes* nodes);

  Document document_;
  Scope scope_;
  Section top_;
  double rank_ = 0;
  Node rank_count_;
  std::shared_ptr<Program> program_;
  JobShape job_;
  Seconds start_;
  std::optional<int> copies_ = 1;
  Formula<Bytes> host_memory_;
  Formula<Bytes> gpu_memory_;
  model::RecordedCpu recorded_cpu_;
};

extern const Schema workload_schema;

traces::ReadOptions read_options(const Node& tree);

}  // namespace forerun::workload
