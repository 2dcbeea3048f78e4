// Reads fio's formats json and json+, from one machine or from a client with several servers.
#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "fit/logs/fio_group.hpp"
#include "fit/logs/json.hpp"
#include "fit/logs/log_lines.hpp"

namespace forerun::fit::logs {
namespace {

// With fio's default kb_base, "4k" is 4,096 and "4KiB" is 4,000. With kb_base=1000 it is the other way round.
std::optional<Bytes> parse_fio_option_size(const std::string& value, const Fields& options) {
  const auto text = lower_case(value);
  const auto size = binary_size(text);
  const auto prefix = text.find_first_of("kmgtp");
  const bool is_decimal = (text.find('i') != std::string::npos) != (options.text("kb_base") == "1000");
  if (!size || prefix == std::string::npos || !is_decimal) return size;
  return *size * std::pow(1000.0 / 1024, std::string_view(" kmgtp").find(text[prefix]));
}

// One entry of a report: a job, or with group_reporting the sum of a group under its last job's options.
class Entry {
 public:
  Entry(const JsonValue& job, const JsonValue& report)
      : job_(job.fields()), options_(job["job options"].fields()), has_own_options_(!options_.empty()) {
    // With several servers, each has its own global options.
    for (const auto& globals : report["global options"].items()) {
      if (globals["hostname"].text() == host()) options_.inherit(globals.fields());
    }
    options_.inherit(report["global options"].fields());
    for (const auto& [name, alias] : {std::pair("rw", "readwrite"),
                                      {"bs", "blocksize"},
                                      {"io_size", "io_limit"},
                                      {"runtime", "timeout"},
                                      {"bsrange", "blocksize_range"}}) {
      if (options_.has(alias)) options_.set(name, options_.text(alias));
    }
    const auto reads = job["read"].fields();
    const auto writes = job["write"].fields();
    is_write_ = writes.number("io_bytes") > 0.0;
    is_mixed_ = is_write_ && reads.number("io_bytes") > 0.0;
    totals_ = is_write_ ? writes : reads;
    // unified_rw_reporting replaces both directions.
    if (!job["read"] && !job["write"]) {
      totals_ = job["mixed"].fields();
      is_write_ = options_.text("rw").find("write") != std::string::npos;
    }
  }

  std::string name() const { return job_.text("jobname"); }
  std::string host() const { return job_.text("hostname"); }
  std::string group() const { return job_.text("groupid"); }
  std::string process() const { return host() + ":" + job_.text("port") + "/" + group() + "/" + name(); }
  Seconds runtime() const { return Seconds(totals_.number("runtime").value_or(0) * 1e-3); }
  Seconds elapsed() const { return std::max(runtime(), Seconds(job_.number("elapsed").value_or(0) - 1)); }

  // Before fio 2.21, which added io_kbytes, io_bytes counted KiB.
  Bytes bytes() const {
    const bool is_in_kibibytes = !totals_.has("io_kbytes") && !totals_.has("bw_bytes");
    return (is_in_kibibytes ? kibibyte : Bytes(1)) * totals_.number("io_bytes").value_or(0);
  }

  Bandwidth rate() const {
    return Bandwidth(totals_.number("bw_bytes").value_or(totals_.number("bw").value_or(0) * 1024));
  }

  // `entry_count` is the number of entries with this name, which equals numjobs unless the jobs are reported
  // as a group.
  void add_to(FioGroup& group, int entry_count) const {
    const double jobs_per_entry = std::max(1.0, options_.number("numjobs").value_or(1) / entry_count);
    const double jobs = entry_count > 1 ? jobs_per_entry : std::max(jobs_per_entry, jobs_by_totals());
    group.add({rw(), block().value_or(mean_block()), options_.text("ioengine"),
               options_.count("iodepth").value_or(1)});
    auto cache = fio_cache_use(options_);
    cache.calls_per_rank = bytes() / block().value_or(mean_block()) / jobs;
    if (group.jobs > 0 &&
        (cache.is_direct != group.cache.is_direct || cache.ends_with_sync != group.cache.ends_with_sync))
      group.reason_to_omit = unlike_jobs;
    group.cache = cache;
    group.is_cached = !cache.is_direct && (options_.is_on("pre_read") || options_.text("invalidate") == "0");
    group.jobs += jobs;
    if (const auto reason = reason_to_omit(); !reason.empty()) group.reason_to_omit = reason;
  }

 private:
  // A mix with a share of 0 or 100 percent has one direction.
  std::string rw() const {
    auto value = options_.text("rw");
    value = value.substr(0, value.find(':'));
    const std::string direction = is_write_ ? "write" : "read";
    const auto share = options_.number(options_.has("rwmixwrite") ? "rwmixwrite" : "rwmixread");
    const bool is_one_way =
        (share == 0.0 || share == 100.0) && (value.ends_with("rw") || value == "readwrite");
    if (!value.empty() && !is_one_way) return value;
    return value == "randrw" ? "rand" + direction : direction;
  }

  Bytes mean_block() const {
    return Bytes(std::round(bytes().value() / std::max(1.0, totals_.number("total_ios").value_or(1))));
  }

  // The option may list the sizes of reads, writes and trims. An empty entry means the default of 4 KiB.
  std::optional<Bytes> block() const {
    auto value = options_.text("bs");
    if (const auto separator = value.find_first_of(",:"); separator != std::string::npos) {
      const auto second =
          value.substr(separator + 1, value.find_first_of(",:", separator + 1) - separator - 1);
      value = is_write_ ? second : value.substr(0, separator);
      if (value.empty()) value = "4096";
    }
    return parse_fio_option_size(value, options_);
  }

