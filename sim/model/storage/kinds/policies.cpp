#include "model/storage/kinds/policies.hpp"

#include "core/random.hpp"

namespace forerun::model {
namespace {

// `skipped` is the number of targets between the set's first target and this file's first target.
void add_stripes(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                 std::span<const int> targets, std::uint64_t skipped) {
  const auto first = (call.file.first + skipped) % targets.size();
  for (const auto& run : plan_stripes(layout, call.offset, call.bytes)) {
    auto& spread = spreads.emplace_back(Spread{std::vector<int>(run.count), run.bytes, layout});
    for (int step = 0; step < run.count; ++step)
      spread.targets[step] = targets[(first + (run.first + step) % layout.count) % targets.size()];
  }
}

}  // namespace

// As in Lustre's round-robin allocator, each file starts where the previous file's targets end. The start
// moves on by one more after each pass over the targets, so that wide files do not all start on one target.
void place_stripes(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                   std::span<const int> targets) {
  const auto taken = call.file.place % (targets.size() * targets.size()) * layout.count;
  add_stripes(spreads, call, layout, targets, taken + (layout.count == 1 ? 0 : taken / targets.size()));
}

// Each file starts one target after the previous file.
void place_blocks(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                  std::span<const int> targets) {
  add_stripes(spreads, call, layout, targets, call.file.place % targets.size());
}

// A hash of the file and the shard selects each shard's target. A call of very many shards is spread evenly.
void place_shards(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                  std::span<const int> targets) {
  if (call.bytes >= layout.size * (16.0 * layout.count)) return place_blocks(spreads, call, layout, targets);
  for (Bytes offset = call.offset; offset < call.end(); offset += spreads.back().bytes) {
    const auto shard = byte_count(offset) / byte_count(layout.size);
    spreads.push_back({{targets[key_of(call.file.id, shard) % targets.size()]},
                       std::min(call.end(), to_bytes((shard + 1) * byte_count(layout.size))) - offset,
                       layout});
  }
}

}  // namespace forerun::model
