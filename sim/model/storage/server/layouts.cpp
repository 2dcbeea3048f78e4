#include "model/storage/server/layouts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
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
  const bool has_choice = settings_.kind.layout.files_choose_stripes && has_own_layout(files);
  auto components = !has_choice                ? settings_.layout
                    : files.components.empty() ? std::vector<Component>(1)
                                               : files.components;
  const auto& default_component = settings_.layout.back();
  for (auto& [end, size, count, pool] : components) {
    if (size == Bytes())
      size = files.stripe_size > Bytes() ? files.stripe_size : default_component.stripe_size;
    if (count == 0) count = files.stripe_count != 0 ? files.stripe_count : default_component.stripe_count;
    if (count == FileSet::all_targets) count = static_cast<int>(usable_.size());
    if (count > std::ssize(usable_))
      throw Conflict(files.where.source != nullptr ? files.where : where,
                     fmt::format("{} has {} stripes, and the file system has {}", files.title(), count,
                                 format_count(std::ssize(usable_), "target")));
  }
  return components;
}

StripeLayout Layouts::layout_of(const File& file, const Location& where) const {
  if (file.tier != FileSet::Tier::file_system)
    return {buffer_stripe, std::max(1, static_cast<int>(buffers_.size()))};
  const auto last = components_of(*file.set, where).back();
  return {last.stripe_size, last.stripe_count};
}

std::vector<Spread> Layouts::plan(const Call& call, NodeIndex node) {
  std::vector<Spread> spreads;
  if (call.bytes == Bytes()) return spreads;
  if (call.file.tier == FileSet::Tier::scratch) return {{{node}, call.bytes, {call.bytes, 1}}};
  if (call.file.tier == FileSet::Tier::burst_buffer) {
    place_blocks(spreads, call, layout_of(call.file, call.where), buffers_);
    return spreads;
  }
  Call part = call;
  for (const auto& [end, size, count, pool] : components_of(*call.file.set, call.where)) {
    const Bytes until = std::min(end, call.end());
    if (until <= part.offset) continue;
    note_layout(call.file, count);
    note_narrow_call(call, node, {size, count});
    if (end < Bytes::infinite()) in_early_components_ += until - part.offset;
    part.bytes = until - part.offset;
    settings_.kind.layout.place(spreads, part, {size, count}, usable_);
    part.offset = until;
  }
  for (const auto& spread : spreads) {
    for (const int target : spread.targets) is_target_used_[target] = true;
  }
  return spreads;
}

// Collects what the warnings and the remedies need to know about a file's stripes.
void Layouts::note_layout(const File& file, int stripes) {
  const auto& files = *file.set;
  if (!settings_.kind.layout.files_choose_stripes) {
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

// Nodes that share a file may all queue at the same few targets, if a call covers less than two passes over
// the file's targets.
void Layouts::note_narrow_call(const Call& call, NodeIndex node, StripeLayout layout) {
  if (layout.count == 1 || call.bytes >= layout.size * (2.0 * layout.count)) return;
  const auto [file, other] = std::exchange(latest_narrow_call_, {call.file.id, node});
  may_form_convoys_ |= file == call.file.id && other != node;
}

Remedy Layouts::faster_targets(const std::string& parameter) const {
  const auto& targets = settings_.targets;
  if (parameter.ends_with("iops")) return set_option(parameter, targets.iops.value_or(Frequency()) * 2);
  if (parameter.ends_with("seek")) return set_option(parameter, targets.seek / 2);
  return set_option(parameter, (parameter.ends_with("read") ? targets.read : targets.write) * 2);
}

// More servers help only if the files will spread over them.
void Layouts::refine_remedies(Bottlenecks& bottlenecks) const {
  const auto used_targets = std::ranges::count(is_target_used_, true);
  const auto widen = stripes_seen_ <= std::ssize(usable_) ? wider_stripes_ : Remedy();
  for (auto& bottleneck : bottlenecks) {
    auto& resource = bottleneck.resource;
    if (resource.remedy != settings_.targets.more) continue;
    if (used_targets == std::ssize(usable_)) {
      resource.remedy.add(widen);
      if (may_form_convoys_) resource.remedy = faster_targets(resource.parameter);
      continue;
    }
    resource.cause += fmt::format(", with only {} of {} targets in use", used_targets, usable_.size());
    resource.remedy = widen;
  }
}

std::vector<std::string> Layouts::warnings() const {
  if (ignored_.empty()) return {};
  return {fmt::format("the stripes of {} have no effect: only Lustre lets a file choose them", ignored_)};
}

}  // namespace forerun::model
