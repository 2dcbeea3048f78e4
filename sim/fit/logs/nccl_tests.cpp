// Reads nccl-tests' text and JSON, and rccl-tests' text, CSV and JSON.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "fit/logs/job_size.hpp"
#include "fit/logs/json.hpp"
#include "fit/logs/log_lines.hpp"
#include "fit/logs/readers.hpp"

namespace forerun::fit::logs {
namespace {

// A program of nccl-tests, and the properties by which its rows can be recognised. Its bus bandwidth is the
// algorithm's bandwidth times `passes` * (n - 1) / n, or equal to it where `passes` is 0.
struct Test {
  std::string_view program;    // without underscores
  std::string_view benchmark;  // empty if forerun has no such benchmark
  std::optional<bool> reduces;
  bool has_root;
  int passes;
};

// A name comes before any name that is a substring of it.
constexpr std::array<Test, 12> tests{{{"allreducebias", "", true, false, 2},
                                      {"allreduce", "allreduce", true, false, 2},
                                      {"reducescatter", "reduce_scatter", true, false, 1},
                                      {"allgather", "allgather", false, false, 1},
                                      {"alltoallv", "", false, false, 1},
                                      {"alltoall", "alltoall", false, false, 1},
                                      {"sendrecv", "sendrecv", std::nullopt, false, 0},
                                      {"broadcast", "bcast", false, true, 0},
                                      {"reduce", "reduce", true, true, 0},
                                      {"gather", "", false, true, 1},
                                      {"scatter", "", false, true, 1},
                                      {"hypercube", "", false, false, 0}}};

const Test* test_named(std::string_view name) {
  auto text = lower_case(name);
  std::erase_if(text, [](char letter) { return letter == '_' || letter == '-'; });
  const auto* found = std::ranges::find_if(
      tests, [&](const Test& test) { return text.find(test.program) != std::string::npos; });
  return found != tests.end() ? found : nullptr;
}

// The result of one size, under the names of the text's columns.
struct Result {
  Fields cells;
  Location where;
};

// One run of one program.
struct Run {
  const Test* test = nullptr;
  std::map<int, std::string> hosts;  // keyed by rank
  JobSize job;                       // the job size, for a report that lists no devices
  std::string reason_to_omit;
  std::vector<Result> results;

  void add_device(int rank, const std::string& group, const std::string& host) {
    hosts[rank] = host;
    if (!group.empty() && group != "0")
      reason_to_omit = no_counterpart_reason("a run that is split into groups");
  }

  // Returns how far the printed bus bandwidth exceeds the expected value for `ranks` ranks, in units of its
  // rounding error. The last result is used because its rates are the largest, so their ratio is the most
  // precise.
  double excess_rate(const Test& candidate, int ranks) const {
    const auto& cells = results.back().cells;
    const double factor = candidate.passes == 0 ? 1 : candidate.passes * (ranks - 1.0) / ranks;
    const double bus_rate = cells.number("busbw").value_or(0);
    return (bus_rate - cells.number("algbw").value_or(0) * factor) / (0.02 + 3e-4 * bus_rate);
  }

  bool fits(const Test& candidate, int ranks) const {
    const auto& cells = results.back().cells;
    const bool reduces = cells.has("redop") && cells.text("redop") != "none";
    return candidate.reduces.value_or(reduces) == reduces &&
           candidate.has_root == (cells.number("root") >= 0.0) &&
           std::abs(excess_rate(candidate, ranks)) <= 1;
  }

  // Whoever saved the log may have shortened its list of devices. Then the list has gaps, or the rates are
  // those of more ranks.
  bool lists_all_devices() const {
    const auto device_count = static_cast<int>(hosts.size());
    if (device_count == 0 || hosts.rbegin()->first + 1 != device_count) return false;
    return test == nullptr || excess_rate(*test, device_count) <= 1 ||
           excess_rate(*test, std::numeric_limits<int>::max()) > 1;
  }
};

// Turns the runs of one log into rows.
class RunConverter {
 public:
  explicit RunConverter(Log& log) : log_(log), presumed_test_(test_named(log.lower_case_file_name())) {}

