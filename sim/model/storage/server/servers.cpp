#include "model/storage/server/servers.hpp"

#include <fmt/core.h>

#include "core/error.hpp"

namespace forerun::model {

Servers::Servers(const StorageSettings& settings, FlowEngine& engine, Network& network)
    : layouts_(settings), locks_(settings, engine) {
  tiers_[0].emplace(settings.targets, settings, engine, network);
  if (settings.scratch) tiers_[1].emplace(*settings.scratch, settings, engine, network);
  if (settings.burst_buffer) tiers_[2].emplace(*settings.burst_buffer, settings, engine, network);
}

Targets& Servers::tier_of(const File& file, const Location& where) {
  if (auto& tier = tiers_.at(static_cast<std::size_t>(file.tier))) return *tier;
  const auto* name = file.tier == FileSet::Tier::scratch ? "scratch" : "burst_buffer";
  throw Conflict(file.set->where.source != nullptr ? file.set->where : where,
                 fmt::format("{} needs storage.{}, which the platform lacks", file.set->title(), name),
                 "forerun models storage-tiers lists its keys");
}

Servers::Plan Servers::plan(const Client& client, const Call& call, bool takes_locks) {
  tier_of(call.file, call.where);
  Plan plan{layouts_.plan(call, client.endpoint.node)};
  if (takes_locks && call.writes) plan.is_contended = locks_.conflicts(client, call, plan.spreads);
  return plan;
}

Task Servers::move(Client client, Call call, Plan plan, bool waits) {
  auto& targets = tier_of(call.file, call.where);
  Latch parts;
  for (std::size_t i = 0; i < plan.spreads.size(); ++i) {
    if (!plan.is_contended.empty() && plan.is_contended[i])
      locks_.queue_for_lock(call, plan.spreads[i], parts.hold(), client.owner);
    targets.move(client, call, std::move(plan.spreads[i]), waits && i == 0).start(parts.hold());
  }
  co_await parts;
}

void Servers::add_bottlenecks(Bottlenecks& bottlenecks) const {
  for (const auto& tier : tiers_) {
    if (tier) bottlenecks.push_back(tier->bottleneck());
  }
}

}  // namespace forerun::model
