#include "model/storage/server/layouts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::model {
namespace {

constexpr Bytes buffer_stripe{8 << 20};

int number_of_pool(const std::string& name, const StorageSettings& settings, const Location& where) {
  if (name.empty()) return 0;
  std::vector<std::string> names;
  for (const auto& pool : settings.pools) {
    names.push_back(pool.name);
    if (pool.name == name) return static_cast<int>(names.size());
  }
  throw Conflict(
      where, fmt::format("the platform's storage has no pool {}", name),
      names.empty() ? "forerun models storage-pool lists the keys of a pool" : suggest(name, names));
}

}  // namespace

bool has_own_layout(const FileSet& files) {
  return files.stripe_count != 0 || files.stripe_size > Bytes() || !files.components.empty() ||
         !files.pool.empty();
}

Layouts::Layouts(const StorageSettings& settings)
    : settings_(settings),
      usable_(settings.pools.size() + 1),
      buffers_(settings.burst_buffer ? settings.burst_buffer->count : 0) {
  for (int pool = 0; pool < std::ssize(usable_); ++pool) {
    for (int target = 0; target < settings.pool(pool).count; ++target) {
      if (!settings.pool(pool).failed.contains(target)) usable_[pool].push_back(target);
    }
  }
  std::iota(buffers_.begin(), buffers_.end(), 0);
}

// Logged stripes and the platform's own are narrowed to the targets that exist. Those of a user are not.
Layouts::Extent Layouts::resolve(Component component, const FileSet& files, const Location& where) const {
  auto& [end, size, count, pool_name] = component;
  const auto& policy = settings_.kind.layout;
  const auto& usual = settings_.layout.back();
  const bool is_chosen = policy.files_choose_stripes() && has_own_layout(files) && !files.logged.has_stripes;
  const bool is_size_chosen = size > Bytes() || files.stripe_size > Bytes();
  if (size == Bytes()) size = files.stripe_size > Bytes() ? files.stripe_size : usual.stripe_size;
  if (count == 0) count = files.stripe_count;
  const bool is_count_chosen = is_chosen && count != 0;
  if (count == 0) count = usual.stripe_count;
  const int pool = number_of_pool(pool_name.empty() ? files.pool : pool_name, settings_, where);
  const auto targets = static_cast<int>(usable_[pool].size());
  if (count > targets && is_count_chosen)
    throw Conflict(where, fmt::format("{} has {} stripes, and the {} has {}", files.title(), count,
                                      pool == 0 ? "file system" : "pool", format_count(targets, "target")));
  if (is_chosen && (is_size_chosen || settings_.stripe_warning.empty())) {
    if (const auto fault = policy.fault_of(component); !fault.empty())
      throw Conflict(where, fmt::format("the stripes of {} are not possible: {}", files.title(), fault));
  }
  return {end, {size, count == FileSet::all_targets ? targets : std::min(count, targets), pool}};
}

const std::vector<Layouts::Extent>& Layouts::extents_of(const FileSet& files, const Location& where) const {
  if (const auto known = extents_.find(&files); known != extents_.end()) return known->second;
  const bool has_choice = settings_.kind.layout.files_choose_stripes() && has_own_layout(files);
  std::vector<Extent> extents;
  for (const auto& component : !has_choice                ? settings_.layout
                               : files.components.empty() ? std::vector<Component>(1)
                                                          : files.components)
    extents.push_back(resolve(component, files, place_of(files, where)));
  return extents_[&files] = std::move(extents);
}

StripeLayout Layouts::layout_of(const File& file, const Location& where, Bytes offset) const {
  if (file.tier != FileSet::Tier::file_system)
    return {buffer_stripe,
            file.tier == FileSet::Tier::scratch ? 1 : std::max(1, static_cast<int>(buffers_.size()))};
  const auto& extents = extents_of(*file.set, where);
  return std::ranges::upper_bound(extents.begin(), extents.end() - 1, offset, {}, &Extent::end)->layout;
}

// A run of calls that are not consecutive is placed in the component in which it ends.
std::vector<Spread> Layouts::plan(const Call& call, NodeIndex node) const {
  std::vector<Spread> spreads;
  if (call.bytes == Bytes()) return spreads;
  if (call.file.tier == FileSet::Tier::scratch) return {{{node}, call.bytes, {call.bytes, 1}}};
  if (call.file.tier == FileSet::Tier::burst_buffer) {
    place_blocks(spreads, call, layout_of(call.file, call.where), buffers_);
    return spreads;
  }
  const auto place = [&](const Call& part, StripeLayout layout) {
    settings_.kind.layout.place(spreads, part, layout, usable_[layout.pool]);
  };
  if (!call.is_consecutive()) {
    place(call, layout_of(call.file, call.where, call.end() - Bytes(1)));
    return spreads;
  }
  Call part = call;
  for (const auto& [end, layout] : extents_of(*call.file.set, call.where)) {
    const Bytes until = std::min(end, call.end());
    if (until <= part.offset) continue;
    part.bytes = until - part.offset;
    place(part, layout);
    part.offset = until;
  }
  return spreads;
}

}  // namespace forerun::model
