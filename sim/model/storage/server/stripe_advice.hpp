// Watches which files move the most data over which targets, to say which other stripe counts are worth a
// trial, and whether more servers can help.
#pragma once

#include <map>

#include "model/model.hpp"
#include "model/storage/server/layouts.hpp"

namespace forerun::model {

class StripeAdvice {
 public:
  StripeAdvice(const StorageSettings& settings, const Layouts& layouts)
      : settings_(settings), layouts_(layouts), is_target_used_(settings.targets.count) {}

  void note(const Call& call, const std::vector<Spread>& spreads);

  void refine_remedies(Bottlenecks& bottlenecks) const;
  void explain(const Result& result, Findings& findings) const;

 private:
  // Returns null if no file chooses its stripes.
  const FileSet* busiest_files() const;
  Remedy with_stripes(const FileSet& files, int count) const;

  const StorageSettings& settings_;
  const Layouts& layouts_;
  std::vector<bool> is_target_used_;
  std::map<const FileSet*, Bytes> moved_;
};

}  // namespace forerun::model
