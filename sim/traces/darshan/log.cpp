#include "traces/darshan/log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "core/error.hpp"
#include "core/io/lines.hpp"
#include "core/text.hpp"
#include "platform/placement.hpp"

namespace forerun::traces::darshan {
namespace {

std::string upper_case(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(), [](unsigned char c) { return std::toupper(c); });
  return upper;
}

constexpr std::array modules_with_counters{"POSIX",  "STDIO", "MPI-IO", "DFS",          "DAOS",
                                           "LUSTRE", "H5F",   "H5D",    "PNETCDF_FILE", "PNETCDF_VAR"};

// Returns the name of the POSIX counter that means the same. Several kinds of calls add up under one name.
std::string posix_counter_name(std::string name) {
  for (const std::string_view kind : {"INDEP_", "COLL_", "SPLIT_"}) {
    if (name.starts_with(kind)) name.erase(0, kind.size());
  }
  if (const auto pos = name.find("_AGG_"); pos != std::string::npos) name.erase(pos, 4);
  if (name == "READXS") return "READS";
  if (name == "WRITEXS") return "WRITES";
  return name == "F_OPEN_TIMESTAMP" ? "F_OPEN_START_TIMESTAMP" : name;
}

class LineReader {
 public:
  LineReader(Log& log, const Source* source) : log_(log), source_(source) {}

  void read(std::istream& text) {
    for (std::string line; read_line(text, line, source_, ++line_number_);) read(line);
  }

 private:
  void read(std::string& line) {
    strip_formatting(line);
    text_ = single_spaced(line);
    line_ = text_;
    split_words(line_, words_);
    if (words_.empty()) return;
    if (line_.starts_with('#')) return read_comment();
    if (line_.starts_with("Error: "))
      fail("Darshan's parser reported an error here, so the log is damaged and its text is incomplete");
    if (line_.starts_with("total_")) return;  // --total prints sums of the records
    const auto module = upper_case(words_[0]);
    if (module == "X_POSIX" || module == "X_MPIIO") {
      read_segment(module);
    } else if (std::ranges::count(modules_with_counters, module) > 0) {
      read_counter(module);
    } else if (words_.size() < 5 || !parse_number(words_[1])) {
      return log_.trace_warnings.add("a line", "is neither a comment nor a record of Darshan, and is skipped",
                                     current_location());
    }
    ++log_.lines_of_modules[module];
  }

  Location current_location() const { return Location::at(source_, line_number_, 0); }
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(current_location(), cause, {}, line_);
  }

  double number(std::string_view word, std::string_view what, double minimum, double maximum = 1e18) const {
    const auto value = parse_number(word);
    if (!value || *value < minimum || *value > maximum) fail(fmt::format("{} cannot be {}", what, word));
    return *value;
  }

  int parse_rank(std::string_view word, int minimum) const {
    if (log_.ranks == 0) fail("the log has no nprocs line before this record");
    return static_cast<int>(number(word,
                                   fmt::format("in a log of {}, a rank", format_count(log_.ranks, "rank")),
                                   minimum, log_.ranks - 1));
  }

  // Returns the text after the label, or an empty string if the line lacks the label.
  std::string_view text_after(std::string_view label) const {
    const auto pos = lower_case(line_).find(label);
    return pos == std::string_view::npos ? std::string_view() : trimmed(line_.substr(pos + label.size()));
  }

  void read_comment() {
    const auto lower = lower_case(line_);
    if (lower.starts_with("# darshan log version: 2."))
      fail("this log was written by Darshan 2, and forerun reads the logs of Darshan 3");
    if (lower.starts_with("# nprocs:"))
      log_.ranks = static_cast<int>(number(text_after(":"), "nprocs", std::max(log_.ranks, 1), max_ranks));
    if (lower.starts_with("# run time:")) log_.run_time = Seconds(number(text_after(":"), "the run time", 0));
    if (lower.starts_with("# start_time:")) {
      if (!log_.job.empty() && log_.job != text_after(":"))
        fail("this log belongs to a different job than the previous log");
      log_.job = text_after(":");
    }
    if (words_.size() > 3 && words_[2] == "module:" && parse_number(words_[3]) > 0.0)
      log_.listed_modules.insert(upper_case(words_[1]));
    if (lower.find("module contains incomplete data") != std::string_view::npos) read_incomplete_module();
    if (lower.starts_with("# dxt, file_id:")) path_ = text_after("file_name:");
    if (lower.starts_with("# dxt, rank:"))
      log_.hosts[parse_rank(text_after("rank:").substr(0, text_after("rank:").find(',')), 0)] =
          text_after("hostname:");
  }

  // Reads a line such as "# *WARNING*: The POSIX module contains incomplete data!". After *ERROR*, Darshan's
  // parser has stopped.
  void read_incomplete_module() {
    const auto module = upper_case(text_after("the ").substr(0, text_after("the ").find(' ')));
    if (!text_after("*error*").empty())
      throw InputError(current_location(),
                       fmt::format("Darshan's parser stopped here, as the {} module is incomplete", module),
                       "run the parser again with --show-incomplete", line_);
    log_.incomplete_modules.emplace(module, current_location());
  }

