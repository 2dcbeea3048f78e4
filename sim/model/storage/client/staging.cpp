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
  const Bytes chunk_size =
      goes_by_shards ? std::min(read.bytes, settings_.layout.front().stripe_size) : read.bytes;
  const auto chunks = std::min<std::int64_t>(max_simulated, std::llround(std::ceil(read.bytes / chunk_size)));
  read.times *= read.bytes / chunk_size / static_cast<double>(chunks);
  read.bytes = chunk_size;
  for (std::int64_t i = 0; i < chunks; ++i, read.offset += chunk_size) {
    Call write = read;
    write.file.tier = FileSet::Tier::scratch;
    write.writes = true;
    Latch read_and_write;
    servers_.move(client, read, true).start(read_and_write.hold());
    servers_.move(client, write, false).start(read_and_write.hold());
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
  Call read{.file = first,
            .bytes = Bytes(std::ceil(bytes_per_node.value() / static_cast<double>(count))),
            .follows_on = true,
            .times = static_cast<double>(count) / static_cast<double>(simulated),
            .where = where};
  const auto [entry, is_new] = progress_.try_emplace({&files, node, client.jobs_before});
  auto& progress = entry->second;
  if (is_new) {
    servers_.tier_of({.set = &files, .tier = FileSet::Tier::scratch}, where)
        .fill(node, bytes_per_node, files.where.source != nullptr ? files.where : where,
              "the files of " + files.title());
    progress.began = engine_.now();
    bytes_ += bytes_per_node;
  }
  const Callback end = progress.copied.hold();
  while (progress.next < simulated && !engine_.is_cancelled(client.owner)) {
    const auto index = (node * simulated + progress.next++) % files.count;
    read.file.place = first.place + index;
    read.file.id = key_of(first.id, index);
    co_await metadata_.ask(client, read.file, FileAction::lookup, read.times);
    co_await copy(client, read);
    time_ = std::max(time_, engine_.now() - progress.began);
  }
  end();
  co_await progress.copied;
}

}  // namespace forerun::model
