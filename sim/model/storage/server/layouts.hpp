// Finds the targets that hold the bytes of a call, from the file's layout and the file system's LayoutPolicy.
// A failed target holds nothing.
#pragma once

#include <set>

#include "model/storage/call.hpp"
#include "model/storage/server/striping.hpp"
#include "model/storage/settings.hpp"
#include "result/bottleneck.hpp"

namespace forerun::model {

class Layouts {
 public:
  explicit Layouts(const StorageSettings& settings);

  // Returns the layout of the file's last component.
  StripeLayout layout_of(const File& file, const Location& where) const;

  std::vector<Spread> plan(const Call& call, NodeIndex node);

  // The bytes so far that were accessed before the last component of their file's layout.
  Bytes in_early_components() const { return in_early_components_; }

  // Corrects the advice to add servers where that would not help.
  void refine_remedies(Bottlenecks& bottlenecks) const;
  std::vector<std::string> warnings() const;

 private:
  std::vector<Component> components_of(const FileSet& files, const Location& where) const;
  void note_narrow_call(const Call& call, NodeIndex node, StripeLayout layout);
  Remedy faster_targets(const std::string& parameter) const;
  void note_layout(const File& file, int stripes);

  const StorageSettings& settings_;
  std::vector<int> usable_;
  std::vector<int> buffers_;
  std::vector<bool> is_target_used_;
  std::set<std::uint64_t> files_seen_;  // collected only until their stripes outnumber the targets
  std::int64_t stripes_seen_ = 0;
  std::pair<std::uint64_t, NodeIndex> latest_narrow_call_{0, -1};  // the call's file and node
  bool may_form_convoys_ = false;
  Bytes in_early_components_;
  Remedy wider_stripes_;  // set if some file has a fixed stripe count
  std::string ignored_;   // a set of files whose stripe settings this file system ignores
};

}  // namespace forerun::model
