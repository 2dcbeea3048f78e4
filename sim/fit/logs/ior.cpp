// Reads IOR's text output, and its JSON and CSV summaries.
#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "fit/logs/ior_settings.hpp"
#include "fit/logs/json.hpp"
#include "fit/logs/log_lines.hpp"
#include "fit/logs/readers.hpp"

namespace forerun::fit::logs {
namespace {

// Adds the results of one test, and remembers the rate of its last write.
class Results {
 public:
  // `row` has the operation under "access", and `rate_column` is in MiB/s.
  void add(Log& log, IorTest test, const Fields& row, const std::string& rate_column, const Location& where) {
    const auto mebibytes = row.number(rate_column);
    if (!mebibytes) return log.leave_out(where, non_number_reason(row.text(rate_column)));
    for (const auto& [size, column] : {std::pair(&test.transfer, "xfer"), {&test.block, "block"}}) {
      const auto in_text = row.number(column + std::string("(kib)"));
      const auto kibibytes = in_text ? in_text : row.number(column + std::string("kib"));
      if (!*size && kibibytes > 0.0) *size = Bytes(std::round((kibibyte * *kibibytes).value()));
    }
    const auto rate = mebibyte * *mebibytes / Seconds(1);
    const bool is_write = row.text("access") == "write";
    add_ior_result(log, test, is_write, rate, where, write_rate_);
    if (is_write) write_rate_ = rate;
  }

 private:
  std::optional<Bandwidth> write_rate_;
};

class IorTextReader {
 public:
  explicit IorTextReader(Log& log) : log_(log), lines_(log.source) {}

  void read() {
    while (lines_.next()) {
      if (lines_.contains("coordinated test of parallel i/o")) {
        log_.is_recognised = true;
        // Hints may be printed before the banner of the first run.
        if (has_results_) begin_test({});
        has_results_ = false;
      } else if (lines_.starts_with("command line(?: used)? ?: (.*)") && !lines_.contains("mdtest")) {
        from_command_ = IorTest::from_command_line(lines_.word_with_case(1));
        begin_test(from_command_);
      } else if (lines_.starts_with(R"((testid ?:|test \d+ started|summary:$|options:$))")) {
        if (has_rows_) begin_test(from_command_);
      } else if (lines_.line.starts_with("access bw(") || lines_.line.starts_with("operation max")) {
        read_header();
      } else if (lines_.line.starts_with("summary of all tests")) {
        is_summary_ = true;
      } else if (lines_.starts_with(R"((write|read) -?(\d|nan|inf))")) {
        read_row();
      } else {
        read_setting();
      }
    }
  }

 private:
  void begin_test(const IorTest& test) {
    test_ = test;
    results_ = {};
    columns_ = {"access", "bw(mib/s)"};
    has_rows_ = is_summary_ = false;
  }

  void read_setting() {
    if (lines_.starts_with(R"(clients ?= (\d+) \((\d+) per node)")) {
      test_.update(Fields({"tasks", "clients per node"}, {lines_.word(1), lines_.word(2)}));
    } else if (lines_.starts_with(R"(pattern ?= \w+ \((\d+) segment)")) {
      test_.update(Fields({"segments"}, {lines_.word(1)}));
    } else if (!is_summary_ && lines_.starts_with(R"(([a-z_ ]+?) ?[:=] ?(.+))")) {
      test_.update(Fields({lines_.word(1)}, {lines_.word(2)}));
    }
  }

  // IOR 2 has spaces within the names of its summary's columns, and a heading that has no column.
  void read_header() {
    static const std::regex gaps(R"( (?=\()| (?=dev)|op grep )");
    if (!lines_.contains("mib")) return;
    log_.is_recognised = true;
    columns_ = words_of(std::regex_replace(lines_.line, gaps, ""));
    is_summary_ = columns_.front() == "operation";
    columns_.front() = "access";
  }

  // The summary repeats the iterations, so its means are taken only from a run that printed no iteration.
  void read_row() {
    if (!log_.is_recognised || (is_summary_ && has_results_)) return;
    const auto cells = lines_.words();
    const Fields row(columns_, cells);
    auto test = test_;
    has_rows_ = true;
    has_results_ |= !is_summary_;
    if (is_summary_) test.update(row);
    if (!is_summary_ && cells.size() < columns_.size())
      return log_.leave_out(lines_.here(), non_number_reason(""));
    results_.add(log_, test, row, is_summary_ ? "mean(mib)" : "bw(mib/s)", lines_.here());
  }

  Log& log_;
  LogLines lines_;
  IorTest from_command_;
  IorTest test_;
  Results results_;
  std::vector<std::string> columns_{"access", "bw(mib/s)"};
  bool is_summary_ = false;
  bool has_rows_ = false;     // whether the current test has rows
  bool has_results_ = false;  // whether any iteration was printed since the program started
};

void read_json(Log& log, const JsonValue& report, const Location& where) {
  const auto command_line = report["Command line"].text();
  for (const auto& entry : report["tests"].items()) {
    auto test = IorTest::from_command_line(command_line);
    test.update(entry["Options"].fields());
    test.update(entry["Parameters"].fields());
    Results results;
    for (const auto& result : entry["Results"].items()) {
      if (const auto access = result["access"].text(); access == "write" || access == "read")
        results.add(log, test, result.fields(), "bwmib", where);
    }
  }
}

// The CSV has neither the access pattern nor the options, so they come from a command line above it.
void read_csv(Log& log) {
  std::map<std::uint32_t, IorTest, std::greater<>> commands{{0, {}}};  // keyed by line number
  for (LogLines lines(log.source); lines.next();) {
    if (lines.contains("ior") && lines.has(R"((?:^|[ /])ior( -.*))"))
      commands[lines.here().line] = IorTest::from_command_line(lines.word_with_case(1));
  }
  std::map<std::uint32_t, Results> results;
  log.is_recognised |= each_csv_row(log.source, "bw(mib/s)", [&](const Fields& row, const Location& where) {
    if (row.text("access") != "write" && row.text("access") != "read")
      return log.leave_out(where, "the column access says neither write nor read");
    auto [line, test] = *commands.lower_bound(where.line);
    test.update(row);
    results[line].add(log, test, row, "bw(mib/s)", where);
  });
}

}  // namespace

void read_ior(Log& log) {
  const bool has_text = log.mentions("coordinated test of parallel i/o") ||
                        log.mentions("access bw(mib/s) ") || log.mentions("operation max(mib)") ||
                        log.mentions("operation max (mib)");
  if (has_text && !log.mentions("total(s) numtasks")) IorTextReader(log).read();
  if (log.mentions("numtasks") && log.mentions("bw(mib/s)")) read_csv(log);
  if (log.mentions("\"began\"") || log.mentions("\"bwmib\""))
    each_json_object(log, "Command line",
                     [&](const JsonValue& report, const Location& where) { read_json(log, report, where); });
}

}  // namespace forerun::fit::logs
