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
  const Bytes piece =
      goes_by_shards ? std::min(read.bytes, settings_.layout.front().stripe_size) : read.bytes;
  const auto pieces = std::min<std::int64_t>(max_simulated, std::llround(std::ceil(read.bytes / piece)));
  read.times *= read.bytes / piece / static_cast<double>(pieces);
  read.bytes = piece;
  for (std::int64_t i = 0; i < pieces; ++i, read.offset += piece) {
    Call write = read;
    write.file.tier = FileSet::Tier::scratch;
    write.writes = true;
    Latch both;
    servers_.move(client, read, true).start(both.hold());
    servers_.move(client, write, false).start(both.hold());
    co_await both;
  }
}

Task Staging::stage(Client client, File first, Location where) {
  const auto& files = *first.set;
  const NodeIndex node = client.endpoint.node;
  const bool is_share = files.staging == FileSet::Staging::share;
  const auto count = is_share ? divide_up<std::int64_t>(files.count, client.nodes) : files.count;
  const Bytes all = files.size * static_cast<double>(files.count) / (is_share ? client.nodes : 1);
  const auto simulated = std::min(count, max_simulated);
  Call read{.file = first,
            .bytes = Bytes(std::ceil(all.value() / static_cast<double>(count))),
            .follows_on = true,
            .times = static_cast<double>(count) / static_cast<double>(simulated),
            .where = where};
  const auto [entry, is_new] = progress_.try_emplace({&files, node, client.jobs_before});
  auto& job = entry->second;
  if (is_new) {
    servers_.tier_of({.set = &files, .tier = FileSet::Tier::scratch}, where)
        .fill(node, all, files.where.source != nullptr ? files.where : where,
              "the files of " + files.title());
    job.began = engine_.now();
    bytes_ += all;
  }
  const Callback end = job.copied.hold();
  while (job.next < simulated && !engine_.is_cancelled(client.owner)) {
    const auto index = (node * simulated + job.next++) % files.count;
    read.file.place = first.place + index;
    read.file.id = key_of(first.id, index);
    co_await metadata_.ask(client, read.file, FileAction::lookup, read.times);
    co_await copy(client, read);
    time_ = std::max(time_, engine_.now() - job.began);
  }
  end();
  co_await job.copied;
}

}  // namespace forerun::model
