#include "model/mpiio/ompio_plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "model/mpiio/independent.hpp"

namespace forerun::model {
namespace {

// OMPIO's LogGP estimate of the time of the exchange, with its built-in constants. It assumes a square grid
// of ranks if their views have several pieces.
double exchange_estimate(double ranks, double aggregators, double piece, double buffer, bool is_grid) {
  const double side = std::floor(std::sqrt(ranks));
  const double receivers = is_grid ? aggregators / side : 1;
  const double senders = is_grid ? side : std::max(buffer / piece, 1.0);
  const bool fills_buffers = piece > std::floor(aggregators * buffer / ranks);
  const double message = std::min(piece, !is_grid        ? buffer
                                         : fills_buffers ? buffer / side
                                                         : piece * side / aggregators);
  const double gap = message < 32 << 20 ? 1.08e-6 : 11.9e-6;
  const auto round_with = [&](double peers) {
    constexpr double latency_and_overheads = 4.82e-6;
    constexpr double per_byte = 0.67e-9;
    return latency_and_overheads + (peers - 1) * gap + (message - 1) * peers * per_byte;
  };
  return piece / (receivers * message) * round_with(receivers) +
         ranks * piece / aggregators / buffer * round_with(senders);
}

// Aggregator i takes every range of that size whose number, counted from the start of the file, is i modulo
// the number of aggregators.
std::vector<Window> ranges_of(Window whole, std::int64_t aggregator, std::int64_t aggregators) {
  if (aggregators == 1) return {whole};
  const auto size = divide_up(whole.size(), aggregators);
  std::vector<Window> ranges;
  const auto first = whole.begin / size;
  for (auto number = first + wrap(aggregator - first, aggregators); number * size < whole.end;
       number += aggregators)
    ranges.push_back({std::max(number * size, whole.begin), std::min((number + 1) * size, whole.end)});
  return ranges;
}

}  // namespace

// OMPIO adds aggregators in steps until the estimate gains less than 1 ms, or its relative gain has fallen by
// less than 3% since the previous step. It then keeps at most one for every eight ranks.
int OmpioPlan::count_aggregators(std::span<const Portion> portions, std::int64_t buffer) {
  constexpr double default_view = 6 << 20;
  const auto ranks = static_cast<int>(portions.size());
  double piece = 0;
  bool is_grid = false;
  for (const auto& portion : portions) {
    const auto& view = portion.view;
    const bool has_default_view = view.is_contiguous() && portion.has_contiguous_type;
    piece += (has_default_view ? default_view : static_cast<double>(view.contiguous_from(0))) / ranks;
    is_grid |= !view.is_contiguous();
  }
  const auto estimate = [&](int aggregators) {
    return exchange_estimate(ranks, aggregators, std::max(piece, 1.0), static_cast<double>(buffer), is_grid);
  };
  const int step = ranks < 16 ? 2 : ranks < 128 ? 4 : ranks < 4096 ? 16 : 32;
  int chosen = 1;
  double previous_gain = 0;
  for (int next = step; next <= ranks; next += step) {
    const double saved = estimate(chosen) - estimate(next);
    const double gain = saved / estimate(chosen);
    if (saved < 1e-3 || (next == step ? gain : previous_gain - gain) < 0.03) break;
    chosen = next;
    previous_gain = gain;
  }
  return std::clamp(ranks / 8, 1, chosen);
}

OmpioPlan::OmpioPlan(std::span<const Portion> portions, const Owners& owners, int aggregator_count,
                     std::int64_t buffer)
    : writes_(portions.front().call.writes),
      is_threaded_(portions.front().call.file.set->hints.is_threaded),
      cycle_bytes_(std::max<std::int64_t>(writes_ ? buffer / 2 : buffer, 1)) {
  constexpr int piece_budget = 1 << 20;  // for all aggregators together
  const auto max_pieces = std::max(piece_budget / aggregator_count, 256);
  Window whole = owners.whole();
  if (std::ranges::any_of(portions, [](const Portion& portion) { return portion.view.bytes() == 0; }))
    whole.begin = 0;
  const auto ranks = std::ssize(portions);
  for (std::int64_t index = 0, first = 0; index < aggregator_count; ++index) {
    const auto group =
        portions.subspan(first, ranks / aggregator_count + (index < ranks % aggregator_count ? 1 : 0));
    first += std::ssize(group);
    aggregators.push_back(&group.front());
    if (writes_) {
      add_share(owners, ranges_of(whole, index, aggregator_count), max_pieces);
    } else {
      const auto& of_group = groups_.emplace_back(group);
      add_share(of_group, {of_group.whole()}, max_pieces);
    }
  }
}

void OmpioPlan::add_share(const Owners& owners, const std::vector<Window>& ranges, std::int64_t max_pieces) {
  auto& share = shares_.emplace_back(Share{&owners});
  for (const auto range : ranges) share.bytes += owners.bytes_in(range);
  rounds_ = std::max(rounds_, divide_up(share.bytes, cycle_bytes_));
  auto& cycles = share.listed;
  std::int64_t previous_end = -1;
  for (const auto range : ranges) {
    auto pieces = owners.pieces_in(range);
    for (const Window* piece = nullptr; max_pieces > 0 && (piece = pieces.next()) != nullptr;) {
      for (auto begin = piece->begin; begin < piece->end && max_pieces-- > 0; begin = previous_end) {
        if (cycles.empty() || cycles.back().bytes == cycle_bytes_) cycles.push_back({{begin, begin}});
        auto& cycle = cycles.back();
        if (begin != previous_end || cycle.bytes == 0) {
          ++cycle.pieces;
          cycle.last_start = begin;
        }
        previous_end = std::min(piece->end, begin + cycle_bytes_ - cycle.bytes);
        cycle.bytes += previous_end - begin;
        cycle.span.end = std::max(cycle.span.end, previous_end);
      }
    }
  }
  if (cycles.empty()) return;
  share.total_listed.span = {cycles.front().span.begin, cycles.back().span.end};
  for (const auto& cycle : cycles) {
    share.total_listed.bytes += cycle.bytes;
    share.total_listed.pieces += cycle.pieces - 1;
  }
  if (share.total_listed.bytes < share.bytes) cycles.pop_back();
}

OmpioPlan::Cycle OmpioPlan::cycle_of(const Share& share, std::int64_t round) const {
  if (round < std::ssize(share.listed)) return share.listed[round];
  const auto bytes = std::min(cycle_bytes_, share.bytes - round * cycle_bytes_);
  if (bytes <= 0) return {};
  const auto& listed = share.total_listed;
  const auto in_proportion = [&](double amount, std::int64_t of_bytes) {
    return amount * static_cast<double>(of_bytes) / static_cast<double>(listed.bytes);
  };
  const auto place_of = [&](std::int64_t byte) -> std::int64_t {
    const double distance = in_proportion(static_cast<double>(listed.span.size()), byte);
    return listed.span.begin + std::llround(std::min(distance, static_cast<double>(share.owners->whole().end -
                                                                                   listed.span.begin)));
  };
  const auto begin = std::min(place_of(round * cycle_bytes_), share.owners->whole().end - 1);
  const auto end = std::max(place_of(round * cycle_bytes_ + bytes), begin + 1);
  return {{begin, end}, end, bytes, 1 + in_proportion(listed.pieces, bytes)};
}

// With more than two cycles, writes are asynchronous, and those are never sieved. Nor are the writes of a
// threaded program.
Work OmpioPlan::work_of(int aggregator, Window rounds, std::int64_t sampled) const {
  const auto& share = shares_[aggregator];
  Work work{.owners = share.owners};
  sampled = std::min(sampled, rounds.size());
  const double weight = static_cast<double>(rounds.size()) / static_cast<double>(sampled);
  Bytes spanned;
  for (std::int64_t sample = 0; sample < sampled; ++sample) {
    const auto [span, last_start, bytes, pieces] =
        cycle_of(share, rounds.begin + rounds.size() * sample / sampled);
    if (bytes == 0) continue;
    if (work.windows == 0) work.first = span;
    const bool sieves =
        !(writes_ && (rounds_ > 2 || is_threaded_)) && ompio_sieves(pieces, last_start - span.begin, bytes);
    const double calls =
        (sieves ? static_cast<double>(divide_up(span.size(), ompio_sieve)) : pieces) * weight;
    const Bytes moved = to_bytes(sieves ? span.size() : bytes) * weight;
    work.windows += weight;
    work.calls += calls;
    work.bytes += moved;
    work.selected += to_bytes(bytes) * weight;
    work.calls_with_holes += sieves ? calls : 0;
    work.bytes_with_holes += sieves ? moved : Bytes();
    spanned += to_bytes(span.size()) * weight;
  }
  if (spanned > work.bytes) work.stride = Bytes(std::ceil(spanned.value() / work.calls));
  return work;
}

}  // namespace forerun::model
