#include "model/storage/client/staging.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/random.hpp"

namespace forerun::model {
namespace {

constexpr std::int64_t max_simulated = 64;

}  // namespace

// Linux's readahead is too small to read from several targets at once, so such a client copies stripe by
// stripe.
Task Staging::copy(Client client, Call read) {
  const bool goes_by_shards =
      settings_.kind.readahead.algorithm == ReadaheadPolicy::Algorithm::linux_windows &&
      read.file.tier == FileSet::Tier::file_system;
  const Bytes total = read.bytes;
  const Bytes chunk_size =
      goes_by_shards ? std::min(read.each(), settings_.layout.front().stripe_size) : read.each();
  const Bytes step = Bytes(std::ceil(chunk_size.value())) * std::ceil(total / chunk_size / max_simulated);
  for (; read.offset < total; read.offset += step) {
    read.bytes = std::min(step, total - read.offset);
    read.calls = std::max(1.0, std::round(read.bytes / chunk_size));
    Call write = read;
    write.file.tier = FileSet::Tier::scratch;
    write.writes = true;
    write.is_awaited = false;
    Latch read_and_write;
    servers_.move(client, read).start(read_and_write.hold());
    servers_.move(client, write).start(read_and_write.hold());
    co_await read_and_write;
  }
}

Task Staging::stage(Client client, File first, Location where) {
  const auto& files = *first.set;
  const NodeIndex node = client.endpoint.node;
  const bool is_share = files.staging == FileSet::Staging::share;
  const auto count = is_share ? divide_up<std::int64_t>(files.count, client.nodes) : files.count;
  const Bytes bytes_per_node = files.size * static_cast<double>(files.count) / (is_share ? client.nodes : 1);
  const auto simulated = std::min(count, max_simulated);
  const double files_per_call = static_cast<double>(count) / static_cast<double>(simulated);
  Call read{.file = first,
            .bytes = Bytes(std::ceil(bytes_per_node.value() / static_cast<double>(simulated))),
            .follows_on = true,
            .calls = files_per_call,
            .where = where,
            .bypasses_cache = true};
  const auto [entry, is_new] = progress_.try_emplace({&files, node, client.jobs_before});
  auto& progress = entry->second;
  if (is_new) {
    servers_.require_tier({.set = &files, .tier = FileSet::Tier::scratch}, where);
    capacity_.fill_scratch(node, bytes_per_node, place_of(files, where), "the files of " + files.title());
    progress.began = engine_.now();
    bytes_ += bytes_per_node;
  }
  const Callback end = progress.copied.hold();
  while (progress.next < simulated && !engine_.is_cancelled(client.owner)) {
    const auto index = (node * simulated + progress.next++) % files.count;
    read.file.place = first.place + index;
    read.file.id = key_of(first.id, index);
    co_await metadata_.ask(client, read.file, FileAction::lookup, 1, files_per_call);
    co_await copy(client, read);
    time_ = std::max(time_, engine_.now() - progress.began);
  }
  end();
  co_await progress.copied;
}

}  // namespace forerun::model
