// Small helpers for parsing and formatting text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace forerun::inline core {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

// Replaces `words` with the whitespace-separated words of `line`.
void split_words(std::string_view line, std::vector<std::string_view>& words);

// Returns the words of `text`, separated by single spaces.
std::string single_spaced(std::string_view text);

// Parses the whole of `text` as a finite number.
std::optional<double> parse_number(std::string_view text);

// Quotes a word so that a shell takes it literally.
std::string shell_quoted(std::string_view word);

// Joins the items, as in "a, b and c".
std::string join_words(const std::vector<std::string>& items, std::string_view conjunction = "and");

std::string format_integer(std::int64_t count);

// Formats a count with its noun, as in "1 rank" or "8,192 ranks".
std::string format_count(std::int64_t count, std::string_view noun);

// Returns the name among `known` of which `name` is probably a misspelling, if there is one.
std::optional<std::string> close_match(std::string_view name, const std::vector<std::string>& known);

// Returns a hint for a name that is not among `known`: the nearest known name, or else the list of choices.
std::string suggest(std::string_view name, const std::vector<std::string>& known);

}  // namespace forerun::inline core
