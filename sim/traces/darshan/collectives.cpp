#include "traces/darshan/collectives.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "traces/darshan/sizes.hpp"
#include "traces/darshan/times.hpp"

namespace forerun::traces::darshan {
namespace {

// The records of one file.
struct Layers {
  std::vector<const Counters*> mpi_io;
  std::vector<const Counters*> beneath;
};

double sum_of(const std::vector<const Counters*>& records, const std::string& name) {
  return std::transform_reduce(records.begin(), records.end(), 0.0, std::plus(),
                               [&](const Counters* counters) { return (*counters)[name]; });
}

Seconds longest_time(const std::vector<const Counters*>& records, int ranks) {
  Seconds longest;
  for (const Counters* counters : records)
    longest = std::max(longest, time_of_slowest_rank(*counters, ranks));
  return longest;
}

double collective_bytes(const Counters& counters, Direction direction) {
  const double bytes = counters[direction.bytes()];
  return bytes -
         std::floor(bytes *
                    CallSizes(counters, direction).share_of_bytes(independent_share(counters, direction)));
}

// The collective reads or writes of one file.
class CollectiveBuilder {
 public:
  CollectiveBuilder(const Log& log, const Layers& layers, Direction direction) : direction_(direction) {
    for (const Counters* counters : layers.mpi_io) {
      const double calls = (*counters)["COLL_" + direction.calls()];
      if (calls == 0) continue;
      const auto weights = weights_of_ranks(*counters, log.ranks);
      const double all_weights = std::accumulate(weights.begin(), weights.end(), 0.0);
      const double bytes = collective_bytes(*counters, direction);
      double before = 0;
      for (std::size_t member = 0; member < weights.size(); before += weights[member++]) {
        bytes_[std::max(counters->rank, 0) + static_cast<Rank>(member)] +=
            std::round(bytes * (before + weights[member]) / all_weights) -
            std::round(bytes * before / all_weights);
      }
      bytes_in_all += bytes;
      calls_ = std::max(calls_, std::ceil(calls / static_cast<double>(weights.size())));
      const Burst own = burst_of(*counters, direction, log);
      burst_ = {std::min(burst_.start, own.start), std::max(burst_.end, own.end),
                std::max(burst_.busy, own.busy)};
      where_ = counters->where;
    }
    const double calls_beneath = sum_of(layers.beneath, direction.calls());
    const double own_calls = sum_of(layers.mpi_io, direction.calls());
    if (calls_beneath > 0 && bytes_in_all > 0)
      use = std::abs(calls_beneath / own_calls - 1) < 0.01 ? IoHints::Use::disable : IoHints::Use::enable;
    if (const double spread =
            sum_of(layers.beneath, direction.bytes()) / sum_of(layers.mpi_io, direction.bytes());
        use == IoHints::Use::enable && direction.writes && spread > 1.01)
      spread_ = std::min(spread, 1e3);
  }

  void add_calls(const std::string& path, Recording& recording, Calls& calls) const {
    if (bytes_.empty()) return;
    const auto ranks = bytes_ | std::views::keys;
    const auto& members = std::ssize(bytes_) == recording.world().size()
                              ? recording.world()
                              : recording.add_communicator({ranks.begin(), ranks.end()});
    const auto [set, index] = recording.file_at(path);
    constexpr double max_operations = 1e6;
    const double kept = std::clamp(std::floor(max_operations / members.size()), 1.0, calls_);
    calls.kept = std::min(calls.kept, kept / calls_);
    const Seconds step = std::max(burst_.end - burst_.start, Seconds()) / kept;
    std::int64_t offset = 0;
    for (std::int64_t call = 0; call < std::llround(kept); ++call) {
      const auto done = static_cast<double>(call);
      const Seconds start = burst_.start + step * done;
      for (const auto& [rank, bytes] : bytes_) {
        const auto view =
            view_at(offset, std::llround(bytes * (done + 1) / kept) - std::llround(bytes * done / kept));
        offset += view[2] * view[3];
        calls.add({start,
                   start + std::min(step, burst_.busy / kept),
                   {op::ViewAccess{set, index, &members, {}, direction_.writes}, where_},
                   rank,
                   view});
      }
    }
    set->sizes[index] = std::max(set->sizes[index], to_bytes(offset));
    auto& [read, written] = calls.totals["MPI-IO"];
    (direction_.writes ? written : read) += Bytes(bytes_in_all);
    calls.bursts.push_back(burst_);
    calls.is_reconstructed = true;
  }

  double bytes_in_all = 0;
  IoHints::Use use = IoHints::Use::automatic;

 private:
  // A block with holes consists of pieces that are small enough for every buffer to get some.
  std::array<std::int64_t, 4> view_at(std::int64_t offset, std::int64_t bytes) const {
    constexpr std::int64_t largest_piece = 16 << 10;
    if (spread_ == 1) return {offset, bytes, 1, bytes};
    const auto pieces = bytes / largest_piece + 1;
    const auto piece = (bytes + pieces / 2) / pieces;
    return {offset, piece, pieces, std::llround(static_cast<double>(piece) * spread_)};
  }

  Direction direction_;
  std::map<Rank, double> bytes_;
  double calls_ = 0;   // of each rank
  double spread_ = 1;  // the bytes in the file for each byte of data
  Burst burst_{Seconds::infinite()};
  Location where_;
};

}  // namespace

double independent_share(const Counters& counters, Direction direction) {
  const double calls = counters[direction.calls()];
  return calls > 0 ? std::max(0.0, 1 - counters["COLL_" + direction.calls()] / calls) : 1;
}

std::set<std::string> find_collective_paths(const Log& log) {
  std::set<std::string> paths;
  if (log.lines_of_modules.contains("DFS")) return paths;  // DFS names the same files differently.
  for (const auto& counters : log.counters | std::views::values) {
    if (counters.module == "MPI-IO" && counters["COLL_READS"] + counters["COLL_WRITES"] > 0 &&
        !log.traced_paths.contains(counters.path))
      paths.insert(counters.path);
  }
  return paths;
}

void add_collective_calls(const Log& log, Recording& recording, Calls& calls) {
  std::map<std::string, Layers> files;
  for (const auto& counters : log.counters | std::views::values) {
    if (!calls.collective_paths.contains(counters.path)) continue;
    if (counters.module == "MPI-IO") files[counters.path].mpi_io.push_back(&counters);
    if (counters.module == "POSIX") files[counters.path].beneath.push_back(&counters);
  }
  std::map<FileSet*, std::pair<Bytes, Seconds>> exchanged;
  for (const auto& [path, layers] : files) {
    FileSet* set = recording.file_at(path).first;
    Bytes gathered;
    for (const auto direction : directions) {
      const CollectiveBuilder builder(log, layers, direction);
      builder.add_calls(path, recording, calls);
      if (builder.use == IoHints::Use::automatic) continue;
      (direction.writes ? set->hints.gathers_writes : set->hints.gathers_reads) = builder.use;
      if (builder.use == IoHints::Use::enable) gathered += Bytes(builder.bytes_in_all);
    }
    if (gathered == Bytes()) continue;
    calls.gathered_paths.insert(path);
    const Seconds time =
        std::max(longest_time(layers.mpi_io, log.ranks) - longest_time(layers.beneath, log.ranks), Seconds());
    exchanged[set] = {exchanged[set].first + gathered, exchanged[set].second + time};
    calls.exchange += time;
  }
  for (const auto& [set, exchange] : exchanged) {
    if (exchange.second > Seconds()) set->logged.exchange_rate = exchange.first / exchange.second;
  }
}

}  // namespace forerun::traces::darshan
