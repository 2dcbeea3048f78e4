#include "config/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "config/format_version.hpp"
#include "config/yaml.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/text.hpp"

namespace forerun::inline config {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_extended = 256;
constexpr int max_path_length = 64;

const Source* option_source(std::string name, std::string value) {
  return Source::keep({.name = std::move(name), .text = std::move(value), .kind = Source::Kind::option});
}

// A key without a value, such as a section whose lines are commented out, keeps its inherited value. An
// explicit `null` removes the inherited value.
void drop_blanks(Node& tree, const Node& inherited) {
  std::erase_if(tree.children,
                [&](const Node& child) { return child.is_blank && inherited.find(child.key) != nullptr; });
  for (auto& child : tree.children) {
    const Node* base = child.is_map() ? inherited.find(child.key) : nullptr;
    if (base != nullptr) drop_blanks(child, *base);
  }
}

// Merges a file and all files that it extends, bases first. A base that several files extend is merged only
// once, so that its values do not undo the changes of the first of those files.
class Loader {
 public:
  explicit Loader(const DocumentKind& kind) : kind_(kind) {}

  Node load(const fs::path& path, const Location& named_at) {
    add(path, named_at);
    return std::move(merged_);
  }

 private:
  void add(const fs::path& path, const Location& named_at) {
    auto tree = kind_.wrap_foreign(path, named_at);
    const auto file = fs::weakly_canonical(path);
    if (std::ranges::count(extends_chain_, file) > 0)
      throw InputError(named_at, fmt::format("{} extends itself", path.string()));
    if (!seen_.insert(file).second) return;
    if (seen_.size() > max_extended + 1)
      throw InputError(named_at, "extends leads to more than the limit of 256 files");
    if (tree.is_null()) tree = read_layer(path, named_at);
    if (extends_chain_.empty()) merged_ = Node::map(tree.where);
    extends_chain_.push_back(file);
    const Node* extends = tree.find("extends");
    for (const Node* base : extends != nullptr ? extends->items() : std::vector<const Node*>()) {
      if (!base->is_scalar())
        throw InputError(base->where, "extends takes a file or the name of a shipped file");
      add(find_input(base->text, kind_.shipped, base->where), base->where);
    }
    extends_chain_.pop_back();
    merged_.erase("name");
    tree.erase("extends");
    drop_blanks(tree, merged_);
    kind_.merge(merged_, tree);
  }

  Node read_layer(const fs::path& path, const Location& named_at) const {
    auto tree = parse_yaml(read_source(path, named_at));
    if (tree.is_null()) throw InputError(tree.where, "the file is empty");
    if (!tree.is_map())
      throw InputError(tree.where, fmt::format("this is not a {} in any known format", kind_.name));
    if (const Node* version = tree.find(format_key.name)) require_known_format(version->text, version->where);
    tree.erase(format_key.name);
    return tree;
  }

  const DocumentKind& kind_;
  std::vector<fs::path> extends_chain_;
  std::set<fs::path> seen_;
  Node merged_;
};

// An override cannot add a parameter, because an unknown name is most likely a misspelling.
void require_known_param(const Node& tree, std::string_view path, const Location& where) {
  constexpr std::string_view prefix = "params.";
  if (!path.starts_with(prefix) || tree.find(path) != nullptr) return;
  std::vector<std::string> param_names;
  if (const Node* params = tree.find("params")) {
    for (const auto& param : params->children) param_names.push_back(param.key);
  }
  const auto name = path.substr(prefix.size());
  throw InputError(where, fmt::format("there is no parameter {}", name), suggest(name, param_names));
}

}  // namespace

Override Override::parse(const std::string& assignment) {
  const auto equals = assignment.find('=');
  const auto value = equals == std::string::npos ? std::string() : assignment.substr(equals + 1);
  const Location where{.source = option_source("--set " + assignment, value)};
  const std::string path(trimmed(std::string_view(assignment).substr(0, equals)));
  if (trimmed(value).empty() || path.ends_with('.')) throw InputError(where, "expected PATH=VALUE");
  if (!path.starts_with("platform.") && !path.starts_with("workload.")) {
    throw InputError(where, "the path must start with platform. or workload.");
  }
  if (std::ranges::count(path, '.') > max_path_length)
    throw InputError(where, "the path is nested deeper than the limit of 64");
  return {path, parse_yaml(where.source)};
}

Override Override::from_option(std::string path, std::string_view option, const std::string& value) {
  return {std::move(path),
          Node::scalar(value, {.source = option_source(fmt::format("{} {}", option, value), {})})};
}

Node load_document(std::string_view name, const DocumentKind& kind, const Location& named_at) {
  const auto path = find_input(name, kind.shipped, named_at);
  auto tree = Loader(kind).load(path, named_at);
  if (tree.find("name") == nullptr) tree.set("name", Node::scalar(path.stem()));
  return tree;
}

std::vector<std::string> leaf_paths(const Node& node, const std::string& path) {
  if (!node.is_map()) return {path};
  std::vector<std::string> paths;
  for (const auto& child : node.children)
    std::ranges::move(leaf_paths(child, path.empty() ? child.key : path + "." + child.key),
                      std::back_inserter(paths));
  return paths;
}

void apply_overrides(Node& tree, std::string_view kind, const std::vector<Override>& overrides) {
  const auto prefix = fmt::format("{}.", kind);
  for (const auto& [target, value] : overrides) {
    if (!target.starts_with(prefix)) continue;
    const auto inner = std::string_view(target).substr(prefix.size());
    require_known_param(tree, inner, value.place());
    tree.set(inner, value);
  }
}

}  // namespace forerun::inline config
