#include "fit/logs/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "core/text.hpp"

namespace forerun::fit::logs {
namespace {

// The tools print their messages between the lines of their JSON, and printf writes a bare nan or inf. This
// function empties the lines with messages, and replaces nan and inf with null. Every line keeps its number.
std::string only_json_lines(const std::string& text) {
  static const std::regex json_start(
      R"(["{}\],:]|\[\s{0,99}(["{\[\]]|$)|\[?(-?[\d.]{1,40}|true|false|null)(,|\]?$))");
  static const std::regex not_finite(R"(: ?-?(nan|inf)\b)");
  constexpr std::size_t max_checked = 200;
  std::istringstream lines(text);
  std::string json_text;
  for (std::string raw_line; std::getline(lines, raw_line); json_text += '\n') {
    std::string line(trimmed(raw_line));
    // IOR 3 opens an array without ending the line, so a message may follow the bracket.
    if (line.starts_with("[ ") && line.find_first_of("{\"]") == std::string::npos) line = "[";
    if (!std::regex_search(line, json_start, std::regex_constants::match_continuous)) continue;
    const bool may_be_not_finite = line.size() <= max_checked && (line.find("nan") != std::string::npos ||
                                                                  line.find("inf") != std::string::npos);
    json_text += may_be_not_finite ? std::regex_replace(line, not_finite, ":null") : line;
  }
  return json_text;
}

}  // namespace

JsonValue JsonValue::operator[](const std::string& key) const {
  return JsonValue(value_ != nullptr && value_->contains(key) ? &value_->at(key) : nullptr);
}

std::vector<JsonValue> JsonValue::items() const {
  std::vector<JsonValue> elements;
  if (value_ == nullptr || !value_->is_array()) return elements;
  for (const auto& item : *value_) {
    if (!item.is_array()) {
      elements.emplace_back(&item);
      continue;
    }
    for (const auto& inner : item) elements.emplace_back(&inner);
  }
  return elements;
}

std::string JsonValue::text() const {
  if (value_ == nullptr || value_->is_structured() || value_->is_null()) return {};
  return value_->is_string() ? value_->get<std::string>() : value_->dump();
}

Fields JsonValue::fields() const {
  Fields members;
  if (value_ == nullptr || !value_->is_object()) return members;
  for (const auto& [key, member] : value_->items()) {
    if (!member.is_structured()) members.set(lower_case(key), JsonValue(&member).text());
  }
  return members;
}

void each_json_object(Log& log, const std::string& key,
                      const std::function<void(const JsonValue&, const Location&)>& visit) {
  const auto quoted_key = '"' + key + '"';
  if (log.source->text.find(quoted_key) == std::string::npos) return;
  const auto text = '\n' + only_json_lines(log.source->text);
  std::istringstream stream(text);
  std::size_t line = 0;
  std::size_t counted_up_to = 0;
  bool is_found = false;
  for (auto start = text.find("\n{"); start != std::string::npos;) {
    line += std::count(text.data() + counted_up_to, text.data() + start + 1, '\n');
    counted_up_to = start + 1;
    const auto where = Location::at(log.source, line, 0);
    stream.clear();
    stream.seekg(static_cast<std::streamoff>(start));
    nlohmann::json object;
    bool is_parsed = true;
    try {
      stream >> object;
    } catch (const nlohmann::json::exception&) {
      is_parsed = false;
    }
    stream.clear();
    const auto end = std::max(static_cast<std::size_t>(stream.tellg()), start + 3);
    const auto consumed_text = std::string_view(text).substr(start, end - start);
    if (is_parsed && object.contains(key)) {
      is_found = true;
      visit(JsonValue(&object), where);
    } else if (consumed_text.find(quoted_key) != std::string_view::npos) {
      is_found = true;
      const auto* fault = is_parsed            ? "another program's, with the report inside it"
                          : end >= text.size() ? "cut short"
                                               : "malformed";
      log.leave_out(
          Location::at(log.source, line + (is_parsed ? 0 : std::ranges::count(consumed_text.substr(1), '\n')),
                       0),
          fmt::format("the JSON that starts on line {} is {}", line, fault));
    }
    // The character that the parser rejected may open the next document.
    start = text.find("\n{", end - 2);
  }
  if (const auto member = text.find('\n' + quoted_key); !is_found && member != std::string::npos) {
    is_found = true;
    log.leave_out(Location::at(log.source, std::count(text.data(), text.data() + member + 1, '\n'), 0),
                  "the JSON's opening brace is missing, or follows other text on its line");
  }
  log.is_recognised |= is_found;
}

}  // namespace forerun::fit::logs
