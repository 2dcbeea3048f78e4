// Small helpers for reading and writing words.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace forerun::inline core {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

// Replaces `words` with the runs of `line` between blanks.
void split_words(std::string_view line, std::vector<std::string_view>& words);

// The words of `text`, with one space between them.
std::string single_spaced(std::string_view text);

// The finite number that the whole of `text` spells.
std::optional<double> parse_number(std::string_view text);

// In quotes that a shell takes literally.
std::string for_shell(std::string_view word);

// "a, b and c"
std::string listed(const std::vector<std::string>& items, std::string_view conjunction = "and");

std::string with_commas(std::int64_t count);

// "1 rank", "8,192 ranks"
std::string counted(std::int64_t count, std::string_view noun);

// A hint for a name that is not among `known`: the nearest one, or else the choices.
std::string suggest(std::string_view name, const std::vector<std::string>& known);

}  // namespace forerun::inline core
