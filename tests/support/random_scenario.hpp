// Generates random platforms and correct workloads from a seed.
#pragma once

#include <string>
#include <vector>

#include "core/random.hpp"

namespace forerun::test {

class RandomScenario {
 public:
  explicit RandomScenario(std::uint64_t seed) : random_(seed) {}

  std::string platform();
  std::string workload();

  // Returns a platform with stripes, caches and degraded targets.
  std::string storage_platform();

  // Returns a loop of thousands of iterations that advance through files.
  std::string file_loop();

  // Returns a training workload without a window.
  std::string training();

 private:
  std::string pick(const std::vector<std::string>& choices);
  std::string step();

  Random random_;
  int tags_ = 0;
};

}  // namespace forerun::test
