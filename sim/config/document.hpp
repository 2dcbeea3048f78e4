// Loads one input file, with its `extends` chain and the command line's overrides applied.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "config/node.hpp"

namespace forerun::inline config {

// One `--set PATH=VALUE`. The path starts with "platform." or "workload.".
struct Override {
  std::string path;
  Node value;

  static Override parse(const std::string& assignment);

  // Builds the override for an option that is short for a `--set`, such as `--ranks 8`.
  static Override from_option(std::string path, std::string_view option, const std::string& value);
};

// The differences between loading a platform, a workload and a study.
struct DocumentKind {
  std::string_view name;
  std::string_view shipped;

  // Returns the tree for a file in a format other than YAML, or a null node for a YAML file.
  std::function<Node(const std::filesystem::path&, const Location&)> wrap_foreign;
  // Merges a file's own keys into the keys that the file inherits.
  std::function<void(Node& inherited, const Node& layer)> merge = &Node::merge;
};

// `name` is a path or a shipped name. If the tree has no key `name`, the file's name is used.
Node load_document(std::string_view name, const DocumentKind& kind, const Location& named_at = {});

// Returns the paths of the values under `node` that are not maps. `path` is the path of `node`, or empty.
std::vector<std::string> leaf_paths(const Node& node, const std::string& path = {});

// Applies the overrides whose path starts with `kind`.
void apply_overrides(Node& tree, std::string_view kind, const std::vector<Override>& overrides);

}  // namespace forerun::inline config
