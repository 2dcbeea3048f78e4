// Random programs and machines with symmetry, which one small flaw may break.
#pragma once

#include <string>
#include <vector>

#include "core/random.hpp"

namespace forerun::test {

class SymmetricScenario {
 public:
  SymmetricScenario(std::uint64_t seed, bool has_flaw);

  std::string platform;
  std::string workload;

 private:
  std::string pick(const std::vector<std::string>& choices);
  std::string network();
  std::string step();
  std::string flawed_step(int ranks);

  Random random_;
  bool is_linked_by_messages_;
  int tags_ = 0;
};

}  // namespace forerun::test
