#include "analysis/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "model/table.hpp"

namespace forerun::analysis {
namespace {

// Operations below this size take the same time as one of this size.
constexpr Bytes latency_bound_size{64};

constexpr Parameter<Bandwidth> link_bandwidth{"network.link.bandwidth", no_default, ""};

// The ways in which a run exceeds the measurements of one model. Kinds of operation with the same gap share a
// clause.
class CoverageGaps {
 public:
  CoverageGaps(const model::CalibrationScope& scope, const CalibrationInfo& calibration)
      : scope_(scope), calibration_(calibration) {}

  void add_job(const model::JobContext& job) {
    const auto& placement = job.placement;
    int max_ranks_per_node = 0;
    for (const NodeIndex node : placement.nodes())
      max_ranks_per_node = std::max(max_ranks_per_node, placement.ranks_on(node));
    const auto nodes = static_cast<double>(placement.nodes().size());
    for (const auto& [operation, sizes] : job.activity()) {
      if (!operation.starts_with(scope_.name + ".")) continue;
      is_used_ = true;
      auto kind = operation.substr(scope_.name.size() + 1);
      std::ranges::replace(kind, '_', ' ');
      const MeasuredRange* range = calibration_.range_of(operation);
      if (range == nullptr) {
        kinds_by_bound_[""].insert(kind);
        continue;
      }
      const auto count = [](std::string_view noun) {
        return [=](double value) { return format_count(std::llround(value), noun); };
      };
      auto measured_sizes = range->bytes;
      if (measured_sizes.low <= latency_bound_size) measured_sizes.low = Bytes();
      compare(kind, sizes, measured_sizes, "with sizes", "", [](Bytes size) { return to_string(size); });
      compare(kind, {nodes, nodes}, range->nodes, "on", "", count("node"));
      compare(kind, {1.0 * max_ranks_per_node, 1.0 * max_ranks_per_node}, range->ranks_per_node, "with",
              " a node", count("rank"));
    }
  }

  bool is_used() const { return is_used_; }

  std::vector<std::string> clauses() const {
    if (!calibration_.has_measured(scope_.name)) return {"it has no measurement of " + scope_.title};
    std::vector<std::string> texts;
    for (const auto& [bound, kinds] : kinds_by_bound_) {
      const auto names = fmt::format("{} ({})", scope_.title, join_words({kinds.begin(), kinds.end()}));
      texts.push_back(bound.empty() ? "it has no measurement of " + names
                                    : fmt::format("{} was measured {}", names, bound));
    }
    return texts;
  }

 private:
  template <class T>
  void compare(const std::string& kind, Span<T> run, Span<T> measured, std::string_view before,
               std::string_view after, const auto& text) {
    if (run.is_empty() || measured.is_empty()) return;
    if (run.high > measured.high)
      kinds_by_bound_[fmt::format("{} up to {}{}", before, text(measured.high), after)].insert(kind);
    if (run.low < measured.low)
      kinds_by_bound_[fmt::format("{} no less than {}{}", before, text(measured.low), after)].insert(kind);
  }

  const model::CalibrationScope& scope_;
  const CalibrationInfo& calibration_;
  std::map<std::string, std::set<std::string>> kinds_by_bound_;  // The key "" holds unmeasured kinds.
  bool is_used_ = false;
};

// A changed link bandwidth gets a clause of its own, which also applies to a borrowed calibration.
std::vector<std::string> changes_since_fit(const model::CalibrationScope& scope, const Platform& platform,
                                           const Result& result) {
  const auto& calibration = platform.calibrated().value();
  std::vector<std::string> clauses;
  const auto rate = platform.top().get_if_given(link_bandwidth);
  if (scope.category == Category::communication && rate && calibration.link_bandwidth &&
      result.nodes.used > 1 && std::abs(*rate / *calibration.link_bandwidth - 1) > 0.01)
    clauses.push_back("it was measured with links of " + to_string(*calibration.link_bandwidth));
  if (!calibration.borrowed_from.empty()) {
    clauses.push_back("the efficiencies are those of " + calibration.borrowed_from);
    return clauses;
  }
  const auto& changed = platform.changed();
  if (std::ranges::any_of(changed,
                          [](const auto& change) { return change.first.starts_with("calibration."); }))
    return clauses;
  std::vector<std::string> keys;
  for (const auto& change : changed) {
    const auto& path = change.first;
    const bool is_in_scope =
        std::ranges::any_of(scope.parameters, [&](auto section) { return path.starts_with(section); });
    if (is_in_scope && path != link_bandwidth.name) keys.push_back(path);
  }
  if (!keys.empty()) clauses.push_back("it was measured before the change of " + join_words(keys));
  return clauses;
}

}  // namespace

void mark_outside_calibration(Result& result, const Platform& platform, const std::deque<engine::Job>& jobs) {
  const auto& calibration = platform.calibrated();
  if (!calibration) return;
  for (const auto* type : model::model_types()) {
    if (!type->calibration) continue;
    const auto& scope = *type->calibration;
    CoverageGaps gaps(scope, *calibration);
    for (const auto& job : jobs) {
      for (const auto& copy : job.copies()) gaps.add_job(copy);
    }
    if (!gaps.is_used()) continue;
    auto clauses = gaps.clauses();
    if (calibration->has_measured(scope.name))
      std::ranges::move(changes_since_fit(scope, platform, result), std::back_inserter(clauses));
    for (const auto& clause : clauses) {
      if (std::ranges::count(result.outside, clause) > 0) continue;
      result.outside.push_back(clause);
      result.notes.push_back(
          {fmt::format("This is outside the calibration: {}.", clause), result.share_of(scope.category)});
    }
  }
}

}  // namespace forerun::analysis
