// Reads fio's normal text output, in the layouts of versions 2 and 3.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "fit/logs/fio_group.hpp"
#include "fit/logs/log_lines.hpp"
#include "fit/logs/readers.hpp"
#include "fit/logs/short_options.hpp"

namespace forerun::fit::logs {
namespace {

// fio 3 marks powers of 1,024 with an i, and prints bits where unit_base is 1. In fio 2, K is always 1,024.
Bytes parse_fio_size(double number, const std::string& unit, bool is_version_2) {
  const auto prefix = unit.empty() ? std::string_view::npos : std::string_view("kmgtp").find(unit.front());
  const double base = is_version_2 || unit.find('i') == 1 ? 1024 : 1000;
  const double factor = prefix == std::string_view::npos ? 1 : std::pow(base, prefix + 1);
  return Bytes(std::round(number * factor / (unit.ends_with("bit") ? 8 : 1)));
}

class TextReader {
 public:
  TextReader(Log& log, std::vector<std::uint32_t> json_lines)
      : log_(log), lines_(log.source), json_lines_(std::move(json_lines)) {}

  void read() {
    while (lines_.next()) {
      if (lines_.contains("(g=") &&
          lines_.has(R"(\(g=(\d+)\): rw=(\w+), bs=(.*?), ioengine=([^, ]+), iodepth=(\d+))")) {
        read_description();
      } else if (lines_.contains("(groupid=") &&
                 lines_.has(R"(\(groupid=(\d+), jobs=(\d+)\)(?:: err= ?(\d+))?)")) {
        read_job_result();
      } else if (lines_.contains("avg=") && lines_.starts_with(R"(lat \(([num])sec\): .*avg= ?([\d.]+))")) {
        latencies_[last_group_] = Seconds(lines_.number(2) * (lines_.word(1) == "n"   ? 1e-9
                                                              : lines_.word(1) == "u" ? 1e-6
                                                                                      : 1e-3));
      } else if (lines_.starts_with(R"(issued rwts: total=\d+,(\d+),\d+,(\d+))")) {
        read_counts();
      } else if (lines_.starts_with(R"(run status group (\d+))")) {
        log_.is_recognised = true;
        reported_group_ = lines_.word(1);
      } else if (!reported_group_.empty() &&
                 lines_.starts_with(R"((read|write|trim|mixed): (bw=|io=.* aggrb=)([\d.]+) ?([a-z]*)/s)")) {
        read_total();
      } else if (lines_.contains("fio ") && lines_.has(R"((?:^|[ /])fio( -.*))")) {
        next_options_ = read_options(lines_.word(1), "");
      }
    }
  }

 private:
  // The first description after the totals of a run starts the next run.
  void read_description() {
    if (!std::exchange(reported_group_, {}).empty() || groups_.empty()) {
      groups_.clear();
      latencies_.clear();
      options_ = std::exchange(next_options_, {});
      first_line_ = lines_.here().line;
    }
    // The ranges of block sizes are those of reads, writes and trims.
    static const std::regex range(R"(([\d.]+)([a-z]*)-([\d.]+[a-z]*))");
    const auto sizes = lines_.word(3);
    std::sregex_iterator match(sizes.begin(), sizes.end(), range);
    const std::sregex_iterator end;
    if (match != end && lines_.word(2).ends_with("write") && std::next(match) != end) ++match;
    if (match == end) return;
    auto& group = groups_[lines_.word(1)];
    const auto block =
        parse_fio_size(parse_number(match->str(1)).value_or(0), match->str(2), !sizes.starts_with('('));
    group.add({lines_.word(2), block, lines_.word(4), lines_.count(5)});
    if (match->str(1) + match->str(2) != match->str(3)) group.reason_to_omit = mixed_sizes;
  }

  void read_job_result() {
    // With --status-interval, the results come again without the descriptions.
    if (!std::exchange(reported_group_, {}).empty()) {
      for (auto& [number, group] : groups_) group.jobs = 0;
    }
    auto& group = groups_[lines_.word(1)];
    last_group_ = lines_.word(1);
    group.jobs += lines_.number(2);
    if (lines_.word(3) > "0") group.reason_to_omit = failed_job;
  }

