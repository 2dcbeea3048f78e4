#include "traces/darshan/calls.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>

#include "traces/darshan/collectives.hpp"
#include "traces/darshan/sizes.hpp"
#include "traces/darshan/times.hpp"

namespace forerun::traces::darshan {
namespace {

// A reconstruction with more operations than this joins more calls into each.
constexpr double max_operations = 2e6;
constexpr double max_runs = 256;  // of one rank's reads or writes of one file

// Returns the modules whose independent calls replay. Those of a library reach the files through the layer
// beneath, so they replay only if the log has no data of a lower layer.
std::set<std::string> replayed_modules(const Log& log) {
  std::set<std::string> modules{"POSIX", "STDIO", "DFS", "X_POSIX"};
  const auto moves_data = [&](const Counters& counters) {
    return counters.module != "STDIO" && modules.contains(counters.module) &&
           counters["BYTES_READ"] + counters["BYTES_WRITTEN"] > 0;
  };
  for (const auto* library : {"MPI-IO", "H5D"}) {
    if (log.segments.empty() && std::ranges::none_of(log.counters | std::views::values, moves_data))
      modules.insert(library);
  }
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

// Where a rank's calls of one record go in the file.
class Offsets {
 public:
  // `before` is what the record's earlier ranks and the rank's traced calls have moved.
  Offsets(const Counters& counters, Direction direction, const Transfers& own, Bytes before)
      : each_(std::floor(own.bytes.value() / own.calls)), first_(before) {
    const bool has_offsets = counters.module == "POSIX" || counters.module == "STDIO";
    const Bytes all_bytes(counters[direction.bytes()]);
    const double calls = counters[direction.calls()];
    length_ = has_offsets ? Bytes(counters[direction.last_byte()] + 1) : all_bytes + Bytes(1);
    const bool is_posix = counters.module == "POSIX";
    is_scattered = is_posix && 1.5 * counters["SEQ_" + direction.calls()] + 2 < calls;
    Bytes span = all_bytes;
    if (is_posix && !is_scattered && each_ > Bytes() &&
        2 * counters["CONSEC_" + direction.calls()] + 2 < calls && 2 * counters["STRIDE1_COUNT"] >= calls) {
      stride = each_ + Bytes(counters["STRIDE1_STRIDE"]);
      span = stride * (own.calls - 1) + each_;
      // Ranks fill each other's gaps, and the next ranks then begin behind them.
      const double member = std::round(before / own.bytes);
      const double side_by_side = std::floor(stride / each_);
      first_ =
          each_ * std::fmod(member, side_by_side) + stride * own.calls * std::floor(member / side_by_side);
    }
    // A rank's own record shows only where the rank ended.
    if (counters.rank != all_ranks && has_offsets && !is_scattered)
      first_ += std::max(length_ - span, Bytes());
  }

  // The offset of a run of `bytes`, after that many calls and bytes.
  Bytes of_run(double calls_before, Bytes bytes_before, Bytes bytes) const {
    if (stride > Bytes()) return first_ + stride * calls_before;
    if (!is_scattered)
      return Bytes(std::fmod((first_ + bytes_before).value(), std::max(length_, bytes).value()));
    // Steps of the golden ratio visit all parts of the file, in no apparent order, before any is visited
    // again.
    const double place = std::round((first_ + bytes_before) / std::max(bytes, Bytes(1))) * std::numbers::phi;
    const Bytes unit = std::max(each_, Bytes(1));
    return unit * std::floor((place - std::floor(place)) * (std::max(length_ - bytes, Bytes()) / unit));
  }

  Bytes stride;
  bool is_scattered = false;

 private:
  Bytes each_;
  Bytes first_;
  Bytes length_;
};

class CallBuilder {
 public:
  CallBuilder(Log& log, Recording& recording, Calls& calls)
      : log_(log), recording_(recording), calls_(calls) {}

  void gather() {
    calls_.modules = replayed_modules(log_);
    calls_.collective_paths = find_collective_paths(log_);
    for (auto segment = log_.segments.read(); segment; ++segment) add_segment(*segment);
    const auto records = log_.counters | std::views::values;
    double operations = 0;
    for (const auto& counters : records) {
      if (calls_.modules.contains(counters.module)) operations += metadata_calls(counters);
      for (const auto direction : directions)
        operations +=
            std::min(untraced_transfers(counters, direction).calls, max_runs * count_sharing_ranks(counters));
      operations += syncs_of(counters);
    }
    calls_.kept = std::min(1.0, max_operations / std::max(operations, 1.0));
    for (const auto& counters : records) {
      if (calls_.modules.contains(counters.module)) add_metadata(counters);
      for (const auto direction : directions) add_untraced(counters, direction);
    }
    add_collective_calls(log_, recording_, calls_);
    for (const auto& counters : records) add_syncs(counters);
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

  // Whether a record has the reads and writes of its file that replay as independent calls.
  bool replays_data(const Counters& counters) const {
    return calls_.collective_paths.contains(counters.path) && counters.module != "STDIO"
               ? counters.module == "MPI-IO"
               : calls_.modules.contains(counters.module);
  }

  double independent_part(const Counters& counters, Direction direction) const {
    return calls_.collective_paths.contains(counters.path) ? independent_share(counters, direction) : 1;
  }

  // Returns what a record counts beyond its collective calls and those that DXT traced. DXT stops when its
  // memory is full.
  Transfers untraced_transfers(const Counters& counters, Direction direction) const {
    if (!replays_data(counters)) return {};
    const double part = independent_part(counters, direction);
    const double part_of_bytes = part == 1 ? 1 : CallSizes(counters, direction).share_of_bytes(part);
    const auto traced_part = traced_transfers(counters, counters.rank, direction.writes);
    const Bytes bytes = Bytes(std::floor(counters[direction.bytes()] * part_of_bytes)) - traced_part.bytes;
    if (traced_part.calls > 0 && bytes <= Bytes()) return {};
    const Burst burst = burst_of(counters, direction, log_);
    return {std::max(std::round(counters[direction.calls()] * part) - traced_part.calls, 0.0), bytes,
            std::max(burst.busy * count_active_ranks(counters) * part_of_bytes - traced_part.time, Seconds()),
            burst.end};
  }

  double count_active_ranks(const Counters& counters) const {
    return 1 / largest_share(counters, log_.ranks);
  }

  static double syncs_of(const Counters& counters) {
    return counters.module == "POSIX" ? counters["FSYNCS"] + counters["FDSYNCS"] : 0;
  }

  void add_access(const std::string& path, Event event, const std::string& module = "POSIX") {
    auto& access = std::get<op::FileAccess>(event.operation.action);
    const auto [set, index] = recording_.file_at(path);
    access.files = set;
    access.index = index;
    set->sizes[index] = std::max(
        set->sizes[index],
        access.offset + std::max(access.bytes, access.stride * static_cast<double>(access.calls - 1)));
    (access.writes ? calls_.totals[module].second : calls_.totals[module].first) += access.bytes;
    calls_.add(event);
  }

  int count_sharing_ranks(const Counters& counters) const {
    return counters.rank == all_ranks ? log_.ranks : 1;
  }

  // A record of all ranks is divided evenly among them.
  double count_for_member(const Counters& counters, double total, int member) const {
    const int sharers = count_sharing_ranks(counters);
    return std::ceil((std::ceil(total * (member + 1) / sharers) - std::ceil(total * member / sharers)) *
                     calls_.kept);
  }

  // The first open of a file that is only written, or written first, creates it.
  void add_metadata(const Counters& counters) {
    const int sharers = count_sharing_ranks(counters);
    const auto [set, index] = recording_.file_at(counters.path);
    const Seconds opened(counters["F_OPEN_START_TIMESTAMP"]);
    const bool is_new =
        counters["WRITES"] > 0 && counters["OPENS"] > 0 &&
        (counters["READS"] == 0 || counters["F_WRITE_START_TIMESTAMP"] < counters["F_READ_START_TIMESTAMP"]);
    for (int member = 0; member < sharers; ++member) {
      for (std::int64_t call = 0;
           call < std::llround(count_for_member(counters, metadata_calls(counters), member)); ++call) {
        const bool creates = is_new && created_.insert(counters.path).second;
        calls_.add({opened,
                    opened + Seconds(counters["F_META_TIME"] / sharers),
                    {op::FileMetadata{set, index, {}, creates ? FileAction::create : FileAction::lookup},
                     counters.where},
                    std::max(counters.rank, 0) + member});
      }
    }
  }

  // A rank's syncs are evenly spaced among its writes, and the last one follows them all. Darshan counts
  // their time as that of writes.
  void add_syncs(const Counters& counters) {
    if (syncs_of(counters) == 0) return;
    const auto [set, index] = recording_.file_at(counters.path);
    const auto [start, end, busy] = burst_of(counters, {true}, log_);
    for (int member = 0; member < count_sharing_ranks(counters); ++member) {
      const Rank rank = std::max(counters.rank, 0) + member;
      const double syncs = count_for_member(counters, syncs_of(counters), member);
      const auto traced = traced_transfers(counters, rank, true);
      for (std::int64_t sync = 1; sync <= std::llround(syncs); ++sync) {
        const Seconds time = start + (end - start) * ((static_cast<double>(sync) - 1e-6) / syncs);
        const bool is_last_after_trace =
            sync == std::llround(syncs) && traced.calls > 0 && traced.end < time && !calls_.is_reconstructed;
        calls_.add({is_last_after_trace ? traced.end : time,
                    is_last_after_trace ? std::min(time, traced.end + std::max(busy - traced.time, Seconds()))
                                        : time,
                    {op::FileMetadata{set, index, {}, FileAction::sync}, counters.where},
                    rank});
      }
    }
  }

  // A record of all ranks is divided in proportion to how far each rank's traced calls fall short of the
  // rank's share.
  void add_untraced(const Counters& counters, Direction direction) {
    const bool writes = direction.writes;
    const auto untraced_part = untraced_transfers(counters, direction);
    if (untraced_part.calls == 0 && untraced_part.bytes == Bytes()) return;
    const int sharers = count_sharing_ranks(counters);
    const Rank first = std::max(counters.rank, 0);
    const Bytes record_total = untraced_part.bytes + traced_transfers(counters, counters.rank, writes).bytes;
    const auto sizes = CallSizes(counters, direction).part(0, independent_part(counters, direction));
    if (independent_part(counters, direction) == 1)
      calls_.bursts.push_back(burst_of(counters, direction, log_));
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
      add_calls(counters, first + member, direction, sizes,
                {std::max(bytes > Bytes() ? 1.0 : 0, part(untraced_part.calls)), bytes,
                 untraced_part.time * ((weights[member + 1] - weights[member]) / weights.back()),
                 untraced_part.end},
                Bytes(std::floor(record_total.value() * earlier_shares / all_shares)) + traced_part.bytes,
                traced_part.end);
    }
  }

  // The calls follow `before` other bytes of the record, and do not start before the time `after`.
  void add_calls(const Counters& counters, Rank rank, Direction direction, const CallSizes& sizes,
                 const Transfers& own, Bytes before, Seconds after) {
    if (own.calls == 0) return;
    const Offsets offsets(counters, direction, own, before);
    const double syncs = direction.writes ? syncs_of(counters) / count_sharing_ranks(counters) : 0;
    const double runs = std::ceil(std::min(own.calls, std::max(max_runs, syncs)) * calls_.kept);
    const auto calls_before = [&](double run) { return std::round(own.calls * run / runs); };
    const auto bytes_before = [&](double calls) {
      return calls == own.calls
                 ? own.bytes
                 : Bytes(std::round(own.bytes.value() * sizes.share_of_bytes(calls / own.calls)));
    };
    const Seconds start = std::max(after, Seconds(counters[direction.start()]));
    const Seconds step = std::max(own.end - start, Seconds()) / runs;
    for (std::int64_t number = 0; number < std::llround(runs); ++number) {
      const auto run = static_cast<double>(number);
      const double done = calls_before(run);
      const double calls = calls_before(run + 1) - done;
      const Bytes bytes = bytes_before(done + calls) - bytes_before(done);
      const op::FileAccess access{.offset = offsets.of_run(done, bytes_before(done), bytes),
                                  .bytes = bytes,
                                  .writes = direction.writes,
                                  .calls = std::llround(calls),
                                  .stride = offsets.stride * calls >= bytes ? offsets.stride : Bytes(),
                                  .is_scattered = offsets.is_scattered};
      add_access(counters.path,
                 {start + step * run,
                  start + step * run + std::min(step, own.time / runs),
                  {access, counters.where},
                  rank},
                 counters.module);
      calls_.is_reconstructed = true;
    }
  }

  Log& log_;
  Recording& recording_;
  Calls& calls_;
  std::set<std::string_view> created_;
  // The totals of the traced calls, by path, rank and whether they are writes. The rank `all_ranks` has the
  // sum.
  std::map<std::tuple<std::string_view, int, bool>, Transfers> traced_;
};

}  // namespace

void gather_calls(Log& log, Recording& recording, Calls& calls) {
  CallBuilder(log, recording, calls).gather();
}

}  // namespace forerun::traces::darshan
