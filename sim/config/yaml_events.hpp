// Reads the events of yaml-cpp's parser into values as they are written, before aliases are expanded.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "config/node.hpp"

namespace forerun::inline config {

// A value as it is written, shared by all of its aliases. A map's children alternate between keys and values.
struct YamlValue {
  Node::Kind kind;
  Location where;
  std::string text;
  std::vector<const YamlValue*> children;
  bool is_flow = false;  // written in braces or brackets
  bool is_quoted = false;
  bool is_blank = false;  // a null that is not spelled out
};

// Parses `source` into `values`, and returns the roots of the documents that are not empty. Throws
// InputError.
std::vector<const YamlValue*> read_yaml_documents(const Source* source, std::deque<YamlValue>& values);

// Throws InputError if values are nested too deeply.
void require_depth_within_limit(std::ptrdiff_t depth, const Location& where);

}  // namespace forerun::inline config
