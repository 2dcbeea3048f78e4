// Reads the names and numbers by which steps refer to GPU streams and events.
#pragma once

#include "workload/synthetic/step.hpp"

namespace forerun::workload::synthetic {

constexpr int max_numbered = 1'000'000;

constexpr Parameter<int> in_stream{
    "stream", no_default,
    "Name or number of the GPU stream; without a stream, the rank waits for the step to finish",
    Range{0, max_numbered - 1}};

// A word is a name, unless it is a variable such as a loop's counter. Anything else is a number.
class NameOrNumber {
 public:
  NameOrNumber(const Section& step, const Parameter<int>& parameter, Context& context,
               int default_number = no_stream);

  int operator()() const { return number_ ? (*number_)() : fixed_; }

 private:
  int fixed_;
  std::optional<Formula<int>> number_;
};

}  // namespace forerun::workload::synthetic
