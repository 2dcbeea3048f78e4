// The command generate.
#include <algorithm>
#include <iostream>

#include "analysis/inspect.hpp"
#include "cli/usage.hpp"
#include "report/json_schema.hpp"
#include "study/spec/study.hpp"

namespace forerun::cli {

void generate(const std::string& kind, const std::vector<Usage>& commands) {
  auto models = analysis::all_schemas();
  std::ranges::copy(study::study_schemas(), std::back_inserter(models));
  std::cout << (kind == "man"    ? to_man_page(commands)
                : kind == "bash" ? to_bash_completion(commands)
                                 : report::to_json_schema(kind.substr(0, kind.find('-')), models));
}

}  // namespace forerun::cli
