#include "config/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::inline config {
namespace {

constexpr int deepest = 64;
constexpr int most_values = 1'000'000;
constexpr std::size_t most_text = 64U << 20U;

// yaml-cpp needs seconds and a gigabyte for a few million values. The values are therefore estimated before
// parsing, by counting the characters that can introduce a value.
void require_few_values(const Source* source) {
  const auto is_mark = [](char c) {
    return c == ',' || c == ':' || c == '-' || c == '[' || c == '{' || c == '?';
  };
  if (std::ranges::count_if(source->text, is_mark) > most_values)
    throw InputError(
        {.source = source},
        "this file is not a trace in a known format, and as YAML it exceeds the limit of a million values");
}

void require_whole_line_ends(const Source* source) {
  const auto& text = source->text;
  const auto lone = std::ranges::adjacent_find(
      text, [](char c, char next) { return c == '\r' && next != '\n' && next != '\r'; });
  if (lone != text.end())
    throw InputError(Location::at_offset(source, lone - text.begin(), 0),
                     "this line ends in CR alone; save the file with LF or CRLF");
}

// Inside braces and brackets, YAML ends a value at any comma, including the comma in min(a, b).
bool is_cut_at_comma(const Node& node) {
  return node.is_scalar() && std::ranges::count(node.text, '(') > std::ranges::count(node.text, ')');
}

void rejoin(Node& node, const std::string& rest) {
  node.text += ", " + rest;
  node.where = Location::at(node.where.source, node.where.line, node.where.column, node.text.size());
}

InputError too_deep(const Location& where) {
  return {where, "values are nested deeper than the limit of 64"};
}

Location locate(const Source* source, const YAML::Mark& mark, std::size_t length = 0) {
  return mark.is_null() ? Location{.source = source}
                        : Location::at(source, mark.line + 1, mark.column + 1, length);
}

// A value as it is written, shared by all of its aliases. A map's children alternate between keys and values.
struct Written {
  Node::Kind kind;
  Location where;
  std::string text;
  std::vector<const Written*> children;
  bool is_flow = false;  // written in braces or brackets
  bool is_quoted = false;
};

// yaml-cpp accepts an unclosed quote, and lets it run to the end of the file.
bool is_unclosed_quote(std::string_view rest) {
  if (!rest.starts_with('"') && !rest.starts_with('\'')) return false;
  const char quote = rest.front();
  for (std::size_t at = 1; at < rest.size(); ++at) {
    const bool is_escape = quote == '"' ? rest[at] == '\\' : rest.substr(at).starts_with("''");
    if (is_escape) {
      ++at;
    } else if (rest[at] == quote) {
      return false;
    }
  }
  return true;
}

// Replaces YAML::LoadAll, which reads a stray comma as an endless series of empty documents.
class Documents : YAML::EventHandler {
 public:
  explicit Documents(const Source* source) : source_(source) {
    std::istringstream text(source->text);
    for (YAML::Parser parser(text); parser.HandleNextDocument(*this);) continue;
    std::erase_if(all_.children, [](const Written* root) { return root->kind == Node::Kind::null; });
  }

  const std::vector<const Written*>& roots() const { return all_.children; }

 private:
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  using Style = YAML::EmitterStyle::value;

  Written* add(Node::Kind kind, Mark mark, YAML::anchor_t anchor, Text text = {}) {
    auto* value = &values_.emplace_back(Written{kind, locate(source_, mark, text.size()), text});
    open_.back()->children.push_back(value);
    return anchors_[anchor] = value;
  }

  std::string_view text_at(Mark mark) const {
    return std::string_view(source_->text).substr(std::min<std::size_t>(mark.pos, source_->text.size()));
  }

  void open(Written* collection, Style style) {
    if (std::ssize(open_) > deepest + 1) throw too_deep(collection->where);
    collection->is_flow = style == YAML::EmitterStyle::Flow;
    open_.push_back(collection);
  }

  void OnDocumentStart(Mark mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "stray character");
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark mark, YAML::anchor_t anchor) override {
    const auto start = lower_case(text_at(mark).substr(0, 4));
    add(Node::Kind::null, mark, anchor, start == "null" ? start : start.starts_with('~') ? "~" : "");
  }
  void OnAlias(Mark /*mark*/, YAML::anchor_t anchor) override {
    open_.back()->children.push_back(anchors_.at(anchor));
  }
  void OnScalar(Mark mark, Text tag, YAML::anchor_t anchor, Text text) override {
    const auto rest = text_at(mark);
    if (is_unclosed_quote(rest)) throw InputError(locate(source_, mark), "this quote is never closed");
    if (rest.starts_with('!') && !tag.starts_with("tag:yaml.org"))
      throw InputError(locate(source_, mark), "in YAML, ! starts a tag, and forerun defines no tags",
                       "write not(x) for a negation, or put text in quotes");
    add(Node::Kind::scalar, mark, anchor, text)->is_quoted = tag == "!";
  }
  void OnSequenceStart(Mark mark, Text /*tag*/, YAML::anchor_t anchor, Style style) override {
    open(add(Node::Kind::list, mark, anchor), style);
  }
  void OnMapStart(Mark mark, Text /*tag*/, YAML::anchor_t anchor, Style style) override {
    open(add(Node::Kind::map, mark, anchor), style);
  }
  void OnSequenceEnd() override { open_.pop_back(); }
  void OnMapEnd() override { open_.pop_back(); }

