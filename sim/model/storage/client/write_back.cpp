#include "model/storage/client/write_back.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "fabric/pause.hpp"

namespace forerun::model {
namespace {

// A real client holds a partial request for seconds. Sending it after a short pause differs only in when the
// servers get a little data, and leaves nothing behind at the end of a run.
constexpr Seconds idle_time{1e-3};

}  // namespace

WriteBack::WriteBack(const StorageSettings& settings, FlowEngine& engine, Servers& servers)
    : settings_(settings),
      engine_(engine),
      servers_(servers),
      quotas_(engine),
      clients_(engine.links().add_family("file-system clients' caches", client_resource(settings))) {}

// The client's limit for the whole node applies to what it takes into its cache, as well as to what it sends.
Task WriteBack::copy(Client client, const File& file, Bytes bytes) {
  const auto& limits = settings_.client;
  const bool is_local = file.tier == FileSet::Tier::scratch;
  Route route{.cap = is_local ? limits.cached_rate : std::min(limits.cached_rate, limits.rate)};
  if (is_local || !limits.bandwidth) {
    co_await Pause(engine_, bytes / route.cap);
    co_return;
  }
  route.add(clients_.at(client.endpoint.node, *limits.bandwidth));
  Latch copied;
  engine_.transfer(engine_.now(), route, bytes, copied.hold(), client.owner);
  co_await copied;
}

Quotas::Claim WriteBack::claim_for_targets(const Client& client, const File& file, StripeLayout layout,
                                           int first_target) {
  const NodeIndex node = client.endpoint.node;
  if (file.tier != FileSet::Tier::file_system) return {key_of(node, -1), 0, HUGE_VAL};
  const Bytes per_target = settings_.client.dirty_per_target;
  const Bytes reach = settings_.kind.locking.reach.value_or(Bytes());
  if (reach > Bytes() && servers_.writers_of(file) > 1)
    return {key_of(file.id, node), 0, (std::min(reach, per_target) * layout.count).value()};
  // Files with one stripe share the limit of their target. Wider files share one with those of the same
  // width.
  const int target = layout.count == 1 ? first_target : -1;
  return {key_of(node, layout.pool, layout.count, target), 0, (per_target * layout.count).value()};
}

WriteBack::Backlog* WriteBack::find(std::uint64_t file, NodeIndex node) {
  const auto nodes = backlogs_.find(file);
  if (nodes == backlogs_.end()) return nullptr;
  const auto backlog = nodes->second.find(node);
  return backlog == nodes->second.end() ? nullptr : &backlog->second;
}

void WriteBack::forget_if_clean(std::uint64_t file, NodeIndex node) {
  const Backlog* backlog = find(file, node);
  if (backlog->copying > 0 || backlog->batch != nullptr || backlog->is_watched || !backlog->unsent.empty())
    return;
  backlogs_[file].erase(node);
  if (backlogs_[file].empty()) backlogs_.erase(file);
  files_of_node_[node].erase(file);
  if (files_of_node_[node].empty()) files_of_node_.erase(node);
}

// A long write is copied in pieces, so that the first is on its way while the others are copied.
Task WriteBack::write(Client client, Call call, int first_target) {
  const NodeIndex node = client.endpoint.node;
  const auto& file = call.file;
  const auto layout = servers_.layouts().layout_of(file, call.where, call.offset);
  const Bytes full = settings_.request_size * layout.count;
  call.is_awaited = false;
  for (Bytes done; done < call.bytes;) {
    auto for_targets = claim_for_targets(client, file, layout, first_target);
    Quotas::Claim for_node{settings_.cache_key(node, file), 0, settings_.cache_for(file).dirty.value()};
    const Bytes limit(std::min(for_targets.limit, for_node.limit));
    const Bytes size = std::min(
        {call.bytes - done, Bytes(std::ceil(limit.value() / 4)), full * std::ceil(call.bytes / full / 8)});
    for_targets.amount = for_node.amount = size.value();
    for (const auto& claim : {for_targets, for_node}) {
      if (quotas_.try_take(claim)) continue;
      if (Backlog* backlog = find(file.id, node)) release_all(*backlog);
      co_await quotas_.take(claim);
    }
    auto& backlog = backlogs_[file.id][node];
    files_of_node_[node].insert(file.id);
    backlog.client = client;
    backlog.limit = limit;
    ++backlog.copying;
    co_await copy(client, file, size);
    --backlog.copying;
    add(backlog, {call.part(done, size), for_targets.key}, full);
    done += size;
    call.follows_on = true;
  }
}

void WriteBack::add(Backlog& backlog, Extent extent, Bytes full) {
  auto& call = extent.call;
  if (call.is_consecutive()) call.calls = 1;
  dirty_ += call.bytes;
  backlog.written += call.bytes;
  backlog.low = std::min(backlog.low, call.offset);
  backlog.high = std::max(backlog.high, call.end());

  // The ranks of a node interleave their writes to a file, so the write to merge with may not be the latest.
  constexpr std::ptrdiff_t max_merge_candidates = 256;
  auto& unsent = backlog.unsent;
  const auto candidates = std::ranges::subrange(
      unsent.rbegin(), unsent.rbegin() + std::min(std::ssize(unsent), max_merge_candidates));
  const auto adjacent = std::ranges::find_if(candidates, [&](const Extent& queued) {
    return queued.call.end() == call.offset && queued.call.is_consecutive() && call.is_consecutive() &&
           queued.quota == extent.quota && queued.call.bytes + call.bytes <= backlog.limit / 2;
  });
  Extent& merged = adjacent == candidates.end() ? unsent.emplace_back(extent) : *adjacent;
  if (adjacent != candidates.end()) merged.call.bytes += call.bytes;
  if (!merged.is_released) backlog.held += call.bytes;

  if (backlog.held >= backlog.limit / 4) return release_all(backlog);
  if (merged.call.bytes >= full && !std::exchange(merged.is_released, true)) {
    backlog.held -= merged.call.bytes;
    if (backlog.batch == nullptr) drain(backlog).start();
  }
  if (backlog.held > Bytes() && !std::exchange(backlog.is_watched, true))
    release_when_idle(call.file.id, backlog.client.endpoint.node).start();
}

void WriteBack::release_all(Backlog& backlog) {
  for (auto extent = backlog.unsent.rbegin(); backlog.held > Bytes(); ++extent) {
    if (!std::exchange(extent->is_released, true)) backlog.held -= extent->call.bytes;
  }
  if (backlog.batch == nullptr && !backlog.unsent.empty()) drain(backlog).start();
}

// If a copy is under way, its end starts another watch.
Task WriteBack::release_when_idle(std::uint64_t file, NodeIndex node) {
  auto& backlog = *find(file, node);
  for (Bytes seen(-1); backlog.held > Bytes() && std::exchange(seen, backlog.written) != backlog.written;)
    co_await Pause(engine_, idle_time);
  backlog.is_watched = false;
  if (backlog.copying == 0) release_all(backlog);
  forget_if_clean(file, node);
}

// Sends the released extents, up to about `most` bytes. Returns false if there are none.
bool WriteBack::add_to_batch(Backlog& backlog, Bytes most) {
  std::vector<Extent> extents;
  Bytes bytes;
  std::erase_if(backlog.unsent, [&](const Extent& extent) {
    if (!extent.is_released || (!extents.empty() && bytes + extent.call.bytes > most)) return false;
    bytes += extents.emplace_back(extent).call.bytes;
    return true;
  });
  Batch& batch = *backlog.batch;
  batch.bytes += bytes;
  for (auto& extent : extents) {
    extent.call.streams = extent.call.bytes / batch.bytes;
    send(backlog.client, extent).start(batch.sent.hold());
  }
  return !extents.empty();
}

// A batch is at most half of the limit, so that writers can fill the other half in the meantime.
Task WriteBack::drain(Backlog& backlog) {
  const auto file = backlog.unsent.front().call.file.id;
  Batch batch;
  backlog.batch = &batch;
  while (add_to_batch(backlog, backlog.limit / 2)) {
    co_await batch.sent;
    backlog.sent += std::exchange(batch.bytes, Bytes());
    std::erase_if(backlog.syncs, [&](const auto& sync) {
      if (sync.first <= backlog.sent) engine_.at(engine_.now(), sync.second);
      return sync.first <= backlog.sent;
    });
  }
  backlog.batch = nullptr;
  forget_if_clean(file, backlog.client.endpoint.node);
}

Task WriteBack::send(Client client, Extent extent) {
  const auto& call = extent.call;
  client.owner = no_owner;  // Dirty data reaches the servers even if its job is cancelled.
  co_await servers_.move(client, call);
  dirty_ -= call.bytes;
  drained_at_ = engine_.elapsed();
  for (const auto key : {extent.quota, settings_.cache_key(client.endpoint.node, call.file)})
    quotas_.give_back(key, call.bytes.value());
}

// A sync does not wait for the current batch before it sends the rest, which may be for idle targets.
Task WriteBack::sync(NodeIndex node, std::uint64_t file) {
  Backlog* backlog = find(file, node);
  if (backlog == nullptr || backlog->sent == backlog->written) co_return;
  Latch sent;
  backlog->syncs.emplace_back(backlog->written, sent.hold());
  release_all(*backlog);
  if (backlog->batch != nullptr) add_to_batch(*backlog, Bytes::infinite());
  co_await sent;
}

Task WriteBack::sync_others(NodeIndex node, Call read) {
  Latch sent;
  for (const auto& [holder, backlog] : backlogs_.at(read.file.id)) {
    if (holder != node && backlog.low < read.end() && backlog.high > read.offset)
      sync(holder, read.file.id).start(sent.hold());
  }
  co_await sent;
}

Task WriteBack::sync_node(NodeIndex node) {
  Latch sent;
  for (const auto file : files_of_node_.at(node)) sync(node, file).start(sent.hold());
  co_await sent;
}

}  // namespace forerun::model
