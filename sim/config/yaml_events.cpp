#include "config/yaml_events.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::inline config {
namespace {

Location locate(const Source* source, const YAML::Mark& mark, std::size_t length = 0) {
  return mark.is_null() ? Location{.source = source}
                        : Location::at(source, mark.line + 1, mark.column + 1, length);
}

// yaml-cpp accepts an unclosed quote, and lets it run to the end of the file.
bool is_unclosed_quote(std::string_view rest) {
  if (!rest.starts_with('"') && !rest.starts_with('\'')) return false;
  const char quote = rest.front();
  for (std::size_t i = 1; i < rest.size(); ++i) {
    const bool is_escape = quote == '"' ? rest[i] == '\\' : rest.substr(i).starts_with("''");
    if (is_escape) {
      ++i;
    } else if (rest[i] == quote) {
      return false;
    }
  }
  return true;
}

// Replaces YAML::LoadAll, which reads a stray comma as an endless series of empty documents.
class EventReader : YAML::EventHandler {
 public:
  EventReader(const Source* source, std::deque<YamlValue>& values) : source_(source), values_(values) {
    std::istringstream text(source->text);
    for (YAML::Parser parser(text); parser.HandleNextDocument(*this);) continue;
    std::erase_if(root_.children, [](const YamlValue* root) { return root->kind == Node::Kind::null; });
  }

  const std::vector<const YamlValue*>& roots() const { return root_.children; }

 private:
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  using Style = YAML::EmitterStyle::value;

  YamlValue* add(Node::Kind kind, Mark mark, YAML::anchor_t anchor, Text text = {}) {
    auto* value = &values_.emplace_back(YamlValue{kind, locate(source_, mark, text.size()), text});
    open_.back()->children.push_back(value);
    return anchors_[anchor] = value;
  }

  std::string_view text_at(Mark mark) const {
    return std::string_view(source_->text).substr(std::min<std::size_t>(mark.pos, source_->text.size()));
  }

  void open(YamlValue* collection, Style style) {
    require_depth_within_limit(std::ssize(open_) - 1, collection->where);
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
    add(Node::Kind::null, mark, anchor)->is_blank = start != "null" && !start.starts_with('~');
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
  YamlValue root_{};
  std::deque<YamlValue>& values_;
  std::vector<YamlValue*> open_{&root_};
  std::map<YAML::anchor_t, YamlValue*> anchors_;
  int last_start_ = -1;
};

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

}  // namespace

std::vector<const YamlValue*> read_yaml_documents(const Source* source, std::deque<YamlValue>& values) {
  try {
    return EventReader(source, values).roots();
  } catch (const YAML::Exception& error) {
    const auto where = locate(source, error.mark);
    throw InputError(where, "not valid YAML: " + error.msg, hint_at(where));
  }
}

void require_depth_within_limit(std::ptrdiff_t depth, const Location& where) {
  constexpr std::ptrdiff_t max_depth = 64;
  if (depth > max_depth) throw InputError(where, "values are nested deeper than the limit of 64");
}

}  // namespace forerun::inline config
