#include "config/node.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::inline config {
namespace {

std::string_view take_key(std::string_view& path) {
  const auto key = path.substr(0, path.find('.'));
  path.remove_prefix(std::min(key.size() + 1, path.size()));
  return key;
}

Node& find_or_add_child(Node& parent, std::string_view key, const Location& where) {
  if (parent.is_list()) {
    const auto position = parse_number(key);
    if (!position || *position < 0 || *position >= static_cast<double>(parent.children.size())) {
      throw InputError(where,
                       fmt::format("{} is a list of {}, and has no item {}", parent.key,
                                   format_count(std::ssize(parent.children), "item"), key),
                       "items count from 0");
    }
    return parent.children[static_cast<std::size_t>(*position)];
  }
  if (parent.is_scalar()) {
    throw InputError(where, fmt::format("{} is a single value, and has no key {}", parent.key, key));
  }
  parent.kind = Node::Kind::map;
  const auto found = std::ranges::find(parent.children, key, &Node::key);
  if (found != parent.children.end()) return *found;
  return parent.children.emplace_back(Node{.key = std::string(key), .where = where, .key_where = where});
}

}  // namespace

Node Node::scalar(std::string text, const Location& where) {
  return {.kind = Kind::scalar, .text = std::move(text), .where = where};
}

Node Node::map(const Location& where) {
  return {.kind = Kind::map, .where = where};
}

const Node* Node::find(std::string_view path) const {
  const Node* node = this;
  while (!path.empty()) {
    const auto found = std::ranges::find(node->children, take_key(path), &Node::key);
    if (found == node->children.end()) return nullptr;
    node = &*found;
  }
  return node->is_null() ? nullptr : node;
}

std::vector<const Node*> Node::items() const {
  if (!is_list()) return {this};
  std::vector<const Node*> list_items;
  list_items.reserve(children.size());
  for (const auto& child : children) list_items.push_back(&child);
  return list_items;
}

void Node::set(std::string_view path, const Node& value) {
  Node* node = this;
  while (!path.empty()) node = &find_or_add_child(*node, take_key(path), value.place());
  node->merge(value);
}

void Node::merge(const Node& value) {
  if (is_map() && value.is_map()) {
    for (const auto& child : value.children) find_or_add_child(*this, child.key, child.place()).merge(child);
    return;
  }
  kind = value.kind;
  is_blank = value.is_blank;
  text = value.text;
  children = value.children;
  where = value.where;
}

void Node::erase(std::string_view child_key) {
  std::erase_if(children, [&](const Node& child) { return child.key == child_key; });
}

}  // namespace forerun::inline config
