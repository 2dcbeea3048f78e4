#include "fit/logs/log.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "fit/logs/job_size.hpp"

namespace forerun::fit::logs {

Log::Log(const Source* text, const JobSize& job_options)
    : source(text), plain_text_(lower_case(single_spaced(text->text))) {
  job = merge_job_sizes(job_options, parse_size_from_name(lower_case_file_name()));
}

std::string Log::lower_case_file_name() const {
  return lower_case(std::filesystem::path(source->name).filename().string());
}

void Log::leave_out(const Location& where, const std::string& reason, std::int64_t count) {
  // The limit keeps a damaged file from giving a message for each of its lines.
  constexpr std::size_t max_reasons = 100;
  const auto found = std::ranges::find(omissions_, reason, &Omission::reason);
  if (found != omissions_.end()) {
    found->count += count;
  } else if (omissions_.size() <= max_reasons) {
    omissions_.push_back({omissions_.size() < max_reasons ? reason : "further reasons", where, count});
  } else {
    omissions_.back().count += count;
  }
}

std::vector<std::string> Log::messages() const {
  std::vector<std::string> lines;
  lines.reserve(warnings_.size() + omissions_.size());
  for (const auto& warning : warnings_) lines.push_back(fmt::format("{}: {}", source->name, warning));
  for (const auto& [reason, first, count] : omissions_)
    lines.push_back(fmt::format("{}: left out {}: {}", to_string(first), format_count(count, "row"), reason));
  return lines;
}

std::string Log::why_empty() const {
  std::vector<std::string> reasons;
  reasons.reserve(omissions_.size());
  for (const auto& omission : omissions_)
    reasons.push_back(fmt::format("left out {}: {}", format_count(omission.count, "row"), omission.reason));
  if (reasons.empty()) return warnings_.empty() ? "did the job finish?" : *warnings_.begin();
  return fmt::format("{}", fmt::join(reasons, "\n        "));
}

std::string no_counterpart_reason(std::string_view test) {
  return fmt::format("{} has no counterpart in forerun", test);
}

std::string non_number_reason(std::string_view cell) {
  std::string with_point(cell);
  std::ranges::replace(with_point, ',', '.');
  if (!cell.empty() && parse_number(with_point))
    return "the numbers have decimal commas or separators between thousands, which the tool does not print";
  return "the row is cut short, or mixed with other output";
}

}  // namespace forerun::fit::logs
