// One input, with its `extends` chain and the command line's overrides applied.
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

  // For an option that stands for a `--set`, such as `--ranks 8`.
  static Override from_option(std::string path, std::string_view option, const std::string& value);
};

// What sets platforms and workloads apart when they are loaded.
struct DocumentKind {
  std::string_view name;
  std::string_view shipped;

  // The tree that stands for a file in another format than YAML, or a null node for YAML.
  std::function<Node(const std::filesystem::path&, const Location&)> wrap_foreign;
  // Merges a file's own keys into those that it inherits. By default, that is Node::merge.
  std::function<void(Node& inherited, const Node& layer)> merge = &Node::merge;
};

// `name` is a path or a shipped name. The tree gets the file's name, unless it has its own.
Node load_document(std::string_view name, const DocumentKind& kind, const Location& named_at = {});

// The paths of the values under `node` that are not maps. `path` is that of the node itself, or empty.
std::vector<std::string> leaf_paths(const Node& node, const std::string& path = {});

// Those of the overrides whose path starts with `kind`.
void apply_overrides(Node& tree, std::string_view kind, const std::vector<Override>& overrides);

}  // namespace forerun::inline config
