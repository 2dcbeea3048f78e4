#include "traces/darshan/calls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "core/random.hpp"

namespace forerun::traces::darshan {
namespace {

// A reconstruction with more calls than this merges them.
constexpr double max_calls = 4e6;

// Returns the modules whose calls replay. MPI-IO's calls reach the files through POSIX or DFS, so they replay
// only if the log has no data of those.
std::set<std::string> replayed_modules(const Log& log) {
  std::set<std::string> modules{"POSIX", "STDIO", "DFS", "X_POSIX"};
  const auto moves_data = [](const Counters& counters) {
    return (counters.module == "POSIX" || counters.module == "DFS") &&
           counters["BYTES_READ"] + counters["BYTES_WRITTEN"] > 0;
  };
  if (log.segments.empty() && std::ranges::none_of(log.counters | std::views::values, moves_data))
    modules.insert("MPI-IO");
  return modules;
}

// Reads or writes of one file.
struct Transfers {
  double calls = 0;
  Bytes bytes;
  Seconds time;  // spent in the calls
  Seconds end;   // the end of the last call
};

// Darshan counts fileno, dup and fdopen among the opens, and none of them reaches the file system.
double metadata_calls(const Counters& counters) {
  const double opens = counters["OPENS"] - counters["FILENOS"] - counters["DUPS"] - counters["FDOPENS"];
  return std::max(opens, 0.0) + counters["STATS"];
}

// Returns the number of calls and a typical size for each bin of the histogram.
std::vector<std::pair<double, double>> histogram_of(const Counters& counters, const std::string& direction) {
  constexpr std::array<std::pair<std::string_view, double>, 10> bins{{{"0_100", 50},
                                                                      {"100_1K", 512},
                                                                      {"1K_10K", 4096},
                                                                      {"10K_100K", 32768},
                                                                      {"100K_1M", 524288},
                                                                      {"1M_4M", 2097152},
                                                                      {"4M_10M", 8388608},
                                                                      {"10M_100M", 33554432},
                                                                      {"100M_1G", 536870912},
                                                                      {"1G_PLUS", 2147483648}}};
  std::vector<std::pair<double, double>> sizes;
  for (const auto& [name, size] : bins) {
    if (const double count = counters[fmt::format("SIZE_{}_{}", direction, name)]; count > 0)
      sizes.emplace_back(count, size);
  }
  if (sizes.empty()) sizes.emplace_back(1, 1);
  return sizes;
}

class CallBuilder {
 public:
  CallBuilder(Log& log, Recording& recording, Calls& calls)
      : log_(log), recording_(recording), calls_(calls) {}

  void gather() {
    calls_.modules = replayed_modules(log_);
    for (auto segment = log_.segments.read(); segment; ++segment) add_segment(*segment);
    auto records = log_.counters | std::views::values | std::views::filter([&](const Counters& counters) {
                     return calls_.modules.contains(counters.module);
                   });
    double calls = 0;
    for (const auto& counters : records)
      calls += untraced_transfers(counters, false).calls + untraced_transfers(counters, true).calls +
               metadata_calls(counters);
    calls_.kept = std::min(1.0, max_calls / std::max(calls, 1.0));
    for (const auto& counters : records) {
      add_metadata(counters);
      for (const bool writes : {false, true}) add_untraced(counters, writes);
    }
  }

 private:
  void add_segment(const Segment& segment) {
    const auto& [path, rank, writes, offset, bytes, start, end, where] = segment;
    add_access(
        *path,
        {start, end, {op::FileAccess{.offset = offset, .bytes = bytes, .writes = writes}, where}, rank});
    for (const int owner : {rank, all_ranks}) {
      auto& sum = traced_[{*path, owner, writes}];
      sum = {sum.calls + 1, sum.bytes + bytes, sum.time + std::max(end - start, Seconds()),
             std::max(sum.end, end)};
    }
  }

  Transfers traced_transfers(const Counters& counters, int rank, bool writes) const {
    const auto found =
        counters.module == "POSIX" ? traced_.find({counters.path, rank, writes}) : traced_.end();
    return found == traced_.end() ? Transfers() : found->second;
  }

  // Returns what a record counts beyond the calls that DXT traced. DXT stops when its memory is full.
  Transfers untraced_transfers(const Counters& counters, bool writes) const {
    const std::string direction = writes ? "WRITE" : "READ";
    const auto traced_part = traced_transfers(counters, counters.rank, writes);
    const Bytes bytes = Bytes(counters[writes ? "BYTES_WRITTEN" : "BYTES_READ"]) - traced_part.bytes;
    if (traced_part.calls > 0 && bytes <= Bytes()) return {};
    return {std::max(counters[direction + "S"] - traced_part.calls, 0.0), bytes,
            std::max(Seconds(counters["F_" + direction + "_TIME"]) - traced_part.time, Seconds()),
            Seconds(counters["F_" + direction + "_END_TIMESTAMP"])};
  }

  void add_access(const std::string& path, Event event, const std::string& module = "POSIX") {
    auto& access = std::get<op::FileAccess>(event.operation.action);
    const auto [set, index] = recording_.file_at(path);
    access.files = set;
    access.index = index;
    set->sizes[index] = std::max(set->sizes[index], access.offset + access.bytes);
    (access.writes ? calls_.totals[module].second : calls_.totals[module].first) += access.bytes;
    calls_.events.add(event);
  }

  int count_sharing_ranks(const Counters& counters) const {
    return counters.rank == all_ranks ? log_.ranks : 1;
  }

