#include "model/storage/server/layouts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "result/remedy.hpp"

namespace forerun::model {
namespace {

constexpr Bytes buffer_stripe{8 << 20};

bool has_own_layout(const FileSet& files) {
  return files.stripe_count != 0 || files.stripe_size > Bytes() || !files.components.empty();
}

}  // namespace

Layouts::Layouts(const StorageSettings& settings)
    : settings_(settings),
      buffers_(settings.burst_buffer ? settings.burst_buffer->count : 0),
      is_target_used_(settings.targets.count) {
  for (int target = 0; target < settings.targets.count; ++target) {
    if (!settings.targets.failed.contains(target)) usable_.push_back(target);
  }
  std::iota(buffers_.begin(), buffers_.end(), 0);
}

std::vector<Component> Layouts::components_of(const FileSet& files, const Location& where) const {
  const bool has_choice = settings_.kind.files_choose_stripes && has_own_layout(files);
  auto all = !has_choice                ? settings_.layout
             : files.components.empty() ? std::vector<Component>(1)
                                        : files.components;
  const auto& usual = settings_.layout.back();
  for (auto& [end, size, count] : all) {
    if (size == Bytes()) size = files.stripe_size > Bytes() ? files.stripe_size : usual.stripe_size;
    if (count == 0) count = files.stripe_count != 0 ? files.stripe_count : usual.stripe_count;
    if (count == FileSet::all_targets) count = static_cast<int>(usable_.size());
    if (count > std::ssize(usable_))
      throw Conflict(files.where.source != nullptr ? files.where : where,
                     fmt::format("{} has {} stripes, and the file system has {}", files.title(), count,
                                 counted(std::ssize(usable_), "target")));
  }
  return all;
}

StripeLayout Layouts::layout_of(const File& file, const Location& where) const {
  if (file.tier != FileSet::Tier::file_system)
    return {buffer_stripe, std::max(1, static_cast<int>(buffers_.size()))};
  const auto last = components_of(*file.set, where).back();
  return {last.stripe_size, last.stripe_count};
}

// Successive files start where the last one's targets end, as Lustre's round-robin allocator has it. It moves
// on by one with each lap, so that wide files do not all start on one target.
void Layouts::add_stripes(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                          std::span<const int> pool) const {
  const bool rotates = !settings_.kind.files_choose_stripes || call.file.tier != FileSet::Tier::file_system;
  const auto taken = call.file.place % (pool.size() * pool.size()) * (rotates ? 1 : layout.count);
  const auto first =
      (call.file.first + taken + (rotates || layout.count == 1 ? 0 : taken / pool.size())) % pool.size();
  for (const auto& run : plan_stripes(layout, call.offset, call.bytes)) {
    auto& spread = spreads.emplace_back(Spread{std::vector<int>(run.count), run.bytes, layout});
    for (int step = 0; step < run.count; ++step)
      spread.targets[step] = pool[(first + (run.first + step) % layout.count) % pool.size()];
  }
}

std::vector<Spread> Layouts::plan(const Call& call, NodeIndex node) {
  std::vector<Spread> spreads;
  if (call.bytes == Bytes()) return spreads;
  if (call.file.tier == FileSet::Tier::scratch) return {{{node}, call.bytes, {call.bytes, 1}}};
  if (call.file.tier == FileSet::Tier::burst_buffer) {
    add_stripes(spreads, call, layout_of(call.file, call.where), buffers_);
    return spreads;
  }
  Call part = call;
  for (const auto& [end, size, count] : components_of(*call.file.set, call.where)) {
    const Bytes until = std::min(end, call.end());
    if (until <= part.offset) continue;
    note_layout(call.file, count);
    note_width(call, node, {size, count});
    if (end < Bytes::infinite()) in_early_components_ += until - part.offset;
    // Very many shards fall about evenly.
    const bool is_hashed = settings_.kind.hashes_shards && call.bytes < size * (16.0 * count);
    for (; is_hashed && part.offset < until; part.offset += spreads.back().bytes) {
      const auto shard = count_of(part.offset) / count_of(size);
      spreads.push_back({{usable_[key_of(call.file.id, shard) % usable_.size()]},
                         std::min(until, bytes_of((shard + 1) * count_of(size))) - part.offset,
                         {size, count}});
    }
    part.bytes = until - part.offset;
    add_stripes(spreads, part, {size, count}, usable_);
    part.offset = until;
  }
  for (const auto& spread : spreads) {
    for (const int target : spread.targets) is_target_used_[target] = true;
  }
  return spreads;
}

void Layouts::note_layout(const File& file, int stripes) {
  const auto& files = *file.set;
  if (!settings_.kind.files_choose_stripes) {
    if (ignored_.empty() && has_own_layout(files)) ignored_ = files.title();
    return;
  }
  if (stripes_seen_ > std::ssize(usable_) || !files_seen_.insert(file.id).second) return;
  stripes_seen_ += stripes;
  if (files.stripe_count > 0 && files.paths.empty()) {
    wider_stripes_ = set_option("workload.files." + files.name + ".stripe.count", "all");
  } else if (files.stripe_count == 0 && settings_.layout.front().stripe_count != FileSet::all_targets) {
    wider_stripes_ = set_option("platform.storage.stripe.count", "all");
  }
}

// Nodes that share a file, in calls that would not span twice its targets, may all queue at the same few.
void Layouts::note_width(const Call& call, NodeIndex node, StripeLayout layout) {
  if (layout.count == 1 || call.bytes >= layout.size * (2.0 * layout.count)) return;
  const auto [file, other] = std::exchange(latest_narrow_call_, {call.file.id, node});
  may_form_convoys_ |= file == call.file.id && other != node;
}

std::string Layouts::faster_targets(const std::string& parameter) const {
  const auto& targets = settings_.targets;
  if (parameter.ends_with("iops")) return set_option(parameter, targets.iops.value_or(Frequency()) * 2);
  if (parameter.ends_with("seek")) return set_option(parameter, targets.seek / 2);
  return set_option(parameter, (parameter.ends_with("read") ? targets.read : targets.write) * 2);
}

// More servers help only files that will spread over them.
void Layouts::refine(std::vector<Bottleneck>& bottlenecks) const {
  const auto used = std::ranges::count(is_target_used_, true);
  const auto widen = stripes_seen_ <= std::ssize(usable_) ? wider_stripes_ : "";
  for (auto& limit : bottlenecks) {
    auto& resource = limit.resource;
    if (resource.remedy != settings_.targets.more) continue;
    if (used == std::ssize(usable_)) {
      if (!widen.empty()) resource.remedy += " " + widen;
      if (may_form_convoys_) resource.remedy = faster_targets(resource.parameter);
      continue;
    }
    resource.subject += fmt::format(" ({} of {} are in use)", used, usable_.size());
    resource.remedy = widen;
  }
}

std::vector<std::string> Layouts::warnings() const {
  if (ignored_.empty()) return {};
  return {fmt::format("the stripes of {} have no effect: only Lustre lets a file choose them", ignored_)};
}

}  // namespace forerun::model