  // The report does not say how many job sections group_reporting has summed. Two totals show it: the bytes
  // of a run that ended at its size, and the sum of the jobs' run times, which fio 3.8 added.
  double jobs_by_totals() const {
    const auto size =
        parse_fio_option_size(options_.text(options_.has("io_size") ? "io_size" : "size"), options_);
    const bool ended_by_size =
        !options_.has("runtime") || runtime() < Seconds(options_.number("runtime").value_or(0)) * 0.9;
    if (size > Bytes() && ended_by_size) {
      const double jobs = bytes() / (*size * options_.count("loops").value_or(1));
      if (jobs >= 1 && std::abs(jobs - std::round(jobs)) < 0.01) return std::round(jobs);
    }
    constexpr Seconds min_runtime(0.1);
    if (runtime() < min_runtime || options_.has("verify")) return 1;
    return std::round(Seconds(job_.number("job_runtime").value_or(0) * 1e-3) / runtime());
  }

  std::string reason_to_omit() const {
    if (job_.is_on("error")) return std::string(failed_job);
    if (!options_.has("rw") && (is_write_ || !has_own_options_))
      return "the report lacks the job's options, and so its access pattern";
    if (bytes() <= Bytes()) return "the job moved no data";
    if (is_mixed_ && options_.has("verify"))
      return no_counterpart_reason("a write that is read back to verify it");
    if (is_mixed_) return no_counterpart_reason("a mix of reads and writes");
    if (rw().starts_with("rand") && options_.has("percentage_random") &&
        options_.number("percentage_random") != 100.0)
      return no_counterpart_reason("a mix of random and sequential calls");
    if (options_.has("bssplit") || options_.has("bsrange")) return std::string(mixed_sizes);
    for (const auto* name : {"rate", "rate_iops", "thinktime", "latency_target"}) {
      if (options_.is_on(name)) return std::string("the job was slowed by its option ") + name;
    }
    // The calls in flight at the end of a ramp count towards the bytes but not the calls.
    const double tolerance = 0.02 + options_.count("iodepth").value_or(1) *
                                        options_.count("numjobs").value_or(1) *
                                        (options_.has("ramp_time") ? mean_block() / bytes() : 0);
    const bool is_uniform = mean_block() * totals_.number("total_ios").value_or(0) == bytes();
    const Bytes expected = block().value_or(is_uniform ? mean_block() : kibibyte * 4);
    if (totals_.has("total_ios") && std::abs(mean_block() / expected - 1) > tolerance)
      return options_.has("kb_base") ? "kb_base makes the size of the calls ambiguous"
                                     : std::string(unlike_jobs);
    return {};
  }

  Fields job_;
  Fields options_;
  bool has_own_options_;
  Fields totals_;  // the totals of the direction that moved data
  bool is_write_ = false;
  bool is_mixed_ = false;
};

struct Report {
  std::vector<Entry> entries;
  Seconds timestamp;
  Location where;

  // With --status-interval, fio repeatedly prints the totals so far. A report continues an earlier report if
  // its run began before the earlier report was printed.
  bool continues(const Report& earlier) const {
    return !entries.empty() && timestamp > earlier.timestamp &&
           std::ranges::equal(entries, earlier.entries, {}, &Entry::process, &Entry::process) &&
           timestamp - entries.front().elapsed() < earlier.timestamp;
  }
};

// As in fio's own summary, the rate of a group is its bytes divided by the time of its slowest job.
void add_groups(Log& log, const Report& report) {
  struct Totals {
    FioGroup group;
    std::set<std::string> hosts;
    Bytes bytes;
    Seconds time;
  };
  std::map<std::string, int> entry_count;
  for (const auto& entry : report.entries) ++entry_count[entry.process()];
  std::map<double, Totals> groups;
  for (const auto& entry : report.entries) {
    auto& [group, hosts, bytes, time] = groups[parse_number(entry.group()).value_or(0)];
    entry.add_to(group, entry_count[entry.process()]);
    hosts.insert(entry.host());
    group.nodes = static_cast<int>(hosts.size());
    bytes += entry.bytes();
    if (entry.rate() > Bandwidth()) time = std::max(time, entry.bytes() / entry.rate());
  }
  for (const auto& [number, totals] : groups)
    add_fio_group(log, totals.group, totals.bytes / totals.time, report.where);
}

}  // namespace

std::vector<std::uint32_t> read_fio_json(Log& log) {
  std::vector<Report> reports;
  std::vector<std::uint32_t> lines;
  each_json_object(log, "fio version", [&](const JsonValue& json, const Location& where) {
    Report report{.timestamp = Seconds(json.fields().number("timestamp_ms").value_or(0) * 1e-3),
                  .where = where};
    for (const auto& job : json[json["jobs"] ? "jobs" : "client_stats"].items()) {
      if (job["jobname"].text() != "All clients") report.entries.emplace_back(job, json);
    }
    if (!reports.empty() && report.continues(reports.back())) {
      log.leave_out(reports.back().where, "a later report of the same run includes this interim report");
      reports.pop_back();
    }
    reports.push_back(std::move(report));
    lines.push_back(where.line);
  });
  for (const auto& report : reports) add_groups(log, report);
  return lines;
}

}  // namespace forerun::fit::logs
