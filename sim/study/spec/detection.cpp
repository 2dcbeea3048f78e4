#include "study/spec/detection.hpp"

#include <algorithm>
#include <set>

#include "config/yaml.hpp"
#include "core/io/files.hpp"
#include "core/text.hpp"
#include "study/spec/study.hpp"
#include "traces/dlio/dlio.hpp"
#include "traces/formats.hpp"

namespace forerun::study {

// A file without any key that is specific to studies is a study if the first file that it extends is a study.
bool is_study(const std::string& name) {
  std::error_code error_code;
  if (!std::filesystem::is_regular_file(name, error_code))
    return std::ranges::count(shipped_names(shipped_studies), name) > 0;
  std::set<std::filesystem::path> seen;
  for (std::filesystem::path file = name; seen.insert(std::filesystem::canonical(file)).second;) {
    if (trimmed(read_head(file)).starts_with('<') || traces::is_trace(file, {})) return false;
    const Node tree = parse_yaml(read_source(file));
    if (traces::is_dlio(tree)) return false;
    for (const char* mark :
         {"platform", "workload", "applications", "offers", "sweep", "title", "budget", "score"}) {
      if (tree.find(mark) != nullptr) return true;
    }
    const Node* bases = tree.find("extends");
    if (bases == nullptr || bases->items().empty()) return false;
    const Node& base = *bases->items().front();
    file = resolve_path(base.text, base.where);
    if (!std::filesystem::is_regular_file(file, error_code))
      return std::ranges::count(shipped_names(shipped_studies), base.text) > 0 &&
             std::ranges::count(shipped_names("workloads"), base.text) == 0;
  }
  return false;
}

}  // namespace forerun::study
