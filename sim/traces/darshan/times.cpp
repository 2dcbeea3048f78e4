#include "traces/darshan/times.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace forerun::traces::darshan {
namespace {

// For a shared record, the result is the sum over all ranks.
Seconds time_in_calls(const Counters& counters) {
  return Seconds(counters["F_READ_TIME"] + counters["F_WRITE_TIME"] + counters["F_META_TIME"]);
}

// Returns the part of a record's time that falls to its busiest rank.
double largest_share(const Counters& counters, int ranks) {
  const auto weights = weights_of_ranks(counters, ranks);
  return std::ranges::max(weights) / std::accumulate(weights.begin(), weights.end(), 0.0);
}

std::set<std::string_view> paths_of_mpi_io(const Log& log) {
  std::set<std::string_view> paths;
  for (const auto& counters : log.counters | std::views::values) {
    if (counters.module == "MPI-IO") paths.insert(counters.path);
  }
  return paths;
}

// Returns whether no other module's time includes that of the record.
bool is_top_layer(const Counters& counters, const std::set<std::string_view>& through_mpi) {
  return counters.module == "MPI-IO" || counters.module == "STDIO" ||
         (counters.module == "POSIX" && !through_mpi.contains(counters.path));
}

Seconds max_time(const std::map<int, Seconds>& times) {
  return times.empty() ? Seconds() : std::ranges::max(times | std::views::values);
}

Seconds slowest_rank_time(const Log& log, const auto& is_included) {
  std::map<int, Seconds> time_by_rank;
  Seconds shared;
  for (const auto& counters : log.counters | std::views::values | std::views::filter(is_included)) {
    if (counters.rank != all_ranks) {
      time_by_rank[counters.rank] += time_in_calls(counters);
    } else if (const Seconds slowest(counters["F_SLOWEST_RANK_TIME"]); slowest > Seconds()) {
      shared += slowest;
    } else {
      shared += time_in_calls(counters) / log.ranks;
    }
  }
  return max_time(time_by_rank) + shared;
}

}  // namespace

std::optional<Seconds> io_time_of_slowest_rank(Log& log) {
  const auto through_mpi = paths_of_mpi_io(log);
  Seconds time =
      slowest_rank_time(log, [&](const Counters& counters) { return is_top_layer(counters, through_mpi); });
  // The lower layers name their files in their own ways, so each is a further lower bound.
  for (const std::string_view layer : {"POSIX", "DFS", "DAOS"}) {
    time = std::max(time, slowest_rank_time(log, [&](const Counters& counters) {
                      return counters.module == layer || counters.module == "STDIO";
                    }));
  }
  if (time == Seconds()) {
    std::map<int, Seconds> traced;
    for (auto segment = log.segments.read(); segment; ++segment)
      traced[segment->rank] += std::max(segment->end - segment->start, Seconds());
    time = std::max(max_time(traced), max_time(log.traced_mpi_io));
  }
  return time > Seconds() ? std::optional(time) : std::nullopt;
}

std::vector<ExchangeTime> exchange_times(const Log& log) {
  const auto through_mpi = paths_of_mpi_io(log);
  if (through_mpi.empty()) return {};
  // The key `all_ranks` holds the time in shared files, which is added to the time of every rank.
  std::map<int, Seconds> in_mpi;
  std::map<int, Seconds> in_file_calls;
  Seconds opened = Seconds::infinite();
  for (const auto& counters : log.counters | std::views::values) {
    const Seconds time = time_in_calls(counters) * largest_share(counters, log.ranks);
    if (counters.module == "MPI-IO") {
      in_mpi[counters.rank] += time;
      opened = std::min(opened, Seconds(counters["F_OPEN_START_TIMESTAMP"]));
    } else if (counters.module == "DFS" ||
               (counters.module == "POSIX" && through_mpi.contains(counters.path))) {
      in_file_calls[counters.rank] += time;
    }
  }
  const Seconds shared =
      std::exchange(in_mpi[all_ranks], Seconds()) - std::exchange(in_file_calls[all_ranks], Seconds());
  std::vector<ExchangeTime> times(log.ranks, {shared, opened});
  for (const auto& [rank, time] : in_mpi) times[std::max(rank, 0)].length += time;
  for (const auto& [rank, time] : in_file_calls) times[std::max(rank, 0)].length -= time;
  const Seconds maximum = shared + max_time(in_mpi) - max_time(in_file_calls);
  for (auto& time : times) time.length = std::min(time.length, maximum);
  return times;
}

}  // namespace forerun::traces::darshan
