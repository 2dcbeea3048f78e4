#include "fit/logs/storage_rows.hpp"

#include <fmt/format.h>

#include <cmath>

#include "fit/logs/job_size.hpp"
#include "model/storage/file_benchmarks.hpp"

namespace forerun::fit::logs {

std::string CacheUse::settings(bool is_write) const {
  std::vector<std::string> overrides;
  const auto add_repeats = [&](double calls) {
    overrides.push_back(fmt::format("{}{:.0f}", model::calls_setting, std::max(1.0, calls)));
  };
  if (is_direct) overrides.emplace_back("workload.files.data.cache=direct");
  if (is_write && writes_per_sync) {
    add_repeats(*writes_per_sync);
  } else if (is_write && !is_direct && !ends_with_sync) {
    overrides.emplace_back(model::no_sync_setting);
    if (calls_per_rank) add_repeats(*calls_per_rank);
  }
  return fmt::format("{}", fmt::join(overrides, " "));
}

void add_transfer_row(Log& log, Measurement row, Bandwidth rate) {
  if (row.bytes.value_or(Bytes()) <= Bytes())
    return log.leave_out(row.where, "the log does not give the size of the calls");
  const Frequency calls = rate / *row.bytes;
  add_metadata_row(log, std::move(row), calls);
}

void add_metadata_row(Log& log, Measurement row, Frequency rate) {
  row.time = Seconds(row.ranks.value_or(1) / rate.value());
  constexpr Seconds quickest_call(1e-9);
  if (!std::isfinite(row.time.value())) return log.leave_out(row.where, "the rate is printed as 0");
  if (row.time < quickest_call) return log.leave_out(row.where, "the rate is not physically possible");
  log.rows.push_back(std::move(row));
}

Measurement make_job_row(const std::string& benchmark, const JobSize& job, const Location& where) {
  const int ranks = require_ranks(job, where);
  return {.benchmark = benchmark, .nodes = require_nodes(job, ranks, where), .ranks = ranks, .where = where};
}

}  // namespace forerun::fit::logs
