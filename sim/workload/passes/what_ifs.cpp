#include "workload/passes/what_ifs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "ops/file_settings.hpp"
#include "workload/passes/library.hpp"
#include "workload/passes/recipes.hpp"
#include "workload/passes/settings.hpp"

namespace forerun::workload {
namespace {

constexpr Parameter<std::string> match{
    "match", no_default,
    "Pattern with * and ? that is used instead of the entry's name; a dataset's pattern may be FILE:NAME"};
constexpr Parameter<double> window_steps{"window.steps", required, "Number of steps that the trace holds",
                                         positive};
constexpr Parameter<double> window_of{"window.of", required, "Number of steps to extrapolate the trace to",
                                      positive};

std::int64_t path_count(const FileSet& files) {
  return std::max<std::int64_t>(std::ssize(files.paths), 1);
}

const std::string& path_of(const FileSet& files, std::int64_t index) {
  return files.paths.empty() ? files.name : files.paths[index];
}

std::string pattern_of(const Section& entry) {
  return entry.get_if_given(match).value_or(entry.node().key);
}

bool matches_path(const std::string& pattern, const std::string& path) {
  return matches(pattern, path) || matches(pattern, path.substr(path.rfind('/') + 1));
}

[[noreturn]] void refuse_pattern(const Section& entry, std::string_view kind,
                                 const std::set<std::string>& known_names) {
  constexpr std::size_t max_suggestions = 200;
  std::vector<std::string> suggestions(known_names.begin(), known_names.end());
  suggestions.resize(std::min(suggestions.size(), max_suggestions));
  throw InputError(entry.node().place(),
                   fmt::format("{} matches no {} of the trace", pattern_of(entry), kind),
                   suggestions.empty() ? fmt::format("the trace has no {}s", kind)
                                       : suggest(pattern_of(entry), suggestions));
}

bool changes_layout(const Section& entry) {
  return entry.node().find("count") != nullptr ||
         std::ranges::any_of(dataset_schema.parameters,
                             [&](const Declaration& key) { return entry.has(key); });
}

}  // namespace

const Schema what_if_schema{"what-if",
                            "workload.files.NAME",
                            "Selects the files or datasets of a trace that an entry changes",
                            {match}};
const Schema window_schema{
    "window", "workload", "Extrapolates a trace of a few steps to many steps", {window_steps, window_of}};

WhatIfs::WhatIfs(const Section& workload, const ProgramFacts& trace) {
  if (const auto caching = usual_caching(workload); caching != FileSet::Caching::cold) {
    for (const FileSet* recorded : trace.files) {
      auto& changed_files = files_.emplace_back(*recorded);
      changed_files.caching = caching;
      by_index_[recorded].assign(path_count(changed_files), &changed_files);
    }
  }
  for (const auto* kind : {"files", "datasets"}) {
    const auto entries = workload.child(kind);
    for (const auto& node : entries.node().children) {
      if (node.is_null()) continue;
      const auto entry = entries.subsection(node, entries.path_of(node.key), entries.scope());
      kind == std::string_view("files") ? change_files(entry, trace) : change_datasets(entry, trace);
    }
  }
  place_datasets(trace);
  for (auto& changed_files : files_) {
    const bool needs_one_size =
        changed_files.is_copied_whole() || changed_files.count > std::ssize(changed_files.paths);
    if (needs_one_size && changed_files.size == Bytes() && !changed_files.sizes.empty())
      changed_files.size = std::ranges::max(changed_files.sizes);
  }
  if (workload.child("window").exists()) {
    weight = workload.get(window_of) / workload.get(window_steps);
    if (weight < 1) workload.fail(window_of, "is less than window.steps");
  }
}

// Gives the changed datasets their files and their alignment. Parallel HDF5 allocates a whole dataset when it
// is created, so a changed parallel dataset starts after the previous one.
void WhatIfs::place_datasets(const ProgramFacts& trace) {
  std::map<std::pair<const FileSet*, std::int64_t>, std::int64_t> ends;
  std::map<std::tuple<const FileSet*, std::int64_t, std::string>, std::int64_t> addresses;
  for (const Dataset* recorded : trace.datasets) {
    const FileSet* files = files_for(recorded->files, recorded->index);
    if (files->access.alignment > 1)
      require_known_filter(datasets_.try_emplace(recorded, *recorded).first->second, files->where);
    const auto changed = datasets_.find(recorded);
    if (changed == datasets_.end()) continue;
    Dataset& dataset = changed->second;
    dataset.files = files;
    auto& end = ends[{files, recorded->index}];
    if (dataset.is_parallel)
      dataset.address =
          addresses.try_emplace({files, recorded->index, dataset.name}, std::max(dataset.address, end))
              .first->second;
    align_dataset(dataset, files->access.alignment);
    end = std::max(end, dataset.address + byte_count(stored_size(dataset)));
    auto& size = by_index_.at(recorded->files)[recorded->index]->sizes[recorded->index];
    size = std::max(size, to_bytes(end));
  }
}

const FileSet* WhatIfs::files_for(const FileSet* recorded, std::int64_t index) const {
  const auto found = by_index_.find(recorded);
  const FileSet* changed_files =
      found == by_index_.end() ? nullptr : found->second[recorded->paths.empty() ? 0 : index];
  return changed_files != nullptr ? changed_files : recorded;
}

const Dataset* WhatIfs::dataset_for(const Dataset* recorded) const {
  const auto found = datasets_.find(recorded);
  return found == datasets_.end() ? recorded : &found->second;
}

std::vector<const FileSet*> WhatIfs::all_files() const {
  std::set<const FileSet*> in_use;
  for (const auto& [recorded, changed_files] : by_index_)
    in_use.insert(changed_files.begin(), changed_files.end());
  std::vector<const FileSet*> file_sets;
  for (const auto& files : files_) {
    if (in_use.contains(&files)) file_sets.push_back(&files);
  }
  return file_sets;
}

// Files that had the same settings get one new set, to which the entry's count and size apply.
void WhatIfs::apply_file_settings(const Section& entry,
                                  const std::vector<std::pair<const FileSet*, std::int64_t>>& matched) {
  std::map<const FileSet*, FileSet*> successors;
  const auto first = files_.size();
  for (const auto& [recorded, index] : std::set(matched.begin(), matched.end())) {
    const FileSet* before = files_for(recorded, index);
    FileSet*& changed_files = successors[before];
    if (changed_files == nullptr) {
      changed_files = &files_.emplace_back(*before);
      if (!changed_files->paths.empty()) changed_files->count = 0;
    }
    changed_files->count += changed_files->paths.empty() ? 0 : 1;
    auto& file_sets = by_index_[recorded];
    file_sets.resize(path_count(*recorded));
    file_sets[index] = changed_files;
  }
  for (auto i = first; i < files_.size(); ++i) {
    auto& changed_files = files_[i];
    const auto recorded = changed_files.count;
    read_file_settings(entry, changed_files);
    if (changed_files.count < recorded && !changed_files.paths.empty())
      throw InputError(entry.node().find("count")->where,
                       fmt::format("count cannot be less than the recorded {}", recorded));
  }
  const auto& [recorded, index] = matched.front();
  add_recipes(recipes_for(*files_for(recorded, index), path_of(*recorded, index)),
              std::set(matched.begin(), matched.end()).size());
}

void WhatIfs::add_recipes(const std::vector<Recipe>& lines, std::size_t files) {
  std::ranges::copy(lines, std::back_inserter(recipes));
  if (!lines.empty() && files > 1)
    recipes.push_back(
        {"# and likewise for " + format_count(static_cast<std::int64_t>(files) - 1, "more file")});
}

void WhatIfs::change_files(const Section& entry, const ProgramFacts& trace) {
  entry.expect({&what_if_schema, &file_settings_schema});
  const auto pattern = pattern_of(entry);
  std::vector<std::pair<const FileSet*, std::int64_t>> matched;
  std::set<std::string> known_names;
  for (const FileSet* recorded : trace.files) {
    for (std::int64_t index = 0; index < path_count(*recorded); ++index) {
      if (matches_path(pattern, path_of(*recorded, index))) matched.emplace_back(recorded, index);
      if (matched.empty()) known_names.insert(path_of(*recorded, index));
    }
  }
  if (matched.empty()) refuse_pattern(entry, "file", known_names);
  apply_file_settings(entry, matched);
  if (files_.back().staging == FileSet::Staging::patches ||
      (entry.node().find("count") != nullptr && !matched.front().first->paths.empty()))
    throw InputError(entry.node().place(), "'stage: patches' and 'count' apply only to a dataset",
                     "move this entry under datasets");
}

void WhatIfs::change_datasets(const Section& entry, const ProgramFacts& trace) {
  entry.expect({&what_if_schema, &dataset_schema, &file_settings_schema});
  const auto pattern = pattern_of(entry);
  std::vector<const Dataset*> matched;
  std::vector<std::pair<const FileSet*, std::int64_t>> dataset_files;
  std::set<std::string> known_names;
  for (const Dataset* recorded : trace.datasets) {
    const auto& path = path_of(*recorded->files, recorded->index);
    const auto colon = pattern.rfind(':');
    known_names.insert(recorded->name);
    if (!matches_path(pattern.substr(colon + 1), recorded->name) ||
        (colon != std::string::npos && !matches_path(pattern.substr(0, colon), path)))
      continue;
    matched.push_back(recorded);
    dataset_files.emplace_back(recorded->files, recorded->index);
  }
  if (matched.empty()) refuse_pattern(entry, "dataset", known_names);
  apply_file_settings(entry, dataset_files);
  std::map<std::string, std::vector<const Dataset*>> by_name;
  for (const Dataset* recorded : matched) {
    FileSet& files = *by_index_.at(recorded->files)[recorded->index];
    if (entry.node().find("stage") != nullptr && files.staging == FileSet::Staging::patches)
      staged_.insert(recorded);
    if (!changes_layout(entry)) continue;
    auto& dataset = datasets_.try_emplace(recorded, *recorded).first->second;
    const Bytes before = dataset.filter && dataset.filter->ratio == 0 ? Bytes() : stored_size(dataset);
    read_dataset(entry, 1, dataset);
    if (recorded->is_parallel && !dataset.is_parallel)
      throw InputError(entry.node().find("parallel")->where,
                       dataset.name + " was recorded with parallel HDF5",
                       "'shared: false' gives each rank a serial file");
    auto& size = files.sizes[recorded->index];
    size = std::max(size + (before > Bytes() ? stored_size(dataset) - before : Bytes()),
                    to_bytes(dataset.address) + stored_size(dataset));
    by_name[dataset.name].push_back(recorded);
  }
  for (const auto& [name, same_name] : by_name) {
    const Dataset& recorded = *same_name.front();
    const Dataset& changed = datasets_.at(&recorded);
    const bool keeps_filters =
        recorded.filter && changed.filter && recorded.filter->name == changed.filter->name;
    add_recipes(recipes_for(changed, path_of(*recorded.files, recorded.index), keeps_filters),
                same_name.size());
  }
}

}  // namespace forerun::workload