  void add(const Run& run) {
    if (run.results.empty()) return;
    const auto& first = run.results.front().where;
    if (!run.reason_to_omit.empty())
      return log_.leave_out(first, run.reason_to_omit, std::ssize(run.results));
    const auto [nodes, ranks] = nodes_and_ranks(run);
    if (ranks == 1 && run.test == nullptr)
      return log_.leave_out(first, "a collective on one GPU sends nothing", std::ssize(run.results));
    const auto& test = run.test != nullptr ? *run.test : infer_test(run, ranks);
    presumed_test_ = &test;
    has_earlier_run_ = true;
    for (const auto& [cells, where] : run.results) {
      if (const auto reason = reason_to_omit(test, cells); !reason.empty()) {
        log_.leave_out(where, reason);
        continue;
      }
      log_.rows.push_back({.benchmark = "nccl." + std::string(test.benchmark),
                           .nodes = nodes,
                           .ranks = ranks,
                           .bytes = Bytes(*cells.number("size")),
                           .time = microsecond * *cells.number("time"),
                           .where = where});
    }
  }

 private:
  static std::string reason_to_omit(const Test& test, const Fields& cells) {
    if (test.benchmark.empty()) return no_counterpart_reason(std::string(test.program) + "_perf");
    if (!cells.number("size") || !cells.number("time")) return non_number_reason(cells.text("time"));
    if (cells.number("size") <= 0.0) return "a collective of no data returns at once";
    if (cells.number("time") <= 0.0) return "the time is printed as 0";
    if (cells.number("#wrong") > 0.0) return "the validation of the data failed";
    return {};
  }

  std::pair<int, int> nodes_and_ranks(const Run& run) const {
    std::set<std::string> hosts;
    for (const auto& [rank, host] : run.hosts) hosts.insert(host);
    if (run.lists_all_devices()) return {static_cast<int>(hosts.size()), static_cast<int>(run.hosts.size())};
    const auto job = merge_job_sizes(run.job, log_.job);
    const auto& where = run.results.front().where;
    if (!job.ranks && !(job.nodes && job.ranks_per_node))
      throw InputError(where,
                       hosts.empty() ? "the log does not list the GPUs that this ran on"
                                     : "the log lists only some of the GPUs that this ran on",
                       "add --ranks N and --nodes N");
    const int ranks = require_ranks(job, where);
    return {require_nodes(job, ranks, where), ranks};
  }

  // An unnamed run is assumed to be the same test as the previous run, or the test in the file name, if its
  // rows fit that test.
  const Test& infer_test(const Run& run, int ranks) {
    std::vector<const Test*> matching_tests;
    std::vector<std::string> names;
    for (const auto& test : tests) {
      if (test.benchmark.empty() || !run.fits(test, ranks)) continue;
      matching_tests.push_back(&test);
      names.emplace_back(test.benchmark);
    }
    if (presumed_test_ != nullptr && run.fits(*presumed_test_, ranks)) {
      if (matching_tests.size() > 1 && has_earlier_run_)
        log_.warn("a later run does not name its collective, and is assumed to be " +
                  std::string(presumed_test_->program));
      return *presumed_test_;
    }
    if (matching_tests.size() == 1) return *matching_tests.front();
    throw InputError(
        run.results.front().where,
        "the log does not say which collective this is" +
            (names.empty() ? ", and its rates fit none on " + format_count(ranks, "GPU")
                           : ": it may be " + join_words(names, "or")),
        "put its program's name, such as all_gather_perf, on a line above it or in the file's name");
  }

  Log& log_;
  const Test* presumed_test_;
  bool has_earlier_run_ = false;
};

constexpr std::string_view cpu_times =
    "the times are CPU times and not the durations of the calls; run without -C 1";

class NcclTextReader {
 public:
  NcclTextReader(Log& log, RunConverter& converter) : log_(log), converter_(converter), lines_(log.source) {}

  void read() {
    while (lines_.next()) read_line();
    end_run();
  }

