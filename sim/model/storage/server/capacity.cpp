#include "model/storage/server/capacity.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::model {

// What a burst buffer drains ends up in the file system.
bool Capacity::is_limited(const File& file) const {
  if (file.tier == FileSet::Tier::scratch) return settings_.scratch.has_value();
  if (file.tier == FileSet::Tier::burst_buffer && !settings_.drains_buffer)
    return settings_.burst_buffer.has_value();
  const auto has_limit = [](const TargetSettings& pool) { return pool.size < Bytes::infinite(); };
  return has_limit(settings_.targets) || std::ranges::any_of(settings_.pools, has_limit);
}

void Capacity::require_room(const TargetSettings& tier, NodeIndex node, Bytes filled, const Space& space) {
  if (filled <= tier.size) return;
  const bool is_scratch = tier.count == 0;
  const auto holder = is_scratch              ? fmt::format("the scratch disk of node {}", node)
                      : tier.first_server > 0 ? "the burst buffer"
                      : tier.name.empty()     ? "the file system"
                                              : "the pool " + tier.name;
  throw Conflict(
      space.where,
      fmt::format("with {}, {} would hold at least {}, and {}size {} {}", space.what, holder,
                  to_string(filled), tier.path,
                  is_scratch || tier.first_server > 0 ? "is" : "gives it a usable", to_string(tier.size)),
      is_scratch ? "for a staged data set, stage: share or stage: patches needs less room" : "");
}

void Capacity::fill(const TargetSettings& tier, NodeIndex node, Bytes more, const Location& where,
                    const std::string& what) {
  auto& space = spaces_[{&tier, node}];
  space.filled += more;
  space.where = where;
  space.what = what;
  require_room(tier, node, space.filled, space);
}

void Capacity::fill_scratch(NodeIndex node, Bytes more, const Location& where, const std::string& what) {
  on_tiers_ += more;
  fill(settings_.scratch.value(), node, more, where, what);
}

// Changes the space of that many files, each in the pools of its layout's components.
void Capacity::resize(const Client& client, const File& file, Bytes from, Bytes to, double files,
                      const Location& where) {
  const auto& set = *file.set;
  const auto place = place_of(set, where);
  if (file.tier == FileSet::Tier::scratch)
    return fill_scratch(client.endpoint.node, (to - from) * files, place, set.title());
  if (file.tier == FileSet::Tier::burst_buffer && !settings_.drains_buffer) {
    on_tiers_ += (to - from) * files;
    return fill(settings_.burst_buffer.value(), 0, (to - from) * files, place, set.title());
  }
  Bytes begin;
  for (const auto& [end, layout] : layouts_.extents_of(set, where)) {
    const auto& pool = settings_.pool(layout.pool);
    const Bytes in_component = std::clamp(to, begin, end) - begin;
    const Bytes more = (in_component - (std::clamp(from, begin, end) - begin)) * files;
    fill(pool, 0, more, place, set.title());
    if (file.size == Bytes() || from > Bytes()) {
      spaces_[{&pool, 0}].grown += more;
      growth_ += more;
    }
    if (const Bytes room = pool.size * layout.count / (pool.count - std::ssize(pool.failed));
        in_component > room)
      throw Conflict(place,
                     fmt::format("a file of {} outgrows the {} of its {}", set.title(), to_string(room),
                                 format_count(layout.count, "target")),
                     "give the file more stripes");
    begin = end;
  }
}

void Capacity::count_call(const Client& client, const Call& call) {
  const auto& file = call.file;
  const auto& set = *file.set;
  if (!is_limited(file)) return;
  const bool is_declared = set.size > Bytes() && file.tier == FileSet::Tier::file_system;
  if (is_declared && declared_.emplace(&set, client.jobs_before).second)
    resize(client, file, {}, set.size, static_cast<double>(set.count), call.where);
  if (!call.writes) return;
  const Bytes initial = is_declared || set.is_copied_whole() ? file.size : Bytes();
  auto& usage = files_.try_emplace(file.id, Usage{initial, initial}).first->second;
  const Bytes before = usage.space();
  usage = {std::max(usage.length, call.end()), usage.written + call.bytes};
  if (usage.space() > before) resize(client, file, before, usage.space(), client.weight, call.where);
}

void Capacity::remove(const Client& client, const File& file, const Location& where) {
  if (const auto entry = files_.extract(file.id))
    resize(client, file, entry.mapped().space(), {}, client.weight, where);
}

void Capacity::check_extrapolated(double factor) const {
  for (const auto& [key, space] : spaces_)
    require_room(*key.first, key.second, space.filled + space.grown * (factor - 1), space);
}

}  // namespace forerun::model