  void read_segment(std::string_view module) {
    if (words_.size() < 8)
      fail(
          "a DXT line must have a module, a rank, read or write, a segment, an offset, a length, a start and "
          "an end");
    std::ranges::copy(lower_case(words_[2]), text_.begin() + (words_[2].data() - text_.data()));
    if (path_.empty()) fail("no earlier line gives the file name for this DXT record");
    if (words_[2] != "write" && words_[2] != "read") fail("expected read or write");
    if (module == "X_MPIIO") {
      const Seconds length(number(words_[7], "a time", 0) - number(words_[6], "a time", 0));
      log_.traced_mpi_io[parse_rank(words_[1], 0)] += std::max(length, Seconds());
      return;
    }
    log_.segments.add({&*log_.traced_paths.insert(path_).first, parse_rank(words_[1], 0),
                       words_[2] == "write", Bytes(std::max(0.0, number(words_[4], "an offset", -1))),
                       Bytes(number(words_[5], "a length", 0)), Seconds(number(words_[6], "a time", 0)),
                       Seconds(number(words_[7], "a time", 0)), current_location()});
  }

  // The mount point and its type follow the file name, which may contain spaces.
  void read_counter(const std::string& module) {
    if (words_.size() < 6)
      fail("a counter line must have a module, a rank, a record, a counter, a value and a file");
    if (words_.size() > 8 && words_[5].size() == 3 && parse_number(words_[5]))
      fail("the value has spaces between its digits, which Darshan does not write");
    const auto last = words_[words_.size() < 8 ? 5 : words_.size() - 3];
    const int rank = parse_rank(words_[1], all_ranks);
    auto& counters =
        log_.counters
            .try_emplace({module, rank, std::string(words_[2])},
                         Counters{module, {words_[5].begin(), last.end()}, rank, current_location()})
            .first->second;
    const auto name =
        upper_case(words_[3].substr(words_[3].find('_', module.starts_with("PNETCDF") ? 8 : 0) + 1));
    if (module == "LUSTRE") return read_stripe_counter(name, counters);
    if (name.starts_with("F_VARIANCE") || name == "RENAMED_FROM" || name == "FILE_REC_ID") return;
    // Darshan 3.2.0 leaves the sizes and strides that it does not use uninitialised.
    const bool may_be_unused = name.ends_with("_ACCESS") || name.ends_with("_STRIDE");
    const double value = number(words_[4], words_[3], -1e19, may_be_unused ? 1e19 : 1e18);
    if (value <= 0) return;
    const auto common =
        module == "MPI-IO" && name.starts_with("NB_") ? name.substr(3) : posix_counter_name(name);
    if (common != name && counters.values.emplace(name, value).second) counters.values[common] += value;
    if (common == name) counters.values[name] = value;
  }

  // Some of these counters are words. Of the numbers of a file's targets, only the first is kept.
  void read_stripe_counter(const std::string& name, Counters& counters) {
    const auto value = parse_number(words_[4]);
    if (!value || *value < 0 || *value > 1e18) return;
    if (name.find("OST_ID_") != std::string::npos)
      log_.highest_target = std::max(log_.highest_target, *value);
    if (name.find("OST_ID_") == std::string::npos || name.ends_with("OST_ID_0"))
      counters.values[name] = *value;
  }

  Log& log_;
  const Source* source_;
  std::size_t line_number_ = 0;
  std::string text_;
  std::string_view line_;
  std::vector<std::string_view> words_;
  std::string path_;
};

}  // namespace

Seconds Counters::time_in_calls() const {
  return Seconds((*this)["F_READ_TIME"] + (*this)["F_WRITE_TIME"] + (*this)["F_META_TIME"]);
}

double Counters::operator[](std::string_view name) const {
  const auto found = values.find(name);
  return found == values.end() ? 0 : found->second;
}

// A shared record gives the bytes of only its slowest and its fastest rank. If the fastest rank transferred
// nothing, evenly spaced ranks are assumed to have transferred as much as the slowest, as aggregators do.
// Otherwise the other ranks share the remaining bytes evenly.
std::vector<double> weights_of_ranks(const Counters& counters, int ranks) {
  if (counters.rank != all_ranks) return {1};
  std::vector<double> weights(ranks, 1);
  const double total_bytes = counters["BYTES_READ"] + counters["BYTES_WRITTEN"];
  const double maximum = std::min(counters["SLOWEST_RANK_BYTES"], total_bytes);
  if (maximum * ranks <= total_bytes) return weights;
  const auto slowest = static_cast<std::int64_t>(std::clamp(counters["SLOWEST_RANK"], 0.0, ranks - 1.0));
  if (counters["FASTEST_RANK_BYTES"] > 0) {
    std::ranges::fill(weights, (total_bytes - maximum) / (ranks - 1));
    weights[slowest] = maximum;
    return weights;
  }
  std::ranges::fill(weights, 0);
  const auto active_ranks = std::llround(total_bytes / maximum);
  for (std::int64_t active_rank = 0; active_rank < active_ranks; ++active_rank)
    weights[(slowest + active_rank * ranks / active_ranks) % ranks] = 1;
  return weights;
}

void Log::read(std::istream& text, const Source* source) {
  LineReader(*this, source).read(text);
}

}  // namespace forerun::traces::darshan
