// A source of operations. The engine cannot tell a synthetic one from a recorded one.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "platform/placement.hpp"
#include "trace/operation.hpp"

namespace forerun {

struct ProgramFacts {
  Job job;
  bool has_recorded_compute = false;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
};

class Program {
 public:
  virtual ~Program() = default;

  const ProgramFacts& facts() const { return facts_; }

  // The lanes of one rank run side by side. The first is the rank's own.
  virtual std::vector<std::unique_ptr<OperationStream>> open(Rank rank) = 0;

 protected:
  ProgramFacts facts_;
};

}  // namespace forerun
