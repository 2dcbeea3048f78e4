#include "fit/logs/fio_group.hpp"

#include <algorithm>
#include <array>

#include "fit/logs/job_size.hpp"

namespace forerun::fit::logs {
namespace {

// These engines have one request in flight, whatever iodepth says.
bool is_synchronous(std::string_view engine) {
  constexpr std::array<std::string_view, 12> engines{"",          "sync",    "psync",   "vsync",
                                                     "pvsync",    "pvsync2", "mmap",    "splice",
                                                     "libcufile", "libpmem", "dev-dax", "gfapi"};
  return std::ranges::count(engines, engine) > 0;
}

bool moves_file_data(std::string_view engine) {
  constexpr std::array<std::string_view, 8> non_file_engines{"null", "cpuio", "net",    "netsplice",
                                                             "rdma", "exec",  "falloc", "ftruncate"};
  return std::ranges::count(non_file_engines, engine) == 0 && !engine.starts_with("file") &&
         !engine.starts_with("dir");
}

std::string reason_to_omit(const FioGroup& group) {
  if (!group.pattern) return "the lines that describe fio's jobs are missing";
  const auto& rw = group.pattern->rw;
  if (rw.ends_with("rw") || rw == "readwrite") return no_counterpart_reason("a mix of reads and writes");
  if (rw.find("trim") != std::string::npos) return no_counterpart_reason("trim");
  if (constexpr std::array<std::string_view, 4> known{"read", "write", "randread", "randwrite"};
      std::ranges::count(known, rw.substr(0, rw.find(':'))) == 0)
    return no_counterpart_reason("rw=" + rw);
  if (!moves_file_data(group.pattern->engine))
    return no_counterpart_reason("the engine " + group.pattern->engine);
  return group.reason_to_omit;
}

}  // namespace

void FioGroup::add(const FioPattern& job) {
  if (pattern.value_or(job) != job) reason_to_omit = unlike_jobs;
  pattern = job;
}

CacheUse fio_cache_use(const Fields& options) {
  CacheUse cache{.is_direct = options.is_on("direct") || options.text("buffered") == "0",
                 .ends_with_sync = options.is_on("end_fsync") || options.is_on("fsync_on_close")};
  for (const auto* name : {"fsync", "fdatasync"}) {
    if (options.number(name) > 0.0) cache.writes_per_sync = options.number(name);
  }
  if (options.is_on("sync") && options.text("sync") != "none") cache.writes_per_sync = 1;
  return cache;
}

void add_fio_group(Log& log, const FioGroup& group, Bandwidth rate, const Location& where) {
  if (const auto reason = reason_to_omit(group); !reason.empty()) return log.leave_out(where, reason);
  const auto& [rw, block, engine, depth] = *group.pattern;
  const bool is_write = rw.find("write") != std::string::npos;
  const int ranks = clamp_to_rank_count(std::max(group.jobs, 1.0) * (is_synchronous(engine) ? 1 : depth));
  std::string benchmark = is_write ? "posix.write" : "posix.read";
  benchmark += !is_write && group.is_cached ? "_cached" : rw.starts_with("rand") ? "_random" : "";
  auto row = make_job_row(benchmark, {group.nodes, ranks}, where);
  row.bytes = block;
  auto cache = group.cache;
  if (cache.calls_per_rank) *cache.calls_per_rank /= ranks / std::max(group.jobs, 1.0);
  row.settings = cache.settings(is_write);
  add_transfer_row(log, std::move(row), rate);
}

}  // namespace forerun::fit::logs
