#include "fit/logs/ior_settings.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/text.hpp"
#include "fit/logs/job_size.hpp"
#include "fit/logs/log_lines.hpp"
#include "fit/logs/readers.hpp"
#include "fit/logs/short_options.hpp"

namespace forerun::fit::logs {
namespace {

// Returns the value under the first of several names that different versions use.
std::string first_present_value(const Fields& fields, std::initializer_list<const char*> names) {
  for (const auto* name : names) {
    if (fields.has(name)) return fields.text(name);
  }
  return {};
}

void update_flag(const std::string& value, bool& flag) {
  if (!value.empty()) flag = value != "0";
}

void update_count(const std::string& value, std::optional<int>& count) {
  if (const auto number = parse_number(value); number >= 1.0) count = clamp_to_rank_count(*number);
}

// IOR prints sizes with two decimals, so a value that it merely rounds does not replace the exact one.
void update_size(const std::string& value, std::optional<Bytes>& size) {
  const auto parsed_size = binary_size(value);
  const bool is_rounded = size && parsed_size && value.find('.') != std::string::npos &&
                          std::abs(*parsed_size / *size - 1) < 0.006;
  if (parsed_size > Bytes() && !is_rounded) size = parsed_size;
}

// Reads the settings that both the command line and the printed parameters can give.
void update_parameters(const Fields& fields, IorTest& test) {
  update_size(first_present_value(fields, {"-t", "transfersize", "xsize", "xfersize"}), test.transfer);
  update_size(first_present_value(fields, {"-b", "blksiz", "blocksize"}), test.block);
  if (const auto count =
          binary_size(first_present_value(fields, {"-s", "segmentcount", "segments", "segcnt"})))
    test.segments = count->value();
  if (const auto value = first_present_value(fields, {"-F", "fileperproc", "fpp"}); !value.empty())
    test.is_shared = value == "0";
  if (const auto api = words_of(first_present_value(fields, {"-a", "api"})); !api.empty())
    test.api = lower_case(api[0]);
  if (const auto file = first_present_value(fields, {"-o", "testfile", "testfilename", "test filename"});
      !file.empty())
    test.file = file;
  update_flag(first_present_value(fields, {"-z", "randomoffset"}), test.is_random);
  update_flag(first_present_value(fields, {"-c", "collective"}), test.is_collective);
  update_flag(fields.text("dryrun"), test.is_dry_run);
  for (const auto* name :
       {"-C", "-Z", "reordertasks", "reordertasksconstant", "reordertasksrandom", "reord", "reordrand"})
    test.reorders_tasks |= fields.is_on(name);
  update_flag(first_present_value(fields, {"-e", "fsync"}), test.cache.ends_with_sync);
  update_flag(first_present_value(fields, {"-B", "posix.odirect", "useo_direct"}), test.cache.is_direct);
  if (fields.is_on("-Y") || fields.is_on("fsyncperwrite")) test.cache.writes_per_sync = 1;

  const auto stripes = first_present_value(
      fields, {"striping_factor", "stripe count", "lustrestripecount", "lustre.stripecount",
               "posix.lustre.stripecount", "beegfsnumtargets", "posix.beegfs.numtargets"});
  if (stripes == "-1") test.job.stripe_count = -1;
  update_count(stripes, test.job.stripe_count);
  update_size(first_present_value(
                  fields, {"striping_unit", "lustre stripe size", "lustrestripesize", "lustre.stripesize",
                           "posix.lustre.stripesize", "beegfschunksize", "posix.beegfs.chunksize"}),
              test.job.stripe_size);
}

// Ranks interleave call by call only if a block is one transfer. A longer block is one rank's contiguous
// part.
std::string access_pattern_suffix(const IorTest& test) {
  if (test.is_random) return "_random";
  if (test.is_shared == false) return "";
  return test.segments > 1 && test.block <= test.transfer ? "_strided" : "_shared";
}

std::string reason_to_omit(const IorTest& test) {
  if (test.is_dry_run || test.api == "dummy") return "a dry run of IOR does no I/O";
  if (!test.is_shared)
    return "the log does not say whether the ranks shared a file; put IOR's command line on a line above it";
  if (test.is_collective && access_pattern_suffix(test) == "_strided")
    return no_counterpart_reason("a collective call on interleaved blocks");
  return {};
}

// A node that reads back its own data may find it in its cache, which IOR does not report. The signs are a
// rate far above that of the write, or calls that are too quick to have left the node.
bool was_read_from_cache(const IorTest& test, const Measurement& row, Bandwidth rate, Bandwidth write_rate) {
  constexpr Bytes max_cache = gibibyte * 256;
  constexpr Bandwidth memory_copy(4e9);
  const double ranks = row.ranks.value_or(1);
  if (test.block && *test.block * test.segments * ranks / row.nodes.value_or(1) > max_cache) return false;
  return rate > write_rate * 2 || rate / ranks > memory_copy;
}

// IO500's rules leave the stripes of its hard phases to the site, and sites set them on the directory.
void set_stripes(Log& log, const IorTest& test, Measurement& row) {
  const auto job = *test.is_shared ? merge_job_sizes(test.job, log.job) : test.job;
  if (job.stripe_count != 0) row.stripe_count = job.stripe_count;
  row.stripe_size = job.stripe_size;
  if (job.stripe_count || !*test.is_shared) return;
  row.has_unknown_stripes = test.file.find("ior-hard") != std::string::npos ||
                            test.file.find("ior_hard") != std::string::npos ||
                            test.file.find("ior-rnd") != std::string::npos;
  log.warn(row.has_unknown_stripes ? fmt::format("IO500 does not print the stripes of its hard phases, so "
                                                 "fit and validate skip these rows; {}",
                                                 stripes_hint)
                                   : "the shared file is assumed to have the file system's default stripes; "
                                     "use --stripe-count to override this");
}

}  // namespace

IorTest IorTest::from_command_line(const std::string& command_line) {
  const auto options = read_options(command_line, "aAbdDfGijJlMNoOQstTUX");
  // A script that -f names may set anything.
  const bool has_script = options.has("-f");
  IorTest test{.is_cache_use_known = !has_script, .cache = {.ends_with_sync = has_script}};
  if (!has_script) test.is_shared = true;
  update_parameters(options, test);
  return test;
}

void IorTest::update(const Fields& parameters) {
  update_parameters(parameters, *this);
  is_cache_use_known |= parameters.has("fsync");
  update_count(parameters.text("nodes"), job.nodes);
  update_count(first_present_value(parameters, {"tasks", "#tasks", "numtasks"}), job.ranks);
  update_count(first_present_value(parameters, {"clients per node", "taskspernode", "tpn"}),
               job.ranks_per_node);
  const auto access = parameters.text("access");
  if (access.starts_with("file-per-process")) is_shared = false;
  if (access.starts_with("single-shared-file")) is_shared = true;
  is_collective |= access.ends_with("collective") || parameters.text("type") == "collective";
  is_random |= parameters.text("ordering in a file").starts_with("random");
  if (const auto order = parameters.text("ordering inter file"); !order.empty())
    reorders_tasks = !order.starts_with("no ");
}

void add_ior_result(Log& log, const IorTest& test, bool is_write, Bandwidth rate, const Location& where,
                    std::optional<Bandwidth> write_rate) {
  if (const auto reason = reason_to_omit(test); !reason.empty()) return log.leave_out(where, reason);
  const bool is_size_printed = test.job.ranks && (test.job.nodes || test.job.ranks_per_node);
  auto row = make_job_row((is_write ? "posix.write" : "posix.read") + access_pattern_suffix(test),
                          is_size_printed ? test.job : merge_job_sizes(test.job, log.job), where);
  row.bytes = test.transfer;
  if (!is_write && write_rate && !test.cache.is_direct && (!test.reorders_tasks || row.nodes == 1)) {
    if (was_read_from_cache(test, row, rate, *write_rate)) {
      log.warn(
          "each node read back its own data at the speed of its cache, so these reads are posix.read_cached");
      row.benchmark = "posix.read_cached";
      return add_transfer_row(log, std::move(row), rate);
    }
    log.warn(
        "each node read back its own data, so some of it may have come from the node's cache; IOR's -C "
        "avoids this");
  }
  auto cache = test.cache;
  if (test.block && test.transfer) cache.calls_per_rank = *test.block / *test.transfer * test.segments;
  row.settings = cache.settings(is_write);
  if (test.is_random && *test.is_shared)
    row.settings += (row.settings.empty() ? "" : " ") + std::string("workload.params.shared=1");
  set_stripes(log, test, row);
  if (!test.is_cache_use_known)
    log.warn(
        "the log does not show IOR's options, so its calls are assumed to use the cache and to end with a "
        "sync");
  if (test.is_collective) log.warn("collective calls are treated as independent calls");
  if (!test.api.empty() && test.api != "posix" && test.api != "mpiio")
    log.warn(fmt::format("IOR's {} calls are treated as plain reads and writes", test.api));
  add_transfer_row(log, std::move(row), rate);
}

}  // namespace forerun::fit::logs
