#include "traces/darshan/times.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace forerun::traces::darshan {
namespace {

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
      time_by_rank[counters.rank] += counters.time_in_calls();
    } else if (const Seconds slowest(counters["F_SLOWEST_RANK_TIME"]); slowest > Seconds()) {
      shared += slowest;
    } else {
      shared += counters.time_in_calls() / log.ranks;
    }
  }
  return max_time(time_by_rank) + shared;
}

bool is_library(const Counters& counters) {
  return counters.module.starts_with("H5") || counters.module.starts_with("PNETCDF");
}

// The time that HDF5 and PnetCDF spend beyond the calls that they make. A dataset's record is named
// FILE:DATASET.
ExchangeTime library_time(const Log& log) {
  const auto through_mpi = paths_of_mpi_io(log);
  std::set<std::string_view> paths;
  ExchangeTime time;
  for (const auto& counters : log.counters | std::views::values | std::views::filter(is_library)) {
    paths.insert(std::string_view(counters.path).substr(0, counters.path.rfind(':')));
    time.from = std::min(time.from, Seconds(counters["F_OPEN_START_TIMESTAMP"]));
  }
  const Seconds beneath = slowest_rank_time(log, [&](const Counters& counters) {
    return paths.contains(counters.path) && is_top_layer(counters, through_mpi);
  });
  time.length = std::max(slowest_rank_time(log, is_library) - beneath, Seconds());
  return time;
}

}  // namespace

double largest_share(const Counters& counters, int ranks) {
  const auto weights = weights_of_ranks(counters, ranks);
  return std::ranges::max(weights) / std::accumulate(weights.begin(), weights.end(), 0.0);
}

Seconds time_of_slowest_rank(const Counters& counters, int ranks) {
  const Seconds slowest(counters.rank == all_ranks ? counters["F_SLOWEST_RANK_TIME"] : 0);
  return slowest > Seconds() ? slowest : counters.time_in_calls() * largest_share(counters, ranks);
}

Burst burst_of(const Counters& counters, Direction direction, const Log& log) {
  const Seconds start(counters[direction.start()]);
  Burst burst{start, std::max(start, Seconds(counters[direction.end()]))};
  if (counters.time_in_calls() > Seconds())
    burst.busy = time_of_slowest_rank(counters, log.ranks) *
                 (Seconds(counters[direction.time()]) / counters.time_in_calls());
  // If ranks with equal work take different times, the slowest differs from call to call. The sum of the
  // slowest calls then exceeds the time of any rank, and is estimated as being as far beyond it as that is
  // beyond the mean.
  if (const Seconds mean = Seconds(counters[direction.time()]) * largest_share(counters, log.ranks);
      counters[direction.calls()] >= 2.0 * log.ranks && burst.busy > mean)
    burst.busy = std::max(burst.busy, std::min(burst.busy * 2 - mean, burst.end - burst.start));
  if (direction.writes && counters["FSYNCS"] + counters["FDSYNCS"] > 0) {
    constexpr Seconds resolution(1e-6);
    Seconds latest = std::max(log.run_time, burst.end);
    for (const auto* name : {"F_READ_START_TIMESTAMP", "F_CLOSE_END_TIMESTAMP"}) {
      if (const Seconds next(counters[name]); next > burst.end) latest = std::min(latest, next - resolution);
    }
    burst.end = std::max(burst.end, std::min(start + burst.busy, latest));
  }
  return burst;
}

std::optional<Seconds> io_time_of_slowest_rank(Log& log) {
  const auto through_mpi = paths_of_mpi_io(log);
  Seconds time =
      slowest_rank_time(log, [&](const Counters& counters) { return is_top_layer(counters, through_mpi); });
  time += library_time(log).length;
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

std::vector<ExchangeTime> exchange_times(const Log& log, const Calls& calls) {
  const auto in_library = calls.modules.contains("H5D") ? ExchangeTime() : library_time(log);
  auto through_mpi = paths_of_mpi_io(log);
  std::erase_if(through_mpi, [&](std::string_view path) {
    return calls.modules.contains("MPI-IO") || calls.gathered_paths.contains(std::string(path));
  });
  if (through_mpi.empty() && in_library.length == Seconds()) return {};
  // The key `all_ranks` holds the time in shared files, which is added to the time of every rank.
  std::map<int, Seconds> in_mpi;
  std::map<int, Seconds> in_file_calls;
  Seconds opened = in_library.from;
  for (const auto& counters : log.counters | std::views::values) {
    const Seconds time = counters.time_in_calls() * largest_share(counters, log.ranks);
    if (counters.module == "MPI-IO" && through_mpi.contains(counters.path)) {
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
  for (auto& time : times)
    time.length = std::max(std::min(time.length, maximum), Seconds()) + in_library.length;
  return times;
}

}  // namespace forerun::traces::darshan
