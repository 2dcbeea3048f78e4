// Which targets hold the bytes of a call. Lustre's allocator deals files round the targets, GPFS spreads each
// over all, and a sharded file system places every shard by a hash. A failed target holds nothing.
#pragma once

#include <set>

#include "model/storage/call.hpp"
#include "model/storage/server/striping.hpp"
#include "model/storage/settings.hpp"
#include "result/result.hpp"

namespace forerun::model {

// Targets that each get the same number of a call's bytes.
struct Spread {
  std::vector<int> targets;
  Bytes bytes;  // on each
  StripeLayout layout;
};

class Layouts {
 public:
  explicit Layouts(const StorageSettings& settings);

  // Of the file's last component.
  StripeLayout layout_of(const File& file, const Location& where) const;

  std::vector<Spread> plan(const Call& call, NodeIndex node);

  // The bytes of calls so far that lay before their file's last component.
  Bytes in_early_components() const { return in_early_components_; }

  // Mends advice that would not help.
  void refine(std::vector<Bottleneck>& bottlenecks) const;
  std::vector<std::string> warnings() const;

 private:
  std::vector<Component> components_of(const FileSet& files, const Location& where) const;
  void add_stripes(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                   std::span<const int> pool) const;
  void note_width(const Call& call, NodeIndex node, StripeLayout layout);
  std::string faster_targets(const std::string& parameter) const;
  void note_layout(const File& file, int stripes);

  const StorageSettings& settings_;
  std::vector<int> usable_;
  std::vector<int> buffers_;
  std::vector<bool> is_target_used_;
  std::set<std::uint64_t> files_seen_;  // only until their stripes outnumber the targets
  std::int64_t stripes_seen_ = 0;
  std::pair<std::uint64_t, NodeIndex> latest_narrow_call_{0, -1};  // its file and its node
  bool may_form_convoys_ = false;
  Bytes in_early_components_;
  std::string wider_stripes_;  // an option, if some file's stripe count is a fixed number
  std::string ignored_;        // a set whose stripes this file system has no use for
};

}  // namespace forerun::model