 private:
  void read_line() {
    if (lines_.contains("_perf") && !lines_.contains("test concluded") &&
        lines_.has(R"((\w+)_perf(_mpi)?\b)")) {
      if (const Test* test = test_named(lines_.word(1))) announced_test_ = test;
    }
    if (lines_.contains("# nthread ") || lines_.contains("# using devices")) {
      if (!timing_columns_.empty() || processes_.size() > 1 || lines_.contains("# nthread ")) end_run();
    } else if (lines_.contains(" pid ") &&
               lines_.has(R"(# ?rank (\d{1,7})(?: group (\d+))? pid (\d+) on (\S+) device)")) {
      read_device();
    } else if (lines_.contains("-place")) {
      is_in_place_ = !lines_.contains("out-of-place");
    } else if (lines_.contains(" algbw ") &&
               lines_.has(R"(\b(size count|bytes n) type ((?:\w+ )*?)((?:cpu)?time .*))")) {
      read_header();
    } else if (lines_.contains("out of bounds values") && lines_.contains("failed")) {
      log_.warn("nccl-tests found wrong results, so its times may mean nothing");
    } else if (lines_.contains("# avg bus bandwidth")) {
      end_run();
    } else if (!timing_columns_.empty()) {
      read_row();
    }
  }

  void read_device() {
    if (!timing_columns_.empty()) end_run();
    const int rank = std::stoi(lines_.word(1));
    const auto process = lines_.word(4) + " " + lines_.word(3);
    if (processes_.try_emplace(rank, process).first->second != process)
      run_.reason_to_omit =
          "several processes have the same rank, so the program was built without MPI or runs are mixed";
    run_.add_device(rank, lines_.word(2), lines_.word(4));
  }

  void read_header() {
    if (!timing_columns_.empty()) end_run();
    log_.is_recognised = true;
    optional_columns_ = words_of(lines_.word(2));
    timing_columns_ = words_of(lines_.word(3));
    run_.test = std::exchange(announced_test_, nullptr);
    if (timing_columns_.front() == "cputime") run_.reason_to_omit = cpu_times;
    if (lines_.word(1) == "bytes n")
      run_.reason_to_omit = "this early version of nccl-tests defines its sizes and times differently";
    if (is_in_place_) log_.warn("the log has no out-of-place times, so its in-place times are used");
    // The in-place columns repeat the names of the out-of-place columns.
    timing_columns_.front() = "time";
    timing_columns_.erase(std::find(timing_columns_.begin() + 1, timing_columns_.end(), "time"),
                          timing_columns_.end());
  }

  // The program prints a row's size before it runs the test, so NCCL's messages may split the row.
  // A label that only some lines of the log have may stand before the size.
  void read_row() {
    if (lines_.has(R"((?:^|[:\]] ?)(\d+) \d+ (?:u?int|b?float|half|double|char|fp?8|bf)\w*(.*))")) {
      auto& result = run_.results.emplace_back(Result{.where = lines_.here()});
      result.cells.set("size", lines_.word(1));
      auto rest = words_of(lines_.word(2));
      for (const auto& column : optional_columns_) take_optional_cell(column, rest, result.cells);
      is_awaiting_times_ = !has_times(rest);
      if (!is_awaiting_times_ || (!rest.empty() && rest.front().find(',') != std::string::npos))
        result.cells.inherit(Fields(timing_columns_, rest));
    } else if (is_awaiting_times_ && has_times(lines_.words())) {
      const Fields times(timing_columns_, lines_.words());
      auto& cells = run_.results.back().cells;
      if (!matches_printed_rate(cells.number("size").value_or(0), times)) return;
      cells.inherit(times);
      is_awaiting_times_ = false;
    }
  }

  // Old versions leave the operation blank, and a message may follow the last cell without a space.
  static void take_optional_cell(const std::string& column, std::vector<std::string>& rest, Fields& cells) {
    static const std::regex operation("sum|prod|max|min|avg|mulsum|none");
    static const std::regex whole_number(R"(-?\d+)");
    std::smatch found;
    if (rest.empty() || !std::regex_search(rest.front(), found, column == "redop" ? operation : whole_number,
                                           std::regex_constants::match_continuous))
      return;
    cells.set(column, found.str());
    rest.erase(rest.begin());
  }

