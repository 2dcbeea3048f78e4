// A program with the settings under which it runs: a YAML file, a shipped name or a trace.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/document.hpp"
#include "config/section.hpp"
#include "workload/program.hpp"

namespace forerun {

struct Footprint {
  Bytes host;
  Bytes gpu;
};

class Workload {
 public:
  Workload(std::string_view name, const std::vector<Override>& overrides, std::uint64_t seed);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  std::string name() const;
  const Document& document() const { return document_; }
  const Section& top() const { return top_; }
  Program& program() const { return *program_; }
  const Job& job() const { return job_; }

  Footprint footprint(Rank rank);

  // The speed of one core of the machine that made the trace, if the workload says.
  std::optional<FlopRate> recorded_speed() const { return recorded_speed_; }

 private:
  Document document_;
  Scope scope_;
  Section top_;
  double rank_ = 0;
  Node rank_count_;
  std::unique_ptr<Program> program_;
  Job job_;
  Formula<Bytes> host_memory_;
  Formula<Bytes> gpu_memory_;
  std::optional<FlopRate> recorded_speed_;
};

extern const Schema workload_schema;

}  // namespace forerun
