#include "workload/passes/file_sets.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "ops/file_settings.hpp"
#include "workload/passes/recipes.hpp"

namespace forerun::workload {

void apply_file_settings(const Section& workload, const std::vector<FileSet*>& sets, ProgramFacts& facts,
                         std::size_t datasets) {
  std::vector<std::string> used;
  for (FileSet* set : sets) {
    if (used.size() >= datasets) set->caching = usual_caching(workload);
    used.push_back(set->name);
  }
  const auto entries = workload.child("files");
  for (const auto& entry : entries.node().children) {
    const auto section = entries.subsection(entry, entries.path_of(entry.key), entries.scope())
                             .expect({&file_settings_schema});
    const auto matches_entry = [&](const std::string& name) { return matches(entry.key, name); };
    if (std::ranges::none_of(used, matches_entry))
      throw InputError(entry.place(), fmt::format("no step uses a file named {}", entry.key),
                       suggest(entry.key, used));
    for (FileSet* set : sets) {
      if (matches_entry(set->name)) read_file_settings(section, *set);
    }
  }
  for (const FileSet* set : sets) {
    if (set->staging == FileSet::Staging::patches && facts.files.size() >= datasets)
      throw InputError(set->where, "only a dataset can have its patches staged",
                       "stage: files copies whole files");
    if (set->is_copied_whole() && set->size == Bytes())
      throw InputError(set->where, fmt::format("staging needs the size of the files of {}", set->name),
                       "give size, and count");
    facts.files.push_back(set);
    std::ranges::move(recipes_for(*set, set->name), std::back_inserter(facts.recipes));
  }
}

}  // namespace forerun::workload
