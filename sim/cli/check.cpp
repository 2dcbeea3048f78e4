#include <algorithm>
#include <iostream>

#include "cli/commands.hpp"
#include "config/yaml.hpp"
#include "engine/inspect.hpp"

namespace forerun::cli {

void check(const std::string& file, const std::vector<Override>& overrides) {
  auto [summary, resolved, warnings] = inspect(file, overrides);
  for (const auto& warning : warnings) warn(warning);
  std::ranges::replace(summary, '\n', ' ');  // it has to stay one comment
  std::cout << "# " << summary << "\n" << to_yaml(resolved);
}

}  // namespace forerun::cli
