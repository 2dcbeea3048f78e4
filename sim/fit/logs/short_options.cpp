#include "fit/logs/short_options.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "fit/logs/log_lines.hpp"

namespace forerun::fit::logs {
namespace {

// Reads "name" or "name=value", or several of them between commas.
void add_assignments(std::string text, Fields& options) {
  std::ranges::replace(text, ',', ' ');
  for (const auto& word : words_of(text)) {
    const auto equals = word.find('=');
    options.set(lower_case(word.substr(0, equals)),
                equals == std::string::npos ? "1" : word.substr(equals + 1));
  }
}

}  // namespace

Fields read_options(std::string command_line, std::string_view with_value) {
  std::erase_if(command_line, [](char letter) { return letter == '\'' || letter == '"'; });
  const auto words = words_of(command_line);
  Fields options;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto& word = words[i];
    const bool has_next = i + 1 < words.size();
    if (word.starts_with("--")) {
      const bool takes_next = word.find('=') == std::string::npos && has_next &&
                              (!words[i + 1].starts_with('-') || parse_number(words[i + 1]));
      add_assignments(word.substr(2) + (takes_next ? "=" + words[++i] : ""), options);
      continue;
    }
    // As with getopt, several flags may share a dash, and a value may follow its letter without a space.
    for (std::size_t letter = 1; word.starts_with('-') && letter < word.size(); ++letter) {
      const std::string name{'-', word[letter]};
      if (with_value.find(word[letter]) == std::string_view::npos) {
        options.set(name, "1");
        continue;
      }
      auto value = word.substr(letter + 1);
      if (value.starts_with('=')) value.erase(0, 1);
      if (value.empty() && has_next) value = words[++i];
      if (name == "-O") add_assignments(value, options);
      options.set(name, value);
      break;
    }
  }
  return options;
}

}  // namespace forerun::fit::logs