  const Source* source_;
  Written all_{};
  std::deque<Written> values_;
  std::vector<Written*> open_{&all_};
  std::map<YAML::anchor_t, Written*> anchors_;
  int last_start_ = -1;
};

class Converter {
 public:
  explicit Converter(const Source* source) : source_(source) {}

  Node convert(const Written& yaml, int depth) {
    Node node{.kind = yaml.kind, .where = yaml.where};
    if (depth > deepest) throw too_deep(node.where);
    if (++values_ > most_values) {
      throw InputError({.source = source_}, "the file expands to more than the limit of a million values");
    }
    if (node.is_scalar()) node.text = text_of(yaml);
    if (node.is_list()) fill_list(node, yaml, depth);
    if (node.is_map()) fill_map(node, yaml, depth);
    return node;
  }

 private:
  // Every use of an alias copies the text, so every use counts towards the limit.
  const std::string& text_of(const Written& value) {
    if (text_ += value.text.size(); text_ > most_text)
      throw InputError({.source = source_}, "the file expands to more than the limit of 64 MiB");
    return value.text;
  }

  void fill_list(Node& list, const Written& yaml, int depth) {
    bool follows_plain = false;
    for (const Written* item : yaml.children) {
      const bool is_plain = item->kind == Node::Kind::scalar && !item->is_quoted;
      if (std::exchange(follows_plain, is_plain) && is_plain && yaml.is_flow &&
          is_cut_at_comma(list.children.back())) {
        rejoin(list.children.back(), text_of(*item));
      } else {
        list.children.push_back(convert(*item, depth + 1));
      }
    }
  }

  void fill_map(Node& map, const Written& yaml, int depth) {
    std::set<std::string> keys;
    Node inherited;
    for (std::size_t at = 0; at + 1 < yaml.children.size(); at += 2) {
      const Written& name = *yaml.children[at];
      const Written& value = *yaml.children[at + 1];
      if (name.kind != Node::Kind::scalar) throw InputError(name.where, "a key must be a plain name");
      const auto& key = text_of(name);
      if (yaml.is_flow && value.kind == Node::Kind::null && !map.children.empty()) {
        if (!yaml.children[at - 1]->is_quoted && !name.is_quoted && is_cut_at_comma(map.children.back())) {
          rejoin(map.children.back(), key);
          continue;
        }
        if (key.find_first_of("0123456789") == 0)
          throw InputError(name.where, "a comma ends the number before this point",
                           "write numbers with a decimal point, and no separator between thousands");
      }
      if (!keys.insert(key).second) throw InputError(name.where, fmt::format("{} is given twice", key));
      auto child = convert(value, depth + 1);
      child.key = key;
      child.key_where = name.where;
      if (child.is_null() && value.text.empty()) child.where = name.where;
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
  std::size_t text_ = 0;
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

std::string_view hint_at(const Location& where) {
  if (trimmed(where.line_text()).starts_with("//")) return "a comment starts with #";
  if (where.line_text().starts_with('\t')) return "YAML is indented with spaces, not tabs";
  if (where.line_text().starts_with("```")) return "remove the Markdown code fence";
  if (where.source->text.find("\xC2\xA0") != std::string::npos)
    return "the text contains no-break spaces, which YAML does not treat as spaces";
  if (where.source->kind == Source::Kind::file && !where.source->name.ends_with("ml"))
    return "the file matches no other format that forerun knows, so it was read as YAML";
  return {};
}

Node parse_anew(const Source* source) {
  require_few_values(source);
  require_whole_line_ends(source);
  try {
    const Documents documents(source);
    const auto& roots = documents.roots();
    if (roots.size() > 1)
      throw InputError(roots[1]->where, "the file holds a second YAML document",
                       roots[0]->where.column > 1 ? "its first key is indented, and this line is not" : "");
    return roots.empty() ? Node{.where = {.source = source}} : Converter(source).convert(*roots.front(), 0);
  } catch (const YAML::Exception& error) {
    const auto where = locate(source, error.mark);
    throw InputError(where, "not valid YAML: " + error.msg, hint_at(where));
  }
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
  if (source->kind != Source::Kind::file) return parse_anew(source);
  const auto known = parsed_files.find(source->name);
  if (known != parsed_files.end() && known->second.text == source->text) return known->second.tree;
  return (parsed_files[source->name] = {source->text, parse_anew(source)}).tree;
}

const Node* parsed_before(const std::string& file) {
  const auto known = parsed_files.find(file);
  return known == parsed_files.end() ? nullptr : &known->second.tree;
}

std::string to_yaml(const Node& node) {
  YAML::Emitter out;
  emit(out, node);
  return std::string(out.c_str()) + "\n";
}

}  // namespace forerun::inline config