  // A record of all ranks is divided evenly among them.
  void add_metadata(const Counters& counters) {
    const int sharers = count_sharing_ranks(counters);
    const auto [set, index] = recording_.file_at(counters.path);
    const Seconds opened(counters["F_OPEN_START_TIMESTAMP"]);
    const double record_total = metadata_calls(counters);
    for (int member = 0; member < sharers; ++member) {
      const double rank_calls =
          std::floor(record_total * (member + 1) / sharers) - std::floor(record_total * member / sharers);
      for (std::int64_t call = 0; call < std::llround(std::ceil(rank_calls * calls_.kept)); ++call)
        calls_.events.add({opened,
                           opened + Seconds(counters["F_META_TIME"] / sharers),
                           {op::FileMetadata{set, index}, counters.where},
                           std::max(counters.rank, 0) + member});
    }
  }

  // A record of all ranks is divided in proportion to how far each rank's traced calls fall short of the
  // rank's share.
  void add_untraced(const Counters& counters, bool writes) {
    const auto untraced_part = untraced_transfers(counters, writes);
    if (untraced_part.calls == 0 && untraced_part.bytes == Bytes()) return;
    const int sharers = count_sharing_ranks(counters);
    const Rank first = std::max(counters.rank, 0);
    const Bytes record_total(counters[writes ? "BYTES_WRITTEN" : "BYTES_READ"]);
    const bool is_untraced = traced_transfers(counters, counters.rank, writes).calls == 0;
    const auto shares = weights_of_ranks(counters, log_.ranks);
    const double all_shares = std::accumulate(shares.begin(), shares.end(), 0.0);
    std::vector<double> weights{0};  // cumulative, over the ranks before each index
    for (int member = 0; member < sharers; ++member) {
      const Bytes missing_bytes = std::max(record_total * shares[member] / all_shares -
                                               traced_transfers(counters, first + member, writes).bytes,
                                           Bytes());
      weights.push_back(weights.back() +
                        (is_untraced ? shares[member] : std::max(missing_bytes.value(), 1e-6)));
    }
    double earlier_shares = 0;
    for (int member = 0; member < sharers; earlier_shares += shares[member++]) {
      if (weights[member + 1] == weights[member]) continue;
      const auto part = [&](double whole) {
        const auto up_to = [&](int rank) {
          return weights[rank] == weights.back() ? whole : std::floor(whole * weights[rank] / weights.back());
        };
        return up_to(member + 1) - up_to(member);
      };
      const auto traced_part = traced_transfers(counters, first + member, writes);
      const Bytes bytes(part(untraced_part.bytes.value()));
      add_calls(counters, first + member, writes,
                {std::max(bytes > Bytes() ? 1.0 : 0, std::ceil(part(untraced_part.calls) * calls_.kept)),
                 bytes, untraced_part.time * ((weights[member + 1] - weights[member]) / weights.back()),
                 untraced_part.end},
                Bytes(std::floor(record_total.value() * earlier_shares / all_shares)) + traced_part.bytes,
                traced_part.end);
    }
  }

  // The calls start at the offset `first`, and not before the time `after`.
  void add_calls(const Counters& counters, Rank rank, bool writes, const Transfers& rank_calls, Bytes first,
                 Seconds after) {
    const std::string direction = writes ? "WRITE" : "READ";
    const double calls = rank_calls.calls;
    const Bytes bytes = rank_calls.bytes;
    const auto sizes = histogram_of(counters, direction);
    double counted_calls = 0;
    double weight = 0;
    for (const auto& [count, size] : sizes) {
      counted_calls += count;
      weight += count * size;
    }
    const auto bytes_after_calls = [&](double done) {
      double left = done / calls * counted_calls;
      double sum = 0;
      for (const auto& [count, size] : sizes)
        sum += std::clamp(std::exchange(left, left - count), 0.0, count) * size;
      return done == calls ? bytes : Bytes(std::floor(bytes.value() * sum / weight));
    };
    const bool has_offsets = counters.module == "POSIX" || counters.module == "STDIO";
    const Bytes length(has_offsets ? counters[writes ? "MAX_BYTE_WRITTEN" : "MAX_BYTE_READ"] + 1
                                   : counters[writes ? "BYTES_WRITTEN" : "BYTES_READ"] + 1);
    const bool is_random =
        counters.module == "POSIX" && 2 * counters["SEQ_" + direction + "S"] + 2 < counters[direction + "S"];
    const Seconds start = std::max(after, Seconds(counters["F_" + direction + "_START_TIMESTAMP"]));
    const Seconds step = std::max(rank_calls.end - start, Seconds()) / calls;
    const Seconds call_duration = std::min(step, rank_calls.time / calls);
    Random random(counters.where.line, rank);
    for (std::int64_t call = 0; call < std::llround(calls); ++call) {
      const auto done = static_cast<double>(call);
      const Bytes size = bytes_after_calls(done + 1) - bytes_after_calls(done);
      const Bytes offset(
          is_random ? std::floor(random.uniform() * std::max(length - size, Bytes()).value())
                    : std::fmod((first + bytes_after_calls(done)).value(), std::max(length, size).value()));
      add_access(counters.path,
                 {start + step * done,
                  start + step * done + call_duration,
                  {op::FileAccess{.offset = offset, .bytes = size, .writes = writes}, counters.where},
                  rank},
                 counters.module);
      calls_.is_reconstructed = true;
    }
  }

  Log& log_;
  Recording& recording_;
  Calls& calls_;
  // The totals of the traced calls, by path, rank and whether they are writes. The rank `all_ranks` has the
  // sum.
  std::map<std::tuple<std::string_view, int, bool>, Transfers> traced_;
};

}  // namespace

void gather_calls(Log& log, Recording& recording, Calls& calls) {
  CallBuilder(log, recording, calls).gather();
}

}  // namespace forerun::traces::darshan
