// Reads the output of the Intel MPI Benchmarks.
#include <algorithm>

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

class ImbReader {
 public:
  explicit ImbReader(Log& log) : log_(log), lines_(log.source), job_(log.job) {}

  void read() {
    while (lines_.next()) {
      if (lines_.starts_with(R"(\d+(\.\d+)?( |$))")) {
        if (!table_.columns.empty()) read_row();
        continue;
      }
      read_stated_size(lines_, job_);
      if (lines_.line.starts_with('#')) {
        read_comment();
      } else if (table_.last_size) {
        table_.is_interrupted = true;
      }
    }
  }

 private:
  // The facts that the banner gives about one run of the program.
  struct Program {
    std::string part;  // empty for MPI-1
    bool is_before_2019 = false;
    std::string memory = "host";
  };

  struct Table {
    std::string name;
    MpiTest test;
    int idle_ranks = 0;
    std::vector<std::string> columns;
    std::optional<double> last_size;
    bool is_interrupted = false;  // Other output has followed, which may contain numbers too.
  };

  void read_comment() {
    if (lines_.contains("mpi benchmark") &&
        lines_.has(R"(mpi benchmarks? \D*(\d+).*, (?:imb-)?(\S+) part)")) {
      program_ = {.part = lines_.word(2) == "mpi-1" ? "" : lines_.word(2),
                  .is_before_2019 = lines_.number(1) < 2019,
                  .memory = lines_.contains("gpu") ? "device" : "host"};
    } else if (lines_.starts_with(R"(# benchmarking (\S+)( \(\d.*\))?$)")) {
      log_.is_recognised = true;
      const auto name = lines_.word(1);
      table_ = {.name = name, .test = {.benchmark = "mpi." + name, .is_point_to_point = name == "pingpong"}};
    } else if (lines_.starts_with(R"(# #processes = (\d+))")) {
      table_.test.ranks = lines_.count(1);
    } else if (lines_.starts_with(R"(# \( ?(\d+) additional process)")) {
      table_.idle_ranks = lines_.count(1);
      table_.test.has_idle_ranks = true;
    } else if (lines_.starts_with("#(bytes|repetitions) ")) {
      if (!table_.name.empty()) table_.columns = lines_.words();
      table_.last_size.reset();
      table_.is_interrupted = false;
    } else if (table_.last_size) {
      table_ = {};
    }
    if (lines_.contains("imb-mpi1-gpu")) program_.memory = "device";
    if (lines_.contains("-mem_alloc_type") && lines_.has(R"(-mem_alloc_type (\w+))"))
      program_.memory = lines_.word(1) == "cpu" ? "host" : lines_.word(1);
  }

  // IMB computes the rate of Sendrecv from its slowest rank. A collective is timed by the mean of its ranks.
  std::string time_column(const Fields& row) const {
    return row.has("t[usec]") ? "t[usec]" : table_.name == "sendrecv" ? "t_max[usec]" : "t_avg[usec]";
  }

  std::string reason_to_omit(const Fields& row) const {
    if (!program_.part.empty()) return no_counterpart_reason("IMB's " + program_.part + " part");
    if (!is_benchmark(table_.test.benchmark)) return no_counterpart_reason("IMB's " + table_.name);
    if (row.has("msg/sec")) return no_counterpart_reason("IMB's p2p part");  // The banner may be cut off.
    if (program_.memory == "shared") return no_counterpart_reason("managed memory");
    if (const auto cell = first_non_number(lines_.words(), table_.columns.size())) {
      const bool was_skipped =
          lines_.contains("out-of-mem") || lines_.contains("time-out") || lines_.contains("int-overflow");
      return was_skipped ? "the benchmark could not run this size" : non_number_reason(*cell);
    }
    if (!row.has(time_column(row))) return "the table has no column " + time_column(row);
    if (row.number("defects") > 0.0) return "the validation of the data failed";
    if (row.number("#bytes") == 0.0 && !table_.test.is_point_to_point && table_.name != "sendrecv")
      return "a collective of no data returns at once";
    return {};
  }

  // After other output, a line is a row only if its size is larger than the last row's, and if it has no more
  // numbers than the table has columns.
  bool continues_table(const std::vector<std::string>& cells) {
    const auto columns = table_.columns.size();
    return parse_number(cells.front()) > table_.last_size &&
           lines_.starts_with(R"(\d+ (\d|out-of-mem|time-out|int-overflow))") &&
           (cells.size() <= columns || first_non_number(cells, columns + 1));
  }

  void read_row() {
    const auto cells = lines_.words();
    const Fields row(table_.columns, cells);
    const auto size = parse_number(cells.front());
    if (table_.is_interrupted && !continues_table(cells)) return;
    table_.last_size = size;
    if (const auto reason = reason_to_omit(row); !reason.empty())
      return log_.leave_out(lines_.here(), reason);
    const auto time = microsecond * row.number(time_column(row)).value_or(0);
    if (time < Seconds()) throw InputError(lines_.here(), "a time or a rate cannot be negative");

    auto test = table_.test;
    auto job = job_;
    if (test.ranks) job.ranks = clamp_to_rank_count(*test.ranks + table_.idle_ranks);
    auto bytes = row.has("#bytes") ? std::optional(Bytes(size.value_or(0))) : std::nullopt;
    // From IMB 2019 on, the size of a reduce-scatter is one rank's block. A table has the whole vector.
    if (bytes && table_.name.starts_with("reduce_scatter") && !program_.is_before_2019)
      bytes = *bytes * require_ranks(job, lines_.here());
    const bool is_on_gpu = bytes && program_.memory == "device";
    test.benchmark += buffer_suffix(is_on_gpu, is_on_gpu);
    add_mpi_row(log_, job, test, bytes, time, lines_.here());
  }

  Log& log_;
  LogLines lines_;
  JobSize job_;
  Program program_;
  Table table_;
};

}  // namespace

void read_imb(Log& log) {
  if (log.mentions("# benchmarking ")) ImbReader(log).read();
}

}  // namespace forerun::fit::logs
