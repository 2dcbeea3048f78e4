// Reads the output of the OSU micro-benchmarks.
#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "fit/benchmarks/predictor.hpp"
#include "fit/logs/fields.hpp"
#include "fit/logs/job_size.hpp"
#include "fit/logs/log_lines.hpp"
#include "fit/logs/mpi_rows.hpp"
#include "fit/logs/readers.hpp"

namespace forerun::fit::logs {
namespace {

// `test` is the part of a title between "MPI" and "Test". For a test without a model, the result is not a
// valid benchmark name.
std::string osu_benchmark_name(std::string test) {
  static const std::map<std::string, std::string> renamed{{"latency", "pingpong"},
                                                          {"multiple bandwidth / message rate", "bandwidth"},
                                                          {"bi-directional bandwidth", "bibandwidth"},
                                                          {"bidirectional bandwidth", "bibandwidth"},
                                                          {"broadcast", "bcast"},
                                                          {"all-to-all", "alltoall"},
                                                          {"all-to-allv", "alltoallv"}};
  for (const std::string_view ending : {" latency", " personalized exchange"}) {
    if (test.ends_with(ending)) test.erase(test.size() - ending.size());
  }
  return "mpi." + (renamed.contains(test) ? renamed.at(test) : test);
}

// A column's name may have several words. The average latency or the bandwidth is named "value".
std::vector<std::string> parse_osu_columns(const std::string& header) {
  static const std::regex name(
      R"(p\d+ tail \S+|(?:min|max) latency ?\(us\)|transmit size|)"
      R"(((?:avg )?latency ?\(us\)|(?:bi-)?bandwidth ?\(mb/s\)|mb/s(?:ec)?)|[^ #]+)");
  std::vector<std::string> columns;
  for (std::sregex_iterator found(header.begin(), header.end(), name), end; found != end; ++found)
    columns.push_back((*found)[1].matched ? "value" : found->str());
  return columns;
}

class OsuReader {
 public:
  explicit OsuReader(Log& log) : log_(log), lines_(log.source), job_(log.job) {}

  void read() {
    while (lines_.next()) {
      if (lines_.line.starts_with("# osu ") || lines_.line.starts_with("# omb ")) {
        begin_test();
      } else if (lines_.line.starts_with('#')) {
        read_comment();
      } else if (!read_row()) {
        read_other_output();
      }
    }
  }

 private:
  // The state of the table that is being read.
  struct Table {
    MpiTest test;
    std::string reason_to_omit;
    std::vector<std::string> columns{"size", "value"};
    std::string buffers = "hh";  // for the first and the last rank: h is host, d device, m managed
    bool are_buffers_assumed = false;
    std::optional<double> last_size;
    bool is_interrupted = false;  // Other output has followed, which may contain numbers too.
  };

  void begin_test() {
    log_.is_recognised = true;
    auto& table = table_.emplace();
    const auto buffers = std::exchange(buffers_in_command_, {});
    const bool is_mpi_test = lines_.starts_with(R"(# osu mpi(-[a-z]+)? (.+?) test\b)");
    const auto name = is_mpi_test ? osu_benchmark_name(lines_.word(2)) : "";
    if (!is_benchmark(name)) {
      table.reason_to_omit = no_counterpart_reason(lines_.line.substr(2));
      return;
    }
    table.test = {.benchmark = name,
                  .is_point_to_point = name.ends_with("bandwidth") || name == "mpi.pingpong"};
    if (table.test.is_point_to_point) table.test.ranks = 2;
    if (name == "mpi.barrier") table.columns = {"value"};
    if (lines_.word(1).empty() || name == "mpi.barrier") return;
    table.buffers = lines_.word(1) == "-managed" ? "mm" : buffers.empty() ? "dd" : buffers;
    table.are_buffers_assumed = table.test.is_point_to_point && buffers.empty();
  }

