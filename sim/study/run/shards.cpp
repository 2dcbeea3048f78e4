#include "study/run/shards.hpp"

#include <cmath>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::study {
namespace {

std::optional<Share> parse_share(std::string_view index, std::string_view count) {
  const auto part = parse_number(trimmed(index));
  const auto parts = parse_number(trimmed(count));
  if (!part || !parts || *part != std::floor(*part) || *parts != std::floor(*parts)) return std::nullopt;
  if (*part < 0 || *part > *parts || *parts < 1 || *parts > 1e9) return std::nullopt;
  return Share{static_cast<int>(std::fmod(*part, *parts)), static_cast<int>(*parts)};
}

}  // namespace

Share parse_shard(const std::string& text) {
  if (const auto slash = text.find('/'); slash != std::string::npos) {
    if (const auto share = parse_share(text.substr(0, slash), text.substr(slash + 1))) return *share;
  }
  throw InputError({}, "--shard " + text + " is not a valid shard", "write I/N, with I from 1 to N");
}

}  // namespace forerun::study
