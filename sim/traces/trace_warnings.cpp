#include "traces/trace_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace forerun::traces {

void TraceWarnings::add(std::string_view what, std::string_view handling, const Location& where) {
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.what == what && entry.handling == handling; });
  ++(found != entries_.end() ? *found : entries_.emplace_back(Entry{std::string(what), handling, where}))
        .count;
}

void TraceWarnings::forget(std::string_view what, std::string_view handling) {
  std::erase_if(entries_,
                [&](const Entry& entry) { return entry.what == what && entry.handling == handling; });
}

std::vector<std::string> TraceWarnings::warnings() const {
  std::vector<std::string> sentences;
  sentences.reserve(entries_.size());
  for (const auto& [what, handling, first, count] : entries_) {
    sentences.push_back(fmt::format("{} ({}, first at {}) {}", what, format_count(count, "time"),
                                    to_string(first), handling));
  }
  return sentences;
}

}  // namespace forerun::traces
