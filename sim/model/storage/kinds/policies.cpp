#include "model/storage/kinds/policies.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "core/random.hpp"
#include "core/text.hpp"

namespace forerun::model {
namespace {

constexpr Bytes smallest_stripe{64 << 10};

// `first` is the position among the targets of the file's first object.
void add_stripes(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                 std::span<const int> targets, std::uint64_t first) {
  const auto runs = call.is_scattered ? std::vector<ObjectRun>{{0, layout.count, call.bytes / layout.count}}
                    : call.stride > Bytes()
                        ? plan_strided(layout, call.offset, call.bytes, call.calls, call.stride)
                        : plan_stripes(layout, call.offset, call.bytes);
  for (const auto& run : runs) {
    auto& spread = spreads.emplace_back(Spread{std::vector<int>(run.count), run.bytes, layout});
    for (int i = 0; i < run.count; ++i)
      spread.targets[i] = targets[(first + (run.first + i * run.step) % layout.count) % targets.size()];
  }
}

}  // namespace

// As in Lustre's round-robin allocator, each file starts where the previous file's targets end. The start
// moves on by one more after each pass over the targets, so that wide files do not all start on one target.
// A logged file keeps its targets on a file system with as many targets as the logged one.
void place_stripes(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                   std::span<const int> targets) {
  const auto taken = call.file.place % (targets.size() * targets.size()) * layout.count;
  const auto next = call.file.first + taken + (layout.count == 1 ? 0 : taken / targets.size());
  const auto& logged = call.file.set->logged;
  const bool is_logged = logged.targets == std::ssize(targets) &&
                         call.file.index < std::ssize(logged.first_targets) &&
                         logged.first_targets[call.file.index] >= 0;
  add_stripes(spreads, call, layout, targets, is_logged ? logged.first_targets[call.file.index] : next);
}

// Each file starts one target after the previous file.
void place_blocks(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                  std::span<const int> targets) {
  add_stripes(spreads, call, layout, targets, call.file.first + call.file.place % targets.size());
}

// A hash of the file and the shard selects each shard's target. A run of calls, or a call of very many
// shards, is spread evenly.
void place_shards(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                  std::span<const int> targets) {
  if (call.calls > 1 || call.bytes >= layout.size * (16.0 * layout.count))
    return place_blocks(spreads, call, layout, targets);
  for (Bytes offset = call.offset; offset < call.end(); offset += spreads.back().bytes) {
    const auto shard = byte_count(offset) / byte_count(layout.size);
    spreads.push_back({{targets[key_of(call.file.id, shard) % targets.size()]},
                       std::min(call.end(), to_bytes((shard + 1) * byte_count(layout.size))) - offset,
                       layout});
  }
}

std::string fault_for_lfs(const Component& component) {
  constexpr int max_stripes = 2000;
  const auto& [end, size, count, pool] = component;
  if (!is_multiple(size, smallest_stripe) || size >= Bytes(0x1p32))
    return fmt::format(
        "Lustre takes a stripe size that is a multiple of 64 KiB and less than 4 GiB, and not {} B",
        format_integer(byte_count(size)));
  if (count > max_stripes) return "Lustre takes at most 2,000 stripes";
  if (end < Bytes::infinite() && !is_multiple(end, size))
    return fmt::format(
        "Lustre takes a component whose end is a multiple of its stripe size, and {} is not a "
        "multiple of {}",
        to_string(end), to_string(size));
  return {};
}

std::string fault_for_beegfs(const Component& component) {
  const Bytes size = component.stripe_size;
  if (component.end < Bytes::infinite()) return "BeeGFS has no progressive layouts";
  if (size < smallest_stripe || !std::has_single_bit(static_cast<std::uint64_t>(byte_count(size))))
    return fmt::format("BeeGFS takes a chunk size that is a power of two of at least 64 KiB, and not {} B",
                       format_integer(byte_count(size)));
  return {};
}

}  // namespace forerun::model
