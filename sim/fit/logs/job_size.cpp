#include "fit/logs/job_size.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "fit/logs/log_lines.hpp"
#include "platform/placement.hpp"

namespace forerun::fit::logs {
namespace {

std::optional<int> count_in(const std::string& text, const std::regex& pattern) {
  std::smatch found;
  if (!std::regex_search(text, found, pattern)) return std::nullopt;
  const int number = std::stoi(found[1].matched ? found[1] : found[2]);
  return number > 0 ? std::optional(number) : std::nullopt;
}

}  // namespace

JobSize merge_job_sizes(const JobSize& first, const JobSize& second) {
  const auto either = [&](auto field) { return first.*field ? first.*field : second.*field; };
  return {either(&JobSize::nodes), either(&JobSize::ranks), either(&JobSize::ranks_per_node),
          either(&JobSize::stripe_count), either(&JobSize::stripe_size)};
}

JobSize parse_size_from_name(const std::string& name) {
  static const std::regex nodes(R"((?:^|[^a-z\d])(\d{1,7})nodes?(?!\d)|nodes(\d{1,7}))");
  static const std::regex ranks(R"((\d{1,7})(?:ranks|processes|procs)|np(\d{1,7}))");
  static const std::regex per_node(R"(ppn(\d{1,4}))");
  return {count_in(name, nodes), count_in(name, ranks), count_in(name, per_node)};
}

void read_stated_size(LogLines& lines, JobSize& job) {
  if (lines.starts_with(R"([=# ]*nodes ?[=:] ?([1-9]\d{0,6})$)")) job.nodes = lines.count(1);
  if (lines.starts_with(R"([=# ]*(?:processes|ranks|commworldprocs) ?[=:] ?([1-9]\d{0,6})$)"))
    job.ranks = lines.count(1);
}

int clamp_to_rank_count(double number) {
  return static_cast<int>(std::clamp<double>(number, 1, max_ranks));
}

int require_ranks(const JobSize& job, const Location& where) {
  if (job.ranks) return *job.ranks;
  if (job.nodes && job.ranks_per_node)
    return clamp_to_rank_count(static_cast<double>(*job.nodes) * *job.ranks_per_node);
  throw InputError(where, "the log does not say how many ranks this ran on", "add --ranks N and --nodes N");
}

int require_nodes(const JobSize& job, int ranks, const Location& where) {
  if (job.nodes) return std::min(*job.nodes, ranks);
  if (job.ranks_per_node || ranks == 1) return divide_up(ranks, job.ranks_per_node.value_or(1));
  throw InputError(where, "the log does not say how many nodes this ran on", "add --nodes N");
}

}  // namespace forerun::fit::logs
