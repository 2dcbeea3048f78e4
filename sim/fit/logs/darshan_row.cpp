#include "fit/logs/darshan_row.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "model/storage/file_benchmarks.hpp"
#include "traces/darshan/darshan.hpp"
#include "traces/formats.hpp"

namespace forerun::fit::logs {

std::optional<Measurement> read_darshan_row(const std::filesystem::path& file, const JobSize& job_options,
                                            const Location& named_at) {
  if (!std::filesystem::is_regular_file(file) || !traces::is_darshan(file, read_head(file)))
    return std::nullopt;
  const auto program = traces::read_trace({file}, named_at);
  const auto& facts = program->facts();
  // Like runs on a shared file system differ by more than the runs of a benchmark in one job.
  constexpr double usual_spread = 0.1;
  Measurement row{.benchmark = std::string(model::logged_io_benchmark),
                  .nodes = job_options.nodes,
                  .ranks = facts.job.ranks,
                  .bytes = facts.logged_bytes,
                  .time = facts.recorded_time.value_or(Seconds()) - facts.logged_compute,
                  .spread = usual_spread,
                  .workload = file.filename(),
                  .where = Location::whole_file(file)};
  if (job_options.ranks_per_node) row.nodes = divide_up(facts.job.ranks, *job_options.ranks_per_node);
  if (row.time <= Seconds())
    throw InputError(row.where, "the log shows no time in I/O, so it measures nothing");
  return row;
}

}  // namespace forerun::fit::logs
