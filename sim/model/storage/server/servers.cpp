#include "model/storage/server/servers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace forerun::model {

Servers::Servers(const StorageSettings& settings, FlowEngine& engine, Network& network)
    : settings_(settings),
      engine_(engine),
      layouts_(settings),
      locks_(settings, engine),
      advice_(settings, layouts_),
      cache_(settings.server_cache),
      buffer_space_(engine) {
  for (int pool = 0; pool <= std::ssize(settings.pools); ++pool)
    pools_.emplace_back(settings.pool(pool), settings, engine, network);
  if (settings.scratch) scratch_.emplace(*settings.scratch, settings, engine, network);
  if (settings.burst_buffer) buffer_.emplace(*settings.burst_buffer, settings, engine, network);
}

void Servers::require_tier(const File& file, const Location& where) const {
  const bool is_scratch = file.tier == FileSet::Tier::scratch;
  if (file.tier == FileSet::Tier::file_system || (is_scratch ? scratch_ : buffer_)) return;
  throw Conflict(place_of(*file.set, where),
                 fmt::format("{} needs storage.{}, which the platform lacks", file.set->title(),
                             is_scratch ? "scratch" : "burst_buffer"),
                 "forerun models storage-tiers lists its keys");
}

Targets& Servers::targets_of(const File& file, const Spread& spread) {
  if (file.tier == FileSet::Tier::file_system) return pools_[spread.layout.pool];
  return (file.tier == FileSet::Tier::scratch ? scratch_ : buffer_).value();
}

Servers::Plan Servers::plan(const Client& client, const Call& call, bool takes_locks) {
  require_tier(call.file, call.where);
  Plan plan{layouts_.plan(call, client.endpoint.node)};
  if (takes_locks && call.writes) plan.is_contended = locks_.conflicts(client, call, plan.spreads);
  return plan;
}

// Returns whether the servers' caches held all of the call's data. They hold it afterwards.
bool Servers::use_cache(const Client& client, const Call& call) {
  constexpr std::size_t max_segments = 1 << 19;  // about 120 MB of the simulator's memory
  if (settings_.server_cache == Bytes()) return false;
  const auto pages = pages_of(call.packed_offset(), call.bytes);
  const bool is_held = !call.writes && cache_.first_missing({call.file.id}, pages) == pages.end;
  cache_.keep({call.file.id}, pages, client.weight);
  while (cache_.segments() > max_segments) cache_.forget_oldest();
  return is_held;
}

Task Servers::move(Client client, Call call, Plan plan) {
  const bool drains = call.writes && call.file.tier == FileSet::Tier::burst_buffer && settings_.drains_buffer;
  return drains ? write_to_buffer(client, call) : move_spreads(client, call, std::move(plan));
}

Task Servers::move_spreads(Client client, Call call, Plan plan) {
  advice_.note(call, plan.spreads);
  if (call.file.tier == FileSet::Tier::file_system) {
    if (const auto& extents = layouts_.extents_of(*call.file.set, call.where); extents.size() > 1)
      in_early_components_ += std::clamp(extents.end()[-2].end - call.offset, Bytes(), call.bytes);
    const bool is_in_cache = use_cache(client, call);
    const double writers = call.writes ? locks_.writers_of(call.file) : 1;
    for (auto& spread : plan.spreads) {
      spread.is_in_cache = is_in_cache;
      spread.slowdown =
          1 + settings_.sharing_cost * std::max(0.0, std::round(std::log2(writers / spread.layout.count)));
    }
  }
  Latch parts;
  for (std::size_t i = 0; i < plan.spreads.size(); ++i) {
    auto& spread = plan.spreads[i];
    if (!plan.is_contended.empty() && plan.is_contended[i])
      locks_.queue_for_lock(call, spread, parts.hold(), client.owner);
    auto& targets = targets_of(call.file, spread);
    targets.move(client, call, std::move(spread), i == 0).start(parts.hold());
  }
  co_await parts;
}

Task Servers::write_to_buffer(Client client, Call call) {
  const Bytes size = settings_.burst_buffer.value().size;
  const Bytes largest_piece(std::ceil(size.value() / 8));
  for (Bytes done; done < call.bytes; done += largest_piece) {
    const Call piece = call.part(done, std::min(largest_piece, call.bytes - done));
    co_await buffer_space_.take({0, piece.bytes.value(), size.value()});
    co_await move_spreads(client, piece, plan(client, piece, false));
    drain(client, piece).start();
  }
}

Task Servers::drain(Client client, Call call) {
  undrained_ += call.bytes;
  call.is_awaited = call.is_scattered = false;
  Route route;
  for (const bool writes : {false, true}) {
    Call side = call;
    side.writes = writes;
    if (writes) side.file.tier = FileSet::Tier::file_system;
    const auto spreads = layouts_.plan(side, client.endpoint.node);
    advice_.note(side, spreads);
    for (const auto& spread : spreads)
      targets_of(side.file, spread)
          .add_to_route(side, spread, spread.bytes * static_cast<double>(spread.targets.size()) / call.bytes,
                        route);
  }
  route.merge_repeated_links();
  Latch copied;
  engine_.transfer(engine_.now(), route, call.bytes, copied.hold());
  co_await copied;
  undrained_ -= call.bytes;
  drained_at_ = engine_.elapsed();
  buffer_space_.give_back(0, call.bytes.value());
}

void Servers::add_bottlenecks(Bottlenecks& bottlenecks) const {
  for (const auto& pool : pools_) pool.add_bottlenecks(bottlenecks);
  for (const auto* tier : {&scratch_, &buffer_}) {
    if (*tier) (*tier)->add_bottlenecks(bottlenecks);
  }
}

}  // namespace forerun::model
