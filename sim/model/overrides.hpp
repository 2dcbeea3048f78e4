// Rules that tell a user when a setting has no effect because another setting overrides it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "platform/nodes.hpp"
#include "result/result.hpp"

namespace forerun::model {

struct JobContext;

// The facts about one job's run that the conditions of the rules use. Keys are given without "platform.".
struct RunFacts {
  const Result& result;
  const JobContext& job;

  // Whether a category, or the bottleneck of a parameter, takes enough of the time to be worth a warning.
  bool spends_time_on(const auto& part) const { return result.share_of(part) >= 0.05; }
  bool uses_files() const { return spends_time_on(Category::io); }
  // Whether communication takes that much time, and the job ran an operation whose name starts with `prefix`.
  bool communicates_by(std::string_view prefix) const;
  bool spans_nodes() const;
  bool shares_nodes() const;
  const NodeType& node() const;

  bool is_stated(std::string_view key) const;
  // Returns the value in lower case, or an empty text if the platform does not state it.
  std::string word_at(std::string_view key) const;
  // Returns the value in base units, or the default if the platform does not state it.
  double number_at(std::string_view key) const;
};

// The warning reads "BY overrides platform.KEY WHERE".
struct OverrideRule {
  // What the rule requires of the overriding key in the platform.
  enum class Other : std::uint8_t { either, stated, absent };

  std::string_view key;  // a key, or a section with its final dot
  std::string_view by;   // a full path, or a phrase
  std::string_view where;
  std::function<bool(const RunFacts& run)> condition;
  Other other = Other::either;
};

}  // namespace forerun::model
