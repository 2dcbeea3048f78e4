#include "report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "result/advice.hpp"

namespace forerun::report {
namespace {

// A note with a smaller weight than this is shown only with --verbose.
constexpr double min_note_weight = 0.05;

std::string hours_suffix(Seconds time) {
  constexpr Seconds hour{3600};
  return time < hour ? "" : fmt::format(" ({:.1f} h)", time / hour);
}

std::string breakdown_lines(const Result& result) {
  constexpr int max_bar_length = 20;
  std::string text;
  for (const auto category : Breakdown::categories) {
    const Seconds time = result.breakdown[category];
    if (time == Seconds()) continue;
    const double share = time / result.time;
    if (category == Category::idle && share < 0.005) continue;
    text += fmt::format("  {:<14} {:>8}  {:3.0f}%  ", title_of(category), to_string(time), 100 * share);
    for (auto cell = std::lround(share * max_bar_length); cell > 0; --cell) text += "█";
    text = std::string(text, 0, text.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string bottleneck_lines(const Result& result) {
  if (result.bottlenecks.empty()) return {};
  const auto& largest = result.bottlenecks.front();
  auto text = fmt::format("  Bottleneck  {}.\n", describe(largest, result.time));
  if (result.bottlenecks.size() > 1 && result.bottlenecks[1].busy > result.time * 0.2) {
    text += fmt::format("  Next        {}.\n", describe(result.bottlenecks[1], result.time));
  }
  if (largest.busy < result.time * dominant_share)
    text += result.jobs.size() > 1 ? "              That is a small part of the time of all jobs. Run one "
                                     "job alone to see its bottleneck.\n"
                                   : "              No single resource dominates: the time is spread over "
                                     "several, or ranks wait for each other in turn.\n";
  return result.advice.remedy.empty() ? text
                                      : text + fmt::format("  Try         {}\n", describe(result.advice));
}

std::string usage_line(const Result& result) {
  const auto part = [](const Usage& usage, std::string_view noun) {
    return fmt::format("{} of {}", format_integer(usage.used), format_count(usage.available, noun));
  };
  std::vector<std::string> parts{part(result.nodes, "node"), part(result.cores, "core")};
  if (result.gpus.available > 0) parts.push_back(part(result.gpus, "GPU"));
  return fmt::format("  Uses        {}.\n", join_words(parts));
}

std::string parts_of_recorded_time(const Result& result) {
  std::string text;
  if (result.recorded_io)
    text += fmt::format(", with {} of file I/O on the slowest rank (predicted: {})",
                        to_string(*result.recorded_io), to_string(result.slowest_io));
  if (result.unexplained_time > Seconds())
    text += fmt::format("; {} of that is not explained by the trace and is kept",
                        to_string(result.unexplained_time));
  return text;
}

std::string note_lines(const Result& result, bool is_verbose) {
  std::string text;
  std::int64_t left_out = 0;
  for (const auto& note : result.notes) {
    if (is_verbose || note.weight >= min_note_weight) {
      text += fmt::format("  Note        {}\n", note.text);
    } else {
      ++left_out;
    }
  }
  return left_out == 0
             ? text
             : text + fmt::format("  More        --verbose lists {} with little effect on this prediction.\n",
                                  format_count(left_out, "more assumption"));
}

}  // namespace

std::string to_text(const Result& result, bool in_colour, bool is_verbose) {
  const auto headline =
      fmt::format("Predicted time {:>8}{}", to_string(result.time), hours_suffix(result.time));
  const auto interval = interval_of(result);
  auto text = fmt::format("{} on {}: {} on {}\n\n  {}\n", result.workload, result.platform,
                          format_count(result.ranks, "rank"), format_count(result.nodes.used, "node"),
                          highlighted(headline, in_colour) + (interval.empty() ? "" : "   " + interval));
  if (result.recorded_time)
    text += fmt::format("  Recorded time  {:>8}{}\n", to_string(*result.recorded_time),
                        parts_of_recorded_time(result));
  text += "\n";
  if (!result.jobs.empty()) text += to_text(jobs_table(result)) + "\n";
  if (result.time > Seconds()) text += breakdown_lines(result) + "\n" + bottleneck_lines(result);
  if (const auto range = range_of(result); !range.empty()) text += fmt::format("  Range       {}\n", range);
  for (const auto& [label, line] : data_findings(result)) text += fmt::format("  {:<11} {}\n", label, line);
  text += usage_line(result);
  return text + note_lines(result, is_verbose) + recipe_lines(result.recipes);
}

std::vector<std::pair<std::string, std::string>> data_findings(const Result& result) {
  std::vector<std::pair<std::string, std::string>> lines;
  const auto add_epoch = [&](const char* epoch_name, const Epoch& epoch) {
    lines.emplace_back(
        "Epoch",
        fmt::format(
            "{} takes {}, of which GPUs wait {} for data ({:.0f}%){}.", epoch_name, to_string(epoch.time),
            to_string(epoch.data_stall), epoch.time > Seconds() ? 100 * (epoch.data_stall / epoch.time) : 0,
            epoch.in_mpi > Seconds() ? fmt::format(" and {} for other ranks", to_string(epoch.in_mpi)) : ""));
  };
  if (!result.epochs.empty()) add_epoch("The first", result.epochs.front());
  if (const auto steady = steady_epoch(result.epochs)) add_epoch("A later one", *steady);
  for (const auto& [label, text] : result.summary_lines) lines.emplace_back(label, text);
  return lines;
}

std::string recipe_lines(const std::vector<std::string>& recipes) {
  std::string text = recipes.empty() ? "" : "\n  To give real files these settings:\n";
  for (const auto& recipe : recipes) text += fmt::format("    {}\n", printable(recipe));
  return text;
}

std::string interval_of(const Result& result) {
  if (const auto& interval = result.interval)
    return fmt::format("90% interval {} to {}", to_string(interval->low), to_string(interval->high));
  return result.left_out.empty()
             ? ""
             : "no interval, as the calibration does not cover the error of " + join_words(result.left_out);
}

std::string range_of(const Result& result) {
  const auto& bounds = result.compute_bounds;
  if (result.interval || !bounds || bounds->high - bounds->low < result.time * 0.01) return {};
  return fmt::format(
      "{} to {} over the properties that the workload does not state. This excludes the error of the "
      "platform's model.",
      to_string(bounds->low), to_string(bounds->high));
}

std::string recorded_time_of(const Result& result) {
  return result.recorded_time ? to_string(*result.recorded_time) + parts_of_recorded_time(result) : "";
}

std::string title_of(Category category) {
  constexpr std::array titles{"Compute", "GPU kernels", "Communication", "File I/O", "Idle"};
  return titles.at(static_cast<std::size_t>(category));
}

std::string highlighted(const std::string& text, bool in_colour) {
  return in_colour ? "\x1b[1;32m" + text + "\x1b[0m" : text;
}

Table jobs_table(const Result& result) {
  constexpr std::size_t max_list_length = 24;
  Table table{{"job", "nodes", "start", "waits", "time", "alone", "slowdown"}};
  for (const auto& job : result.jobs) {
    table.lines.push_back(
        {{{job.copies > 1 ? fmt::format("{} ({} copies)", job.name, format_integer(job.copies)) : job.name},
          {job.node_list.size() <= max_list_length ? job.node_list : format_count(job.nodes, "node")},
          cell_of(job.start),
          cell_of(job.wait),
          cell_of(job.time),
          cell_of(job.alone),
          times(job.slowdown())}});
  }
  return table;
}

}  // namespace forerun::report
