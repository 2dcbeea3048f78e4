// Reads the output of EPCC's benchio.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"
#include "fit/logs/job_size.hpp"
#include "fit/logs/log_lines.hpp"
#include "fit/logs/readers.hpp"
#include "fit/logs/storage_rows.hpp"
#include "platform/nodes.hpp"

namespace forerun::fit::logs {
namespace {

// Numbers are separated by commas, semicolons or spaces. In a line with semicolons, a comma is a decimal
// comma.
std::vector<double> numbers_in(const LogLines& lines) {
  auto text = lines.line;
  if (text.find(';') != std::string::npos) std::ranges::replace(text, ',', '.');
  std::ranges::replace_if(
      text, [](char letter) { return letter == ',' || letter == ';' || letter == '"'; }, ' ');
  std::vector<double> numbers;
  for (const auto& cell : words_of(text)) {
    const auto number = parse_number(cell);
    if (!number) throw InputError(lines.here(), fmt::format("{} is not a number", cell));
    numbers.push_back(*number);
  }
  return numbers;
}

// benchio does not print the node count. A row without a node count is predicted with full nodes.
Measurement make_row_without_node_count(Log& log, const std::string& benchmark, const JobSize& job,
                                        const Location& where) {
  const int ranks = require_ranks(job, where);
  if (job.nodes || job.ranks_per_node || ranks == 1) return make_job_row(benchmark, job, where);
  log.warn(
      "the log does not state its node count, so its ranks are assumed to fill the nodes; use "
      "--ranks-per-node to override this");
  return {.benchmark = benchmark, .ranks = ranks, .where = where};
}

// The names of benchio's directories say how they are striped. Its serial writer writes one rank's array as
// often as there are ranks.
void read_output(Log& log) {
  static const std::regex stripe_in_name(R"(_(\d{1,4})m[_.])");
  const auto name = log.lower_case_file_name();
  auto job = log.job;
  if (std::smatch found; !job.stripe_size && std::regex_search(name, found, stripe_in_name))
    job.stripe_size = mebibyte * std::stoi(found[1]);
  std::optional<int> stripe_count;
  std::string library;
  Bytes bytes;
  for (LogLines lines(log.source); lines.next();) {
    if (lines.starts_with(R"(running on (\d+) process)")) job.ranks = lines.count(1);
    if (lines.starts_with(R"(array size is \( ?(\d+) ?, ?(\d+) ?, ?(\d+))"))
      bytes = Bytes(8 * lines.number(1) * lines.number(2) * lines.number(3));
    if (lines.starts_with(R"(writing to (\w+)/([a-z0-9]+))")) {
      stripe_count = lines.word(1) == "unstriped"    ? std::optional(1)
                     : lines.word(1) == "defstriped" ? std::nullopt
                                                     : std::optional(-1);
      library = lines.word(2);
    }
    if (!lines.starts_with(R"(time = \S+ ?, rate = (\S+) (mib|gib)/s)")) continue;
    const auto rate = (lines.word(2) == "mib" ? mebibyte : gibibyte) * lines.number(1) / Seconds(1);
    const bool is_collective = library == "mpiio" || library == "hdf5" || library == "netcdf";
    if (!is_collective && library != "serial" && library != "fpp" && !library.starts_with("rank")) {
      log.leave_out(lines.here(), no_counterpart_reason("benchio's " + library));
      continue;
    }
    auto row = library == "serial"
                   ? make_job_row("posix.write", {1, 1}, lines.here())
                   : make_row_without_node_count(
                         log, is_collective ? library + ".write_3d" : "posix.write_file", job, lines.here());
    row.bytes = bytes;
    row.stripe_count = stripe_count;
    row.stripe_size = job.stripe_size;
    add_transfer_row(log, std::move(row), rate);
  }
}

// Reads lists of rates by node count. The file name gives the library and Cray's lock mode.
void read_rates(Log& log) {
  const auto name = log.lower_case_file_name();
  const auto is_named = [&](const char* part) { return name.find(part) != std::string::npos; };
  const auto per_node = log.job.ranks_per_node;
  constexpr Bytes bytes_per_rank = mebibyte * 32;
  log.warn(fmt::format("the list gives only rates, so each rank is assumed to write 32 MiB{}",
                       per_node ? "" : ", with one rank per node; use --ranks-per-node to override this"));
  std::string settings;
  std::optional<int> writers;
  for (LogLines lines(log.source); lines.next();) {
    if (lines.starts_with(R"(multiplier = (\d+))"))
      settings = fmt::format("platform.mpiio.per_target={}{}", lines.count(1),
                             is_named("lockmode2") ? " platform.storage.locks.handover=0s" : "");
    if (lines.starts_with(R"(aggregators per node = (\d+))")) {
      writers = lines.count(1);
      log.warn("ADIOS2's aggregators are treated as ranks that each write their own file");
    }
    if (!lines.starts_with(R"("?\d+(\.0)?"? ?[,; ])")) continue;
    const auto cells = numbers_in(lines);
    const JobSize job{.nodes = static_cast<int>(std::clamp<double>(cells.front(), 1, Nodes::max_size)),
                      .ranks_per_node = writers.value_or(per_node.value_or(1))};
    auto row = make_job_row(writers            ? "posix.write_file"
                            : is_named("hdf5") ? "hdf5.write_3d"
                                               : "mpiio.write_3d",
                            job, lines.here());
    row.bytes = writers ? Bytes(std::round(bytes_per_rank.value() * per_node.value_or(*writers) / *writers))
                        : bytes_per_rank;
    if (!writers) row.stripe_count = -1;
    row.settings = settings;
    for (const double rate : std::span(cells).subspan(1))
      add_transfer_row(log, row, gibibyte * rate / Seconds(1));
  }
}

}  // namespace

void read_benchio(Log& log) {
  if (log.mentions("simple parallel io benchmark")) {
    log.is_recognised = true;
    read_output(log);
  } else if (log.mentions("rates (gib/s) repeat measurements")) {
    log.is_recognised = true;
    read_rates(log);
  }
}

}  // namespace forerun::fit::logs
