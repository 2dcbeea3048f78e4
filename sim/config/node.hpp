// A YAML document as a plain tree in which every key and value knows where it was written.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/location.hpp"

namespace forerun::inline config {

struct Node {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  bool is_blank = false;  // a null that the file left empty instead of writing `null`
  std::string key;        // the node's key in its parent map
  std::string text;
  std::vector<Node> children;
  Location where;
  Location key_where;

  static Node scalar(std::string text, const Location& where = {});
  static Node map(const Location& where = {});

  bool is_null() const { return kind == Kind::null; }
  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }

  // Returns the location for errors about the node as a whole, which is its key if it has one.
  const Location& place() const { return key_where.source != nullptr ? key_where : where; }

  // Follows a dotted path of keys. Returns null if the value is absent or is written as null.
  const Node* find(std::string_view path) const;

  // Returns the items of a list. Any other value counts as a list with one item.
  std::vector<const Node*> items() const;

  // Puts `value` at a dotted path of keys and list positions, adding the maps that are missing.
  // A map is merged into a map key by key; any other value replaces what was there.
  void set(std::string_view path, const Node& value);
  void merge(const Node& value);
  void erase(std::string_view child_key);
};

}  // namespace forerun::inline config
