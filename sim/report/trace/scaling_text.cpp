#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "report/table.hpp"
#include "report/trace/scaling.hpp"

namespace forerun::report {
namespace {

using analysis::SelfCheck;

constexpr double marked_difference = 0.05;

Cell metric_cell(const analysis::Metric& metric, double value) {
  switch (metric.kind) {
    using enum analysis::Metric::Kind;
    case count: return {format_integer(std::llround(value)), value};
    case bytes: return cell_of(Bytes(value));
    case seconds: return cell_of(Seconds(value));
    case flops: {
      auto rate = to_string(FlopRate(value));
      return {rate.erase(rate.rfind('/')), value};
    }
    default: return {};
  }
}

std::string difference_text(const analysis::Metric& metric) {
  const bool has_sign =
      metric.kind != analysis::Metric::Kind::distance && std::abs(metric.difference) >= 5e-4;
  return fmt::format(fmt::runtime(has_sign ? "{:+.1f}%" : "{:.1f}%"),
                     100 * (has_sign ? metric.difference : std::abs(metric.difference)));
}

// With a self-check, the mark is for a wide interval, and otherwise for a large difference.
std::string comparison_table(const analysis::Contrast& comparison, const std::string& a, const std::string& b,
                             const SelfCheck* check = nullptr) {
  Table table{{"", a, b, "Difference"}};
  if (check != nullptr)
    table.head.push_back(fmt::format("Estimated error at {} ranks", format_integer(check->interval_ranks())));
  for (const auto& metric : comparison.metrics) {
    std::vector<Cell> cells{{metric.title},
                            metric_cell(metric, metric.a),
                            metric_cell(metric, metric.b),
                            {difference_text(metric), metric.difference}};
    const double error = check != nullptr ? check->errors.at(metric.name) : std::abs(metric.difference);
    if (check != nullptr)
      cells.push_back({error < 1 ? fmt::format("{:.0f}%", 100 * error)
                                 : fmt::format("a factor of {:.2g}", std::min(1 + error, 99.0)),
                       error});
    table.lines.push_back({cells, error > (check != nullptr ? SelfCheck::max_error : marked_difference)});
  }
  return to_text(table);
}

std::string ranks_text(std::vector<int> ranks) {
  ranks.erase(std::ranges::unique(ranks).begin(), ranks.end());
  std::vector<std::string> counts(ranks.size());
  std::ranges::transform(ranks, counts.begin(), format_integer);
  return join_words(counts) + " ranks";
}

std::string steps_text(const scale::Model& model) {
  std::vector<std::string> kinds;
  kinds.reserve(model.steps.size());
  for (const auto& [verb, count] : model.steps) kinds.push_back(fmt::format("{} {}", count, verb));
  return join_words(kinds);
}

std::string fallbacks_text(std::vector<scale::Fallback> parts) {
  constexpr std::size_t max_shown = 8;
  std::ranges::stable_sort(parts, std::greater(), &scale::Fallback::share);
  std::string text;
  for (const auto& part : std::span(parts).first(std::min(max_shown, parts.size()))) {
    text += wrapped("  Fallback   ", fmt::format("{} ({} of the messages) is modelled as {}", part.what,
                                                 percent(part.share).text, part.description));
  }
  if (parts.size() > max_shown)
    text += wrapped("  Fallback   ", fmt::format("{} more, which --json lists", parts.size() - max_shown));
  return text;
}

std::string accuracy_text(const SelfCheck& check) {
  if (!check.failure.empty()) return "Unknown, since the check could not run: " + check.failure;
  if (!check.has_passed())
    return fmt::format(
        "The self-check failed, because its estimate of the error in {} is above {:.0f}%. About one true "
        "error in five lies beyond these estimates.",
        lower_case(check.least_certain().title), 100 * SelfCheck::max_error);
  const auto trusted = check.trusted_ranks();
  if (!trusted || *trusted > max_ranks)
    return "The self-check shows no error, so the model should hold at any size at which the program keeps "
           "its pattern.";
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(*trusted)) - 1));
  return fmt::format(
      "The self-check passed. Messages, bytes and time should stay within {:.0f}% up to about {} ranks.",
      100 * SelfCheck::promised_error, format_integer(std::llround(std::round(*trusted / unit) * unit)));
}