  void read_comment() {
    read_stated_size(lines_, job_);
    if (!table_) return;
    auto& table = *table_;
    if (lines_.starts_with(R"(# send buffer on ([hdm]).* receive buffer on ([hdm]))")) {
      table.buffers = lines_.word(1) + lines_.word(2);
      table.are_buffers_assumed = false;
    } else if (lines_.has(R"(pairs: (\d+) \] \[ window size: (\w+))")) {
      table.test.ranks = clamp_to_rank_count(2 * lines_.number(1));
      if (lines_.word(2) != "64") table.reason_to_omit = no_counterpart_reason("a window other than 64");
    } else if (lines_.starts_with(R"(# ?(size |(avg )?latency ?\(us\)))") &&
               !lines_.contains(" count type")) {
      table.columns = parse_osu_columns(lines_.line);
      table.last_size.reset();
      table.is_interrupted = false;
      if (!table.reason_to_omit.empty()) return;
      if (std::ranges::count(table.columns, "value") == 0)
        table.reason_to_omit = "the header names no latency in us and no bandwidth in MB/s";
      if (lines_.contains("transmit size"))
        table.reason_to_omit = no_counterpart_reason("a derived datatype");
    } else if (lines_.contains("# datatype") || lines_.contains("# message rate profile")) {
      table.last_size.reset();
    } else if (lines_.contains("# benchmarking ") || lines_.contains("# nthread ") ||
               lines_.contains(" count type")) {
      table_.reset();
    } else if (table.last_size) {
      table.is_interrupted = true;
    }
  }

  void read_other_output() {
    read_stated_size(lines_, job_);
    if (lines_.contains("osu_") && lines_.has(R"(osu_\w+ (?:.* )?([hd]|m[hd]?) ([hd]|m[hd]?)(?: |$))"))
      buffers_in_command_ = {lines_.word(1).front(), lines_.word(2).front()};
    if (lines_.contains("[cuda bandwidth test]") || lines_.contains("nvbandwidth version")) table_.reset();
    if (table_ && table_->last_size) table_->is_interrupted = true;
  }

  // Other output may have numbers of its own. After it, a line counts as a row only if its size is larger
  // than the last row's. A line with a size and then text is a row only if its size is twice the last row's.
  static bool is_row(const Table& table, const std::vector<std::string>& cells) {
    const auto first = parse_number(cells.front());
    if (!first) return false;
    if (table.columns.front() != "size") return !table.is_interrupted;
    if (cells.size() == 1 || cells[1].find_first_of("-0123456789") != 0) return table.last_size == *first / 2;
    return !table.is_interrupted || first > table.last_size;
  }

  // Returns whether the line is a row of the table.
  bool read_row() {
    auto cells = lines_.words();
    if (!table_ || !is_row(*table_, cells)) return false;
    auto& table = *table_;
    table.last_size = parse_number(cells.front());
    const Fields row(table.columns, cells);
    const bool has_failed = std::erase(cells, "fail") > 0;
    std::erase(cells, "pass");
    const auto numbers = table.columns.size() - std::ranges::count(table.columns, "validation");
    if (!table.reason_to_omit.empty()) {
      log_.leave_out(lines_.here(), table.reason_to_omit);
    } else if (has_failed) {
      log_.leave_out(lines_.here(), "the validation of the data failed");
    } else if (const auto cell = first_non_number(cells, numbers); cell || !row.number("value")) {
      log_.leave_out(lines_.here(), non_number_reason(cell.value_or("")));
    } else {
      add(table, row.has("size") ? std::optional(Bytes(*table.last_size)) : std::nullopt,
          *row.number("value"));
    }
    return true;
  }

  void add(const Table& table, std::optional<Bytes> bytes, double value) {
    if (value < 0) throw InputError(lines_.here(), "a time or a rate cannot be negative");
    if (table.buffers.find('m') != std::string::npos)
      return log_.leave_out(lines_.here(), no_counterpart_reason("managed memory"));
    if (table.are_buffers_assumed)
      log_.warn(
          "the log does not say where the buffers are, so both are assumed to be on the GPU; to override "
          "this, put a line such as `osu_latency H H` above the output");
    auto test = table.test;
    auto time = microsecond * value;
    if (test.benchmark.ends_with("bandwidth")) {
      if (value == 0) return log_.leave_out(lines_.here(), "the rate is printed as 0");
      // The rate is the sum over all pairs, or over both directions.
      const int streams = test.benchmark == "mpi.bibandwidth" ? 2 : test.ranks.value_or(2) / 2;
      time = bytes.value_or(Bytes()) * streams / Bandwidth(value * 1e6);
    }
    test.benchmark += buffer_suffix(table.buffers.front() == 'd', table.buffers.back() == 'd');
    if (!is_benchmark(test.benchmark))
      return log_.leave_out(lines_.here(), no_counterpart_reason(test.benchmark));
    add_mpi_row(log_, job_, test, bytes, time, lines_.here());
  }

  Log& log_;
  LogLines lines_;
  JobSize job_;
  std::optional<Table> table_;
  std::string buffers_in_command_;
};

}  // namespace

void read_osu(Log& log) {
  if (log.mentions("# osu ") || log.mentions("# omb ")) OsuReader(log).read();
}

}  // namespace forerun::fit::logs
