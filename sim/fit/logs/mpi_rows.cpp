#include "fit/logs/mpi_rows.hpp"

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "fit/logs/job_size.hpp"

namespace forerun::fit::logs {
namespace {

// A test with idle ranks runs on the first ranks of the job, which fill one node after another.
int nodes_of_first_ranks(Log& log, const JobSize& job, int ranks, const Location& where) {
  if (job.ranks_per_node) return divide_up(ranks, *job.ranks_per_node);
  if (job.nodes && job.ranks) {
    log.warn(
        "the first ranks of a larger job are assumed to fill one node after another; use --ranks-per-node to "
        "say how many ranks a node holds");
    return divide_up(ranks, divide_up(*job.ranks, *job.nodes));
  }
  if (ranks > 2)
    throw InputError(where, "the log does not say how many nodes this ran on",
                     "add --nodes N or --ranks-per-node N");
  log.warn("two ranks of a larger job are assumed to share a node; use --ranks-per-node to override this");
  return 1;
}

int nodes_of(Log& log, const JobSize& job, const MpiTest& test, int ranks, const Location& where) {
  if (test.has_idle_ranks) return nodes_of_first_ranks(log, job, ranks, where);
  constexpr int max_ranks_of_two_nodes = 256;
  if (job.nodes || job.ranks_per_node || !test.is_point_to_point || ranks > max_ranks_of_two_nodes)
    return require_nodes(job, ranks, where);
  log.warn(
      "the log does not state its node count, so its pairs are assumed to span two nodes; use --nodes to "
      "override this");
  return std::min(2, ranks);
}

}  // namespace

void add_mpi_row(Log& log, const JobSize& job, const MpiTest& test, std::optional<Bytes> bytes, Seconds time,
                 const Location& where) {
  if (time <= Seconds()) return log.leave_out(where, "the time is printed as 0");
  const int ranks = test.ranks ? *test.ranks : require_ranks(job, where);
  log.rows.push_back({.benchmark = test.benchmark,
                      .nodes = nodes_of(log, job, test, ranks, where),
                      .ranks = ranks,
                      .bytes = bytes,
                      .time = time,
                      .where = where});
}

}  // namespace forerun::fit::logs