  // fio 3 prints a rate in two units. Its early releases lose the carry when they round, so that 11.99
  // becomes 11.0, and then the value in the other unit is correct.
  Bandwidth rate() {
    const auto first = parse_fio_size(lines_.number(3), lines_.word(4), lines_.word(2) != "bw=");
    if (!lines_.has(R"(bw=\S+ \(([\d.]+)([a-z]*)/s\))")) return first / Seconds(1);
    const auto second = parse_fio_size(lines_.number(1), lines_.word(2), false);
    return (second > first * 1.01 ? second : first) / Seconds(1);
  }

  // The counts are those of reads, writes, trims and syncs. One sync for each job is the sync at its end.
  void read_counts() {
    if (groups_.contains(last_group_) && lines_.number(2) > groups_[last_group_].jobs)
      groups_[last_group_].cache.writes_per_sync = std::round(lines_.number(1) / lines_.number(2));
  }

  void read_total() {
    // With --output-format=normal,json, the JSON of the same run stands between its descriptions and totals.
    const auto json = std::ranges::lower_bound(json_lines_, first_line_);
    if (json != json_lines_.end() && *json < lines_.here().line && !groups_.empty()) return;
    auto group = groups_[reported_group_];
    if (group.jobs == 0)
      group.reason_to_omit = "the line that counts the jobs, (groupid=N, jobs=N), is missing";
    if (log_.mentions("all clients: (groupid"))
      group.reason_to_omit =
          "the text of a run with --client does not say which job ran where; use --output-format=json";
    if (group.pattern && lines_.word(1) != "mixed" && !group.pattern->rw.ends_with(lines_.word(1)))
      group.reason_to_omit =
          group.reason_to_omit.empty() ? "the reads verify the writes" : group.reason_to_omit;
    if (options_.has("rw") || options_.has("readwrite")) {
      group.cache = fio_cache_use(options_);
      if (const auto size = binary_size(options_.text("size")); size && group.pattern)
        group.cache.calls_per_rank = *size / group.pattern->block;
    } else {
      log_.warn(
          "fio's text output does not show direct or end_fsync, so its calls are assumed to use the cache "
          "and to end with a sync; use fio's JSON output, or put its command line on a line above the "
          "output");
    }
    const Bandwidth total = rate();
    if (is_throttled(group, total))
      group.reason_to_omit =
          "the job spent most of its time between its calls, as with thinktime or a rate limit";
    add_fio_group(log_, group, total, lines_.here());
  }

  // Writers are not checked, because their latency excludes their syncs. Calls so short that fio's own
  // overhead matters are not checked either.
  bool is_throttled(const FioGroup& group, Bandwidth total) const {
    const auto latency = latencies_.find(reported_group_);
    if (!group.reason_to_omit.empty() || !group.pattern || !group.pattern->rw.ends_with("read") ||
        latency == latencies_.end() || latency->second < Seconds(20e-6))
      return false;
    return total * latency->second / group.pattern->block < 0.5 * group.jobs;
  }

  Log& log_;
  LogLines lines_;
  std::vector<std::uint32_t> json_lines_;
  std::map<std::string, FioGroup> groups_;
  std::map<std::string, Seconds> latencies_;  // the mean latency of each group's latest job
  std::string reported_group_;                // the group whose totals are being printed, at the end of a run
  std::string last_group_;                    // the group of the job whose results are being printed
  std::uint32_t first_line_ = 0;
  Fields options_;  // from a command line above the run
  Fields next_options_;
};

}  // namespace

void read_fio(Log& log) {
  auto json_lines = read_fio_json(log);
  if (log.mentions("run status group")) TextReader(log, std::move(json_lines)).read();
  if (log.is_recognised) return;
  if (log.mentions(";fio-")) {
    log.is_recognised = true;
    log.warn("fio's terse format lacks the access pattern; use --output-format=json");
  }
  log.is_recognised |= log.mentions("): rw=") && log.mentions("iodepth=");
}

}  // namespace forerun::fit::logs
