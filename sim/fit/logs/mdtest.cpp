// Reads the output of mdtest.
#include <fmt/core.h>

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/text.hpp"
#include "fit/logs/job_size.hpp"
#include "fit/logs/log_lines.hpp"
#include "fit/logs/readers.hpp"
#include "fit/logs/short_options.hpp"
#include "fit/logs/storage_rows.hpp"

namespace forerun::fit::logs {
namespace {

class MdtestReader {
 public:
  explicit MdtestReader(Log& log) : log_(log), lines_(log.source) {}

  void read() {
    while (lines_.next()) {
      if (lines_.contains("was launched") && lines_.has(R"(with (\d+) total task\(s\) on (\d+) node)")) {
        log_.is_recognised = true;
        run_ = {.job = {lines_.count(2), lines_.count(1)}};
        table_.reset();
      } else if (lines_.line.starts_with("command line used:")) {
        run_.options = read_options(lines_.with_case, "abdefGiIlnNpsVwWxz");
      } else if (lines_.starts_with(R"((?:v-\d.* )?nodemap: ([01]+))")) {
        run_.is_cyclic = lines_.word(1).starts_with("10");
      } else if (lines_.starts_with(R"((\d+) tasks, \d+ (file|director))")) {
        run_.tasks = lines_.count(1);
        run_.has_rates = false;
        table_.reset();
      } else if (lines_.starts_with(R"(summary( rate| time)?.*\(of \d+ iteration)")) {
        log_.is_recognised = true;
        const bool holds_times = lines_.word(1) == " time" || (lines_.word(1).empty() && has_option("-Z"));
        table_ = Table{.holds_times = holds_times};
        run_.has_rates |= !holds_times;
      } else if (table_ && lines_.line.starts_with("operation ")) {
        read_header();
      } else if (table_ && lines_.starts_with(R"(((?:file|directory|tree) [a-z]+) ?:? (.*))")) {
        read_row(lines_.word(1), words_of(lines_.word(2)));
      }
    }
  }

 private:
  // One run of the program.
  struct Run {
    JobSize job;
    std::optional<Fields> options;
    std::optional<int> tasks;  // the tasks that take part, if -f, -l and -s ask for a range
    bool is_cyclic = false;    // whether consecutive ranks are on different nodes
    bool has_rates = false;
  };

  struct Table {
    bool holds_times = false;
    std::size_t mean_column = 2;  // counted after the operation's name
  };

  bool has_option(const std::string& name) const { return run_.options && run_.options->is_on(name); }

  // With --showRankStatistics, the columns of single ranks come before those of the whole job.
  void read_header() {
    auto columns = lines_.words();
    std::erase_if(columns,
                  [](const std::string& word) { return word != "max" && word != "min" && word != "mean"; });
    const auto last_mean = std::find(columns.rbegin(), columns.rend(), "mean");
    if (last_mean != columns.rend()) table_->mean_column = columns.rend() - last_mean - 1;
  }

  // A test on fewer tasks than were launched runs on the first ranks.
  JobSize job_of_test() const {
    auto job = merge_job_sizes(run_.job, log_.job);
    if (!run_.tasks) return job;
    if (job.nodes && job.ranks > run_.tasks && !run_.is_cyclic)
      job.nodes = divide_up(*run_.tasks, divide_up(*job.ranks, *job.nodes));
    job.ranks = run_.tasks;
    return job;
  }

  std::string reason_to_omit(const std::string& operation) const {
    if (operation != "file creation" && operation != "file stat" && operation != "file removal")
      return no_counterpart_reason("mdtest's " + operation);
    if (table_->holds_times) return "mdtest printed times and no rates; run it without -Z";
    if (run_.options && lower_case(run_.options->text("-a")) == "dummy") return "the DUMMY API does no I/O";
    if (has_option("-c") && operation != "file stat")
      return no_counterpart_reason("one rank's work for all (-c)");
    return {};
  }

  void read_row(const std::string& operation, const std::vector<std::string>& cells) {
    const auto mean = table_->mean_column < cells.size() ? cells[table_->mean_column] : "";
    const auto rate = parse_number(mean);
    // mdtest prints zeros for the phases that it did not run, and -P repeats the rates as times.
    if (rate == 0.0 || (table_->holds_times && run_.has_rates)) return;
    if (const auto reason = reason_to_omit(operation); !reason.empty())
      return log_.leave_out(lines_.here(), reason);
    if (!rate) return log_.leave_out(lines_.here(), non_number_reason(mean));
    const auto* verb = operation == "file creation" ? "create" : operation == "file stat" ? "stat" : "remove";
    const auto* place = has_option("-S") ? "_same" : has_option("-u") ? "" : "_shared";
    warn_of_assumptions(operation);
    add_metadata_row(log_, make_job_row(fmt::format("posix.{}{}", verb, place), job_of_test(), lines_.here()),
                     Frequency(*rate));
  }

  void warn_of_assumptions(const std::string& operation) {
    if (!run_.options)
      log_.warn(
          "the log lacks mdtest's line `Command line used`, so all ranks are assumed to share a directory");
    if (operation == "file creation" && has_option("-w"))
      log_.warn(
          "the time of a creation includes mdtest's write to the file (-w), and forerun creates empty files");
    const bool creates_too = has_option("-C") || !has_option("-T");
    if (operation == "file stat" && run_.options && creates_too && !has_option("-N") && !has_option("-S"))
      log_.warn(
          "each rank's stat of its own files may have come from the client's cache; mdtest's -N avoids that");
  }

  Log& log_;
  LogLines lines_;
  Run run_;
  std::optional<Table> table_;
};

}  // namespace

void read_mdtest(Log& log) {
  if (log.mentions("total task(s) on") || (log.mentions("file creation") && log.mentions(" iterations)")))
    MdtestReader(log).read();
}

}  // namespace forerun::fit::logs
