// Repairs damaged JSON. Kineto prints names and values into its JSON as they are, so a profile can hold text
// that no JSON parser accepts: quotes, backslashes, control characters or bytes that are not UTF-8 in a name,
// and numbers that are missing, `inf` or `nan`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace forerun::traces::kineto {

// Returns the string after each occurrence of the key, up to the next quote.
std::vector<std::string_view> find_string_values(std::string_view text, std::string_view key);

// Replaces the characters that JSON forbids, and writes null for each value that is missing or not finite.
std::string repair_json(std::string text);

}  // namespace forerun::traces::kineto
