#include "workload/synthetic/loop_periodicity.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr std::int64_t max_period = std::int64_t{1} << 31;
constexpr std::int64_t no_period = 0;

std::int64_t common_period(std::int64_t one, std::int64_t other) {
  const auto multiple = std::lcm(one, other);
  return multiple > max_period ? no_period : multiple;
}

bool any_node(const Node& node, const auto& holds) {
  if (holds(node)) return true;
  for (const auto& child : node.children) {
    if (any_node(child, holds)) return true;
  }
  return false;
}

bool has_key(const Node& steps, std::string_view key) {
  return any_node(steps, [&](const Node& node) { return node.key == key; });
}

// Returns whether a function is discontinuous. A rare random draw passed through such a function can make a
// step very long.
bool is_discontinuous(std::string_view function) {
  constexpr std::array<std::string_view, 7> functions{"floor", "ceil", "round", "min", "max", "if", "not"};
  return std::ranges::count(functions, function) > 0;
}

class PeriodFinder {
 public:
  // With `is_sampled`, steps that differ only in their file position or by a smoothly random amount count as
  // equal.
  PeriodFinder(const Scope& scope, std::string_view counter, bool is_sampled = false)
      : scope_(scope), counter_(counter), is_sampled_(is_sampled) {}

  // Returns the common period of all expressions under the node, and of the parameters that they use.
  std::int64_t period_of(const Node& node, bool is_condition = false) {
    std::int64_t period = 1;
    for (const auto& child : node.children) {
      if (!is_ignored(child.key)) period = common_period(period, period_of(child));
    }
    const std::string_view text = node.text;
    is_condition |= node.key == "when" || node.key == "until" || node.key == "repeat" ||
                    text.find_first_of("<>=%") != std::string_view::npos ||
                    std::ranges::any_of(names_in(text), is_discontinuous);
    for (const auto name : names_in(text)) {
      const std::string_view before(text.begin(), name.begin());
      if (is_sampled_ && !is_condition && (name == "random" || (name == counter_ && is_within_hash(before))))
        continue;
      // What a rank received may determine what it sends, and so act as a hidden iteration counter.
      if (name == "random" || name.starts_with("last.")) return no_period;
      if (name == counter_) {
        period = common_period(period, modulus(before, {name.end(), text.end()}));
      } else if (const Node* definition = definition_of(name);
                 definition != nullptr && seen_.emplace(definition, is_condition).second) {
        period = common_period(period, period_of(*definition, is_condition));
      }
    }
    return period;
  }

 private:
  bool is_ignored(const std::string& key) const {
    return key == "as" || key == "name" ||
           (is_sampled_ && (key == "index" || key == "offset" || key == "at"));
  }

  static bool is_within_hash(std::string_view before) {
    const auto call = before.substr(std::min(before.rfind("hash("), before.size()));
    return std::ranges::count(call, '(') > std::ranges::count(call, ')');
  }

  const Node* definition_of(std::string_view name) const {
    const auto binding = scope_.names().find(name);
    const auto* definition =
        binding == scope_.names().end() ? nullptr : std::get_if<const Node*>(&binding->second);
    return definition == nullptr ? nullptr : *definition;
  }

  // Removes a number or a constant parameter from the front of the text, and returns its value.
  std::optional<double> take_constant(std::string_view& text) const {
    text = trimmed(text);
    const auto word = text.substr(0, text.find_first_of(" +-*/%^()<>=!?:,"));
    text = trimmed(text.substr(word.size()));
    if (definition_of(word) == nullptr) return parse_number(word);
    try {
      const Expression value(*definition_of(word), scope_);
      return value.is_constant() ? std::optional(value()) : std::nullopt;
    } catch (const InputError&) {
      return std::nullopt;  // the parameter uses names from within the loop
    }
  }

