#include "study/spec/overlaps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <set>

#include "core/text.hpp"
#include "platform/layers.hpp"
#include "platform/parts.hpp"

namespace forerun::study {
namespace {

using Paths = std::set<std::string>;

void add_paths(Paths& paths, const std::vector<Override>& changes) {
  for (const auto& [path, value] : changes) {
    if (value.is_null()) continue;
    for (const auto& leaf : leaf_paths(value, path)) paths.insert(leaf);
  }
}

Paths paths_of(const Offer& offer, const Study& study) {
  Paths paths;
  add_paths(paths, offer.changes);
  if (!offer.platform.is_null()) paths.insert("platform");
  for (const auto& param : offer.params.children) paths.insert("params." + param.key);
  for (std::size_t i = 0; i < offer.setups.size(); ++i) {
    Paths setup_paths;
    add_paths(setup_paths, offer.setups[i].changes);
    if (!offer.setups[i].workload.is_null()) setup_paths.insert({"workload", "workload.workload"});
    for (const auto& path : setup_paths) {
      paths.insert(path);
      paths.insert("applications." + study.applications[i].name +
                   path.substr(std::string_view("workload").size()));
    }
  }
  return paths;
}

// Returns every value of every axis.
std::vector<Override> swept_changes(const Study& study) {
  std::vector<Override> changes;
  for (const auto& axis : study.axes) {
    for (const auto& values : axis.steps) {
      for (std::size_t i = 0; i < axis.paths.size(); ++i) changes.push_back({axis.paths[i], values[i]});
    }
  }
  return changes;
}

Paths swept_paths(const Study& study) {
  Paths paths;
  for (const auto& [path, value] : swept_changes(study)) {
    for (const auto& leaf : leaf_paths(value, path)) paths.insert(leaf);
  }
  return paths;
}

// For a path under one node type, returns the corresponding path under `node`. Returns an empty string for
// other paths.
std::string general_path_of(const std::string& path) {
  static const std::regex of_type(R"(platform\.node_types\.[^.]+(\..+))");
  std::smatch match;
  return std::regex_match(path, match, of_type) ? "platform.node" + match.str(1) : "";
}

using Overridden = std::map<std::string, std::vector<std::string>>;  // keyed by the overriding setting

// A stated value takes precedence over the value of a GPU part, even if the part is set later.
void add_overridden_parts(Overridden& overridden, const Study& study) {
  const auto add = [&](const std::vector<Override>& changes, const Paths& stated_paths,
                       const std::string& name) {
    for (const auto& path : leaf_paths(values_of_parts(layer_of(changes)), "platform")) {
      for (const auto& winner : {path, general_path_of(path)}) {
        if (!stated_paths.contains(winner)) continue;
        auto& names = overridden["The stated " + winner];
        if (std::ranges::count(names, name) == 0) names.push_back(name);
      }
    }
  };
  Paths stated_paths;
  add_paths(stated_paths, study.common.changes);
  add_paths(stated_paths, study.options.overrides);
  for (const auto& offer : study.offers) add(offer.changes, stated_paths, "the GPU part of " + offer.name);
  for (const auto& offer : study.offers) add_paths(stated_paths, offer.changes);
  for (const auto& change : swept_changes(study)) add({change}, stated_paths, "the swept GPU part");
}

}  // namespace

std::vector<std::string> overridden_settings(const Study& study) {
  Paths command_line_paths;
  add_paths(command_line_paths, study.options.overrides);
  const Paths swept = swept_paths(study);
  Overridden overridden;
  add_overridden_parts(overridden, study);
  for (const auto& offer : study.offers) {
    for (const auto& path : paths_of(offer, study)) {
      if (swept.contains(path)) {
        overridden["The sweep of " + path].push_back(offer.name);
      } else if (command_line_paths.contains(path)) {
        overridden["The command line's " + path].push_back(offer.name);
      }
    }
  }
  for (const auto& path : command_line_paths) {
    if (swept.contains(path)) overridden["The sweep of " + path].emplace_back("the command line");
  }
  Paths all_paths = swept;
  all_paths.insert(command_line_paths.begin(), command_line_paths.end());
  for (const auto& offer : study.offers) all_paths.merge(paths_of(offer, study));
  for (const auto& path : all_paths) {
    const auto general = general_path_of(path);
    if (swept.contains(general))
      overridden["For its node type, " + path].push_back("the sweep of " + general);
    if (command_line_paths.contains(general))
      overridden["For its node type, " + path].push_back("the command line's " + general);
  }
  std::vector<std::string> sentences;
  sentences.reserve(overridden.size());
  for (const auto& [winner, names] : overridden)
    sentences.push_back(fmt::format("{} overrides the value from {}.", winner, join_words(names)));
  return sentences;
}

}  // namespace forerun::study