  static bool has_times(const std::vector<std::string>& cells) {
    return cells.size() >= 3 && parse_number(cells[0]) && parse_number(cells[1]) && parse_number(cells[2]);
  }

  // Returns whether the size divided by the time equals the printed rate. This distinguishes the rest of a
  // row from other numbers.
  static bool matches_printed_rate(double size, const Fields& times) {
    const double rate = times.number("algbw").value_or(0);
    return std::abs(size / times.number("time").value_or(0) / 1e3 - rate) <= 0.01 + 0.06 * rate;
  }

  void end_run() {
    converter_.add(std::exchange(run_, {}));
    timing_columns_.clear();
    processes_.clear();
    is_awaiting_times_ = false;
  }

  Log& log_;
  RunConverter& converter_;
  LogLines lines_;
  const Test* announced_test_ = nullptr;
  Run run_;
  std::map<int, std::string> processes_;       // the host and the process id of each rank
  std::vector<std::string> optional_columns_;  // between the type and the time
  std::vector<std::string> timing_columns_;    // empty outside a table
  bool is_in_place_ = false;
  bool is_awaiting_times_ = false;
};

// Reads the file that nccl-tests writes for -J.
Run read_json_run(const JsonValue& report, const Location& where) {
  Run run;
  if (const auto arguments = report["args"].items(); !arguments.empty())
    run.test = test_named(std::filesystem::path(arguments.front().text()).filename().string());
  for (const auto& device : report["config"]["devices"].items())
    run.add_device(device.fields().count("rank").value_or(0), device["group"].text(),
                   device["hostname"].text());
  for (const auto& result : report["results"].items()) {
    auto times = result["out_of_place"].fields();
    if (times.empty()) times = result["in_place"].fields();
    if (times.has("cpu_time")) run.reason_to_omit = cpu_times;
    auto cells = result.fields();
    cells.set("root", std::string(trimmed(cells.text("root"))));
    cells.inherit(Fields({"time", "algbw", "busbw", "#wrong"}, {times.text("time"), times.text("alg_bw"),
                                                                times.text("bus_bw"), times.text("nwrong")}));
    run.results.push_back({cells, where});
  }
  return run;
}

// Adds a row of the CSV or an object of the JSON that rccl-tests writes for -Z. The ranks in these files are
// MPI processes.
void add_rccl_record(Log& log, RunConverter& converter, Fields cells, const Location& where) {
  if (cells.is_on("inplace")) return log.leave_out(where, "forerun takes the out-of-place time of each size");
  if (cells.has("wrong")) cells.set("#wrong", cells.text("wrong"));
  Run run{.test = test_named(cells.text("collective") + cells.text("name")),
          .job = {.nodes = cells.has("gpus") ? 1 : cells.count("nodes"), .ranks = cells.count("gpus")},
          .results = {{cells, where}}};
  if (const auto processes = cells.count("ranks")) {
    const double gpus_per_process = cells.count("gpusperrank").value_or(1);
    run.job.ranks = clamp_to_rank_count(*processes * gpus_per_process);
    if (const auto per_node = cells.count("rankspernode"))
      run.job.ranks_per_node = clamp_to_rank_count(*per_node * gpus_per_process);
  }
  converter.add(run);
}

}  // namespace

void read_nccl_tests(Log& log) {
  RunConverter converter(log);
  if (log.mentions(" algbw ")) NcclTextReader(log, converter).read();
  each_json_object(log, "nccl_version", [&](const JsonValue& report, const Location& where) {
    converter.add(read_json_run(report, where));
  });
  each_json_object(log, "busBw", [&](const JsonValue& record, const Location& where) {
    add_rccl_record(log, converter, record.fields(), where);
  });
  if (!log.mentions("numcycle")) return;
  log.is_recognised |= each_csv_row(log.source, "numcycle", [&](const Fields& cells, const Location& where) {
    add_rccl_record(log, converter, cells, where);
  });
}

}  // namespace forerun::fit::logs
