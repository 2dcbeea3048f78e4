// Reads IO500's result.txt and result_summary.txt, and the summary of the shell script that preceded the
// application.
#include <fmt/core.h>

#include <algorithm>

#include "core/io/files.hpp"
#include "core/text.hpp"
#include "fit/logs/ior_settings.hpp"
#include "fit/logs/job_size.hpp"
#include "fit/logs/log_lines.hpp"
#include "fit/logs/prefixes.hpp"
#include "fit/logs/readers.hpp"

namespace forerun::fit::logs {
namespace {

// The shell script writes the names of phases with underscores.
std::string with_dashes(std::string phase) {
  std::ranges::replace(phase, '_', '-');
  return phase;
}

// The facts that the files of one run give about its phases.
struct Setup {
  JobSize job;
  std::map<std::string, std::string> ior_options;  // keyed by phase
  std::string easy_transfer;                       // from config.ini

  // Reads a line of result.txt, of a phase's own log, of config.ini, or of the shell script's output.
  // `phase` is the phase that the line belongs to, and a heading changes it.
  void read(LogLines& lines, std::string& phase) {
    if (lines.starts_with(R"(\[([\w-]+)\]$|\[starting\] (\w+))")) {
      phase = with_dashes(lines.word(1) + lines.word(2));
    } else if (phase.starts_with("ior") &&
               lines.starts_with(R"((?:exe =|command line|\[exec\]).*?ior\S*( -.*))")) {
      ior_options[phase] = lines.word_with_case(1);
    } else if (phase == "ior-easy" && lines.starts_with(R"(transfersize ?= ?(\w+))")) {
      easy_transfer = lines.word(1);
    } else if (lines.starts_with(R"((?:procs =|tasks :) (\d+)$)")) {
      job.ranks = lines.count(1);
    } else if (lines.starts_with(R"(nodes [:=] (\d+)$)")) {
      job.nodes = lines.count(1);
    } else if (lines.starts_with(R"(clients = (\d+) \((\d+) per node)")) {
      job = {.ranks = lines.count(1), .ranks_per_node = lines.count(2)};
    } else if (lines.starts_with(R"(mdtest\S* was launched with (\d+) total task\(s\) on (\d+) node)")) {
      job = {lines.count(2), lines.count(1)};
    }
  }
};

// A summary has only the scores. IO500 writes the other facts to files in the same directory.
Setup read_sibling_files(const Source* summary) {
  Setup setup;
  for (const std::string name :
       {"config.ini", "mdtest-easy-write.txt", "mdtest_easy_write.txt", "result.txt", "ior-hard-read.txt",
        "ior_hard_read.txt", "ior-hard-write.txt", "ior_hard_write.txt", "ior-rnd4K-easy-read.txt",
        "ior-easy-read.txt", "ior_easy_read.txt", "ior-easy-write.txt", "ior_easy_write.txt"}) {
    const auto file = std::filesystem::path(summary->name).replace_filename(name);
    if (std::error_code error_code; !std::filesystem::is_regular_file(file, error_code)) continue;
    auto phase = with_dashes(lower_case(file.stem().string()));
    for (LogLines lines(without_prefixes(read_source(file))); lines.next();) setup.read(lines, phase);
  }
  return setup;
}

// Returns the options that IO500's rules fix for a phase, or nothing for a phase that forerun does not know.
std::optional<std::string> fixed_options(const std::string& phase) {
  static const std::map<std::string, std::string> options{{"ior-easy", "-F"},
                                                          {"ior-hard", "-o ior-hard -t 47008 -b 47008 -s 2"},
                                                          {"ior-rnd4k-easy", "-F -z -t 4096"},
                                                          {"ior-rnd", "-o ior-rnd -z -t 4096"},
                                                          {"ior-rnd4k", "-o ior-rnd -z -t 4096"},
                                                          {"ior-rnd1mb", "-o ior-rnd -z -t 1m"}};
  const auto found = options.find(phase.substr(0, phase.rfind('-')));
  if (found == options.end() || !(phase.ends_with("-write") || phase.ends_with("-read"))) return std::nullopt;
  return "-C -e " + found->second;
}

// A read phase uses the file and the options of its write phase. The random read uses ior-easy's files.
std::optional<std::string> logged_options(const Setup& setup, const std::string& phase) {
  const auto test = phase.substr(0, phase.rfind('-'));
  for (const auto& name : {phase, test + "-write", test + "-read"}) {
    if (setup.ior_options.contains(name)) return setup.ior_options.at(name);
  }
  return std::nullopt;
}

void add_ior_phase(Log& log, const Setup& setup, const std::string& phase, Bandwidth rate,
                   const Location& where) {
  const auto command_options = logged_options(setup, phase);
  auto test = IorTest::from_command_line(command_options ? "-e " + *command_options : *fixed_options(phase));
  test.job = merge_job_sizes(test.job, setup.job);
  if (test.is_shared == true) test.file = "ior-hard";
  if (!test.transfer) test.transfer = binary_size(setup.easy_transfer);
  if (!test.transfer) {
    test.transfer = mebibyte * 2;
    log.warn(
        "the summary does not give ior-easy's options, so it is assumed to use the cache and IO500's default "
        "transfer size of 2 MiB; keep ior-easy-write.txt or result.txt beside the summary");
  }
  add_ior_result(log, test, phase.ends_with("write"), rate, where);
  constexpr Seconds min_server_time = microsecond * 10;
  if (test.is_random && !log.rows.empty() && log.rows.back().where.line == where.line &&
      log.rows.back().time < min_server_time) {
    log.warn(
        fmt::format("the calls of {} are too fast to have reached a server; a cache served them", phase));
    if (phase.ends_with("read")) log.rows.back().benchmark = "posix.read_cached";
  }
}

void add_phase(Log& log, const Setup& setup, const std::string& phase, double score, const Location& where) {
  static const std::map<std::string, std::string> metadata{
      {"mdtest-easy-write", "posix.create"},  {"mdtest-hard-write", "posix.create_shared"},
      {"mdtest-easy-stat", "posix.stat"},     {"mdtest-hard-stat", "posix.stat_shared"},
      {"mdtest-easy-delete", "posix.remove"}, {"mdtest-hard-delete", "posix.remove_shared"}};
  if (fixed_options(phase)) {
    // The oldest summaries print GB/s for what is GiB/s.
    add_ior_phase(log, setup, phase, gibibyte * score / Seconds(1), where);
  } else if (metadata.contains(phase)) {
    auto row = make_job_row(metadata.at(phase), merge_job_sizes(setup.job, log.job), where);
    // Sites stripe the directory of the hard phases over their metadata servers.
    if (phase.starts_with("mdtest-hard")) row.settings = "workload.files.data.directory=striped";
    add_metadata_row(log, std::move(row), Frequency(score * 1e3));
    if (phase == "mdtest-hard-write")
      log.warn(
          "the time of a creation in mdtest-hard includes a write of 3,901 B, and forerun creates empty "
          "files");
  } else {
    log.leave_out(where, no_counterpart_reason("IO500's " + phase));
  }
}

}  // namespace

void read_io500(Log& log) {
  if (!log.mentions("[result") && !log.mentions("io500 version") && !log.mentions("score = ")) return;
  std::optional<Setup> setup;
  std::string section;
  for (LogLines lines(log.source); lines.next();) {
    log.is_recognised |= lines.line.starts_with("io500 version");
    if (!setup && lines.starts_with(R"(\[(result|run\]|ior-|mdtest-|starting\]))"))
      setup = read_sibling_files(log.source);
    if (!setup) continue;
    setup->read(lines, section);
    std::string phase;
    if (lines.starts_with(R"(\[(?:result[\w -]*| ?)\] (?:(?:bw|iops) phase \d+ )?([\w-]+) ([\d.,]+) [gk])")) {
      phase = with_dashes(lines.word(1));
    } else if (lines.starts_with(R"((score) = ([\d.,]+))") && !section.starts_with("score")) {
      phase = section;
    }
    const bool is_phase = phase.starts_with("ior-") || phase.starts_with("md") || phase.starts_with("find");
    if (!is_phase) continue;
    log.is_recognised = true;
    if (lines.contains("invalid"))
      log.warn("IO500 marks phases as invalid, usually because they were too short to outlast the caches");
    add_phase(log, *setup, phase, lines.number(2), lines.here());
  }
}

}  // namespace forerun::fit::logs