std::string reproduction_text(const analysis::Reproduction& reproduction) {
  if (!reproduction.failure.empty()) return "Unknown: " + reproduction.failure;
  const auto error = [&](const char* name) {
    return reproduction.errors.contains(name) ? 100 * reproduction.errors.at(name) : 0;
  };
  return fmt::format(
      "On its own traces, the model is within {:.1f}% in messages, {:.1f}% in bytes and {:.1f}% in time.",
      error("messages"), error("bytes_sent"), error("time_s"));
}

}  // namespace

std::string to_text(const analysis::Contrast& comparison) {
  const auto& [a, b] = comparison.names;
  const analysis::Metric& worst = comparison.worst();
  return printable(fmt::format("{} against {}: {}, timed on {}", b, a,
                               ranks_text({comparison.ranks[0], comparison.ranks[1]}), comparison.platform)) +
         "\n\n" + comparison_table(comparison, a, b) + "\n" +
         (worst.difference == 0 ? "  They agree in every metric.\n"
                                : fmt::format("  The largest difference is {}, in {}.\n",
                                              difference_text(worst), lower_case(worst.title)));
}

std::vector<std::string> what_remains(const analysis::Scaling& scaling) {
  std::vector<std::string> lines{
      "The traced rank counts, the layout of the ranks, and which ranks communicate.",
      "The order of the calls and the lengths of the loops: " + steps_text(scaling.model) + ".",
      "Scaling models for message sizes, for compute time or flops, and for the variation of compute time."};
  const auto has_any = [&](std::initializer_list<const char*> verbs) {
    return std::ranges::any_of(verbs, [&](const char* verb) { return scaling.model.steps.contains(verb); });
  };
  if (has_any({"read", "write", "open", "create"}))
    lines.emplace_back("The sizes, offsets, stripes and MPI-IO hints of file accesses. Files are numbered.");
  if (has_any({"kernel", "copy", "gpu_alloc"}))
    lines.emplace_back(
        "The sizes and precisions of kernels, copies and allocations. Streams and blocks are numbered.");
  if (!scaling.params.empty())
    lines.push_back(fmt::format("The largest trace's value of each --param, in their order, as {}.",
                                join_words(scaling.params)));
  lines.emplace_back(
      "The ranks per node, the memory per rank, and the cores, speeds and bandwidths of the recording's "
      "hardware, if the traces have them.");
  return lines;
}

std::string to_text(const analysis::Scaling& scaling, const std::string& path) {
  const auto& [model, check] = std::tie(scaling.model, scaling.check);
  auto text = fmt::format("Wrote {}, learned from {}.\n\n", printable(path), ranks_text(scaling.ranks));
  text += wrapped("  Layout     ",
                  model.grid + (model.is_by_site ? ", because " + printable(scaling.obstacle) : ""));
  text += wrapped("  Steps      ", steps_text(model));
  for (const auto& [need, condition] : model.draft.needs) text += wrapped("  Needs      ", need);
  text += fallbacks_text(model.fallbacks);
  for (const auto& caution : model.cautions) text += wrapped("  Caution    ", caution);
  text += wrapped("  Fit        ", reproduction_text(scaling.reproduction));
  text += fmt::format("\nSelf-check: {} ranks, predicted from the traces of up to {}\n\n",
                      format_integer(check.ranks), format_integer(check.from_ranks));
  if (check.failure.empty()) text += comparison_table(check.comparison, "Trace", "Model", &check) + "\n";
  text += wrapped("  Accuracy   ", accuracy_text(check));
  if (!check.has_passed() && check.error_of_core_sharing > SelfCheck::max_error / 2)
    text += wrapped(
        "  Next       ",
        fmt::format(
            "The ranks shared cores, which alone leaves the time uncertain by {:.0f}%. Record on more cores.",
            100 * check.error_of_core_sharing));
  if (check.needs_larger_traces)
    text +=
        wrapped("  Next       ",
                fmt::format("These traces are too small to tell how the program grows. Record it on {} too.",
                            ranks_text(check.next_sizes())));
  if (!scaling.is_anonymous) return text;
  text += "\nThe model holds no name, path, host or call site. What remains:\n\n";
  for (const auto& item : what_remains(scaling)) text += wrapped("  - ", item);
  return text;
}

}  // namespace forerun::report
