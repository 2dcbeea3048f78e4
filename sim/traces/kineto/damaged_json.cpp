#include "traces/kineto/damaged_json.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace forerun::traces::kineto {
namespace {

constexpr auto not_found = std::string_view::npos;

// Returns the position of the first character of the next string that is a value of the key.
std::size_t find_string_value(std::string_view text, std::string_view key, std::size_t from) {
  const auto label = fmt::format("\"{}\":", key);
  for (auto i = text.find(label, from); i != not_found; i = text.find(label, i + 1)) {
    const auto quote = text.find_first_not_of(' ', i + label.size());
    if (quote != not_found && text[quote] == '"') return quote + 1;
  }
  return not_found;
}

// Kineto writes an event's process right after its name, so the name ends at the last quote before "pid".
void repair_name(std::string& text) {
  const auto start = find_string_value(text, "name", 0);
  const auto process = text.find("\"pid\":", start);
  if (process == not_found || process == start) return;
  const auto end = text.rfind('"', process - 1);
  if (end < start || trimmed(std::string_view(text).substr(end + 1, process - end - 1)) != ",") return;
  std::replace_if(
      text.begin() + std::ptrdiff_t(start), text.begin() + std::ptrdiff_t(end),
      [](char letter) { return letter == '"' || letter == '\\'; }, '?');
}

void repair_characters(std::string& text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto letter = static_cast<unsigned char>(text[i]);
    if (letter < ' ') text[i] = ' ';
    if (letter > '~' || (letter == '\\' && text[i + 1] != '"')) text[i] = '?';
  }
}

std::string replace_invalid_numbers(std::string_view text) {
  constexpr std::size_t max_value_length = 32;
  std::string out;
  for (auto colon = text.find("\":"); colon != not_found; colon = text.find("\":")) {
    out += text.substr(0, colon + 2);
    text.remove_prefix(colon + 2);
    const auto end = text.substr(0, max_value_length).find_first_of(",}");
    const auto value = trimmed(text.substr(0, end));
    if (end == not_found ||
        !(value.empty() || value == "inf" || value == "-inf" || value == "nan" || value == "-nan"))
      continue;
    out += "null";
    text.remove_prefix(end);
  }
  return out.append(text);
}

}  // namespace

std::vector<std::string_view> find_string_values(std::string_view text, std::string_view key) {
  std::vector<std::string_view> strings;
  for (auto i = find_string_value(text, key, 0); i != not_found; i = find_string_value(text, key, i))
    strings.push_back(text.substr(i, text.find('"', i) - i));
  return strings;
}

std::string repair_json(std::string text) {
  repair_name(text);
  repair_characters(text);
  return replace_invalid_numbers(text);
}

}  // namespace forerun::traces::kineto
