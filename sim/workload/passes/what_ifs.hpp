// Applies changes to the files and datasets of a trace, selected by pattern. The trace itself is not
// modified, because the designs of a study share it.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "config/section.hpp"
#include "ops/program.hpp"

namespace forerun::workload {

class WhatIfs {
 public:
  WhatIfs() = default;

  // Throws for a pattern that matches nothing.
  WhatIfs(const Section& workload, const ProgramFacts& trace);
  WhatIfs(const WhatIfs&) = delete;
  WhatIfs& operator=(const WhatIfs&) = delete;

  bool is_empty() const { return files_.empty() && weight == 1; }

  // These return the replacement for one file of a set, or for a dataset. They return their argument if
  // nothing changes.
  const FileSet* files_for(const FileSet* recorded, std::int64_t index) const;
  const Dataset* dataset_for(const Dataset* recorded) const;

  bool stages_patches(const Dataset* recorded) const { return staged_.contains(recorded); }
  std::vector<const FileSet*> all_files() const;

  double weight = 1;            // how many steps of the full run each recorded step represents
  std::vector<Recipe> recipes;  // how to make these changes on a real system
  std::vector<std::string> warnings;

 private:
  void add_recipes(const std::vector<Recipe>& lines, std::size_t files);
  void change_files(const Section& entry, const ProgramFacts& trace);
  void change_datasets(const Section& entry, const ProgramFacts& trace);
  void place_datasets(const ProgramFacts& trace);
  void apply_file_settings(const Section& entry,
                           const std::vector<std::pair<const FileSet*, std::int64_t>>& matched);

  std::deque<FileSet> files_;
  std::map<const FileSet*, std::vector<FileSet*>> by_index_;  // one entry for a set without paths
  std::map<const Dataset*, Dataset> datasets_;
  std::set<const Dataset*> staged_;
};

extern const Schema what_if_schema;
extern const Schema window_schema;

}  // namespace forerun::workload