  // Returns the divisor of the remainder in which the counter appears, given the text before and after the
  // counter.
  std::int64_t modulus(std::string_view before, std::string_view after) const {
    before = trimmed(before);
    after = trimmed(after);
    if (before.ends_with('(') && (after.starts_with('+') || after.starts_with('-'))) {
      after.remove_prefix(1);
      before.remove_suffix(1);
      before = trimmed(before);
      const bool is_argument = !before.empty() && std::isalnum(before.back()) != 0 &&
                               !before.ends_with(" and") && !before.ends_with(" or");
      if (is_argument || !take_constant(after) || !after.starts_with(')')) return no_period;
      after = trimmed(after.substr(1));
    }
    const bool is_bound_tighter =
        !before.empty() && std::string_view("*/%^").find(before.back()) != std::string_view::npos;
    if (is_bound_tighter || !after.starts_with('%')) return no_period;
    after.remove_prefix(1);
    const double divisor = take_constant(after).value_or(0);
    const bool is_whole = divisor >= 1 && divisor <= max_period && divisor == std::floor(divisor);
    const bool continues = after.starts_with('^') || (!after.empty() && std::isalpha(after.front()) != 0 &&
                                                      !after.starts_with("and") && !after.starts_with("or"));
    return is_whole && !continues ? static_cast<std::int64_t>(divisor) : no_period;
  }

  const Scope& scope_;
  std::string_view counter_;
  bool is_sampled_;
  std::set<std::pair<const Node*, bool>> seen_;
};

}  // namespace

LoopPeriodicity::LoopPeriodicity(const Node& loop, const Scope& scope, std::vector<std::int64_t> intervals)
    : advances_reads(any_node(loop,
                              [](const Node& node) {
                                return (node.key == "read" || node.key == "write") &&
                                       node.find("offset") == nullptr;
                              })),
      intervals_(std::move(intervals)) {
  const Node* counter = loop.find("as");
  auto period =
      PeriodFinder(scope, counter != nullptr ? std::string_view(counter->text) : "").period_of(loop);
  std::ranges::sort(intervals_, std::greater());
  intervals_.erase(std::ranges::unique(intervals_).begin(), intervals_.end());
  if (period == no_period || std::ssize(intervals_) >= max_levels) return;
  periods_.assign(intervals_.size() + 1, period);
  for (auto level = intervals_.size(); level-- > 0;)
    periods_[level] = period = common_period(period, intervals_[level]);
}

LoopPeriodicity::PeriodicRange LoopPeriodicity::around(std::int64_t iteration, int level,
                                                       std::int64_t count) const {
  PeriodicRange range{0, periods_[level] == no_period ? 0 : count,
                      std::max<std::int64_t>(periods_[level], 1)};
  for (int outer = 0; outer < level; ++outer) {
    const auto interval_start = iteration / intervals_[outer] * intervals_[outer];
    range.first = std::max(range.first, interval_start);
    range.end = std::min(range.end, interval_start + intervals_[outer] - 1);
  }
  return iteration < range.end ? range : PeriodicRange{0, 0, 1};
}

std::int64_t period_of_work(const Node& steps, const Scope& scope, std::string_view counter) {
  return PeriodFinder(scope, counter, true).period_of(steps);
}

bool is_known_in_advance(const Node& steps, const Scope& scope) {
  return PeriodFinder(scope, "").period_of(steps) != no_period;
}

bool appends_to_files(const Node& steps) {
  return any_node(steps, [](const Node& node) {
    const Node* index = node.find("index");
    return (node.key == "read" || node.key == "write") && node.find("offset") == nullptr &&
           (index == nullptr || std::ranges::count(names_in(index->text), "sample") == 0);
  });
}

bool may_read_again(const Node& steps) {
  const bool closes = has_key(steps, "close");
  return any_node(steps, [&](const Node& node) {
    if (node.key != "read" && node.key != "read_patch") return false;
    const auto text_of = [&](std::string_view key) {
      auto text = node.find(key) != nullptr ? node.find(key)->text : "";
      std::erase(text, ' ');
      return text;
    };
    const auto index = text_of("index");
    const auto offset = text_of("offset");
    const auto bytes = text_of("bytes");
    const bool has_own_file = index == "sample" || index == "step";
    const bool has_own_bytes = offset == "sample*" + bytes || offset == bytes + "*sample";
    const bool reads_sequentially = node.key == "read" && offset.empty() && index.empty() && !closes;
    return !has_own_file && !has_own_bytes && !reads_sequentially;
  });
}

bool uses_streams(const Node& steps) {
  return has_key(steps, "stream");
}

bool allocates_gpu_memory(const Node& steps) {
  return has_key(steps, "gpu_alloc");
}

bool reads_files(const Node& steps) {
  return has_key(steps, "read");
}

}  // namespace forerun::workload::synthetic
