#include "config/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "config/yaml_events.hpp"
#include "core/error.hpp"
#include "core/io/lines.hpp"
#include "core/text.hpp"

namespace forerun::inline config {
namespace {

constexpr int max_values = 1'000'000;
constexpr std::size_t max_text = 64U << 20U;

// yaml-cpp needs seconds and a gigabyte for a few million values. The values are therefore estimated before
// parsing, by counting the characters that can introduce a value.
void require_value_count_within_limit(const Source* source) {
  const auto is_mark = [](char c) {
    return c == ',' || c == ':' || c == '-' || c == '[' || c == '{' || c == '?';
  };
  if (std::ranges::count_if(source->text, is_mark) > max_values)
    throw InputError(
        {.source = source},
        "this file is not a trace in a known format, and as YAML it exceeds the limit of a million values");
}

// Inside braces and brackets, YAML ends a value at any comma, including the comma in min(a, b).
bool is_cut_at_comma(const Node& node) {
  return node.is_scalar() && std::ranges::count(node.text, '(') > std::ranges::count(node.text, ')');
}

// In braces, 1,000 reads as the value 1 followed by the key 000 without a value.
bool is_split_number(std::string_view value, std::string_view next_key) {
  constexpr std::string_view digits = "0123456789";
  return !value.empty() && value.find_last_of(digits) == value.size() - 1 &&
         next_key.find_first_of(digits) == 0;
}

void append_after_comma(Node& node, const std::string& rest) {
  node.text += ", " + rest;
  node.where = Location::at(node.where.source, node.where.line, node.where.column, node.text.size());
}

class Converter {
 public:
  explicit Converter(const Source* source) : source_(source) {}

  Node convert(const YamlValue& yaml, int depth) {
    Node node{.kind = yaml.kind, .is_blank = yaml.is_blank, .where = yaml.where};
    require_depth_within_limit(depth, node.where);
    if (++values_ > max_values) {
      throw InputError({.source = source_}, "the file expands to more than the limit of a million values");
    }
    if (node.is_scalar()) node.text = counted_text(yaml);
    if (node.is_list()) fill_list(node, yaml, depth);
    if (node.is_map()) fill_map(node, yaml, depth);
    return node;
  }

 private:
  // Every use of an alias copies the text, so every use counts towards the limit.
  const std::string& counted_text(const YamlValue& value) {
    if (text_bytes_ += value.text.size(); text_bytes_ > max_text)
      throw InputError({.source = source_}, "the file expands to more than the limit of 64 MiB");
    return value.text;
  }

  void fill_list(Node& list, const YamlValue& yaml, int depth) {
    bool follows_plain = false;
    for (const YamlValue* item : yaml.children) {
      const bool is_plain = item->kind == Node::Kind::scalar && !item->is_quoted;
      if (std::exchange(follows_plain, is_plain) && is_plain && yaml.is_flow &&
          is_cut_at_comma(list.children.back())) {
        append_after_comma(list.children.back(), counted_text(*item));
      } else {
        list.children.push_back(convert(*item, depth + 1));
      }
    }
  }

  void fill_map(Node& map, const YamlValue& yaml, int depth) {
    std::set<std::string> keys;
    Node inherited;
    for (std::size_t i = 0; i + 1 < yaml.children.size(); i += 2) {
      const YamlValue& name = *yaml.children[i];
      const YamlValue& value = *yaml.children[i + 1];
      if (name.kind != Node::Kind::scalar) throw InputError(name.where, "a key must be a plain name");
      const auto& key = counted_text(name);
      if (yaml.is_flow && value.kind == Node::Kind::null && !map.children.empty()) {
        if (!yaml.children[i - 1]->is_quoted && !name.is_quoted && is_cut_at_comma(map.children.back())) {
          append_after_comma(map.children.back(), key);
          continue;
        }
        if (value.is_blank && is_split_number(map.children.back().text, key))
          throw InputError(name.where, "a comma ends the number before this point",
                           "write numbers with a decimal point, and no separator between thousands");
      }
      if (!keys.insert(key).second) throw InputError(name.where, fmt::format("{} is given twice", key));
      auto child = convert(value, depth + 1);
      child.key = key;
      child.key_where = name.where;
      if (child.is_blank) child.where = name.where;
      (key == "<<" ? inherited : map.children.emplace_back()) = std::move(child);
    }
    if (!keys.contains("<<")) return;
    for (const Node* base : inherited.items()) {
      if (!base->is_map()) throw InputError(inherited.key_where, "<< takes a map, or a list of maps");
      for (const auto& child : base->children) {
        if (keys.insert(child.key).second) map.children.push_back(child);
      }
    }
  }

  const Source* source_;
  int values_ = 0;
  std::size_t text_bytes_ = 0;
};

void emit(YAML::Emitter& out, const Node& node) {
  if (node.is_null()) out << YAML::Null;
  if (is_cut_at_comma(node)) out << YAML::DoubleQuoted;
  if (node.is_scalar()) out << node.text;
  if (!node.is_list() && !node.is_map()) return;
  if (node.is_list() && std::ranges::all_of(node.children, &Node::is_scalar)) out << YAML::Flow;
  out << (node.is_map() ? YAML::BeginMap : YAML::BeginSeq);
  for (const auto& child : node.children) {
    if (node.is_map()) out << YAML::Key << child.key << YAML::Value;
    emit(out, child);
  }
  out << (node.is_map() ? YAML::EndMap : YAML::EndSeq);
}

Node parse_uncached(const Source* source) {
  require_value_count_within_limit(source);
  require_line_feeds(source->text, source);  // yaml-cpp does not end a comment at a CR.
  std::deque<YamlValue> values;
  const auto roots = read_yaml_documents(source, values);
  if (roots.size() > 1)
    throw InputError(roots[1]->where, "the file holds a second YAML document",
                     roots[0]->where.column > 1 ? "its first key is indented, and this line is not" : "");
  return roots.empty() ? Node{.where = {.source = source}} : Converter(source).convert(*roots.front(), 0);
}

struct ParsedFile {
  std::string_view text;
  Node tree;
};

std::map<std::string, ParsedFile> parsed_files;  // keyed by file name

}  // namespace

// Parsed files are cached, because a fit loads the same few files for every simulation, and parsing takes
// longer than a small simulation.
Node parse_yaml(const Source* source) {
  if (source->kind != Source::Kind::file) return parse_uncached(source);
  const auto cached = parsed_files.find(source->name);
  if (cached != parsed_files.end() && cached->second.text == source->text) return cached->second.tree;
  return (parsed_files[source->name] = {source->text, parse_uncached(source)}).tree;
}

const Node* parsed_before(const std::string& file) {
  const auto cached = parsed_files.find(file);
  return cached == parsed_files.end() ? nullptr : &cached->second.tree;
}

std::string to_yaml(const Node& node) {
  YAML::Emitter out;
  emit(out, node);
  return std::string(out.c_str()) + "\n";
}

}  // namespace forerun::inline config
