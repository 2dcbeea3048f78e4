#include "workload/passes/file_uses.hpp"

#include <algorithm>

#include "workload/passes/rewritten.hpp"

namespace forerun::workload {
namespace {

FileUse::Region& latest_region(FileUse& use, Rank rank) {
  if (use.regions.empty() || use.regions.back().rank != rank) use.regions.push_back({rank});
  return use.regions.back();
}

void add_range(FileUse::Region& region, Bytes begin, Bytes end, Bytes bytes, bool writes) {
  if (bytes == Bytes()) return;
  region.begin = std::min(region.begin, begin);
  region.end = std::max(region.end, end);
  (writes ? region.written : region.read) += bytes;
}

void add_use(FileUse& use, Rank rank, const op::FileAccess& access) {
  const auto calls = static_cast<double>(access.calls);
  const Bytes reach = std::max(access.bytes, access.stride * (calls - 1) + access.bytes / calls);
  add_range(latest_region(use, rank), access.offset, access.offset + reach, access.bytes, access.writes);
}

void add_use(FileUse& use, Rank rank, const op::ViewAccess& access) {
  const View view(access.shape);
  add_range(latest_region(use, rank), to_bytes(view.begin()), to_bytes(view.end()), to_bytes(view.bytes()),
            access.writes);
  use.has_views = true;
  use.has_collective_calls |= access.communicator != nullptr;
}

void add_use(FileUse& use, Rank rank, const op::Selection& selection) {
  latest_region(use, rank);
  use.has_datasets = true;
  use.has_views |= selection.dataset->is_parallel;
}

}  // namespace

const FileUse::Region* FileUse::region_of(Rank rank) const {
  const auto found = std::ranges::lower_bound(regions, rank, {}, &Region::rank);
  return found != regions.end() && found->rank == rank ? &*found : nullptr;
}

std::optional<Rank> FileUse::owner() const {
  const auto writes = [](const Region& region) { return region.written > Bytes(); };
  if (regions.size() == 1) return regions.front().rank;
  if (has_collective_calls || std::ranges::count_if(regions, writes) != 1) return std::nullopt;
  return std::ranges::find_if(regions, writes)->rank;
}

FileUses::FileUses(Program& program, const WhatIfs& changes,
                   const std::function<bool(const FileSet&)>& is_wanted) {
  const auto add = [&](const FileSet* set, Rank rank, const auto& access) {
    if (!is_wanted(*changes.files_for(set, access.index))) return;
    add_use(files.try_emplace({set, access.index}, FileUse{.order = files.size()}).first->second, rank,
            access);
  };
  for (Rank rank = 0; rank < program.facts().job.ranks; ++rank) {
    const auto inspect = [&]<class Op>(const Op& action) {
      if constexpr (requires { action.communicator; }) {
        if (action.communicator != nullptr)
          last_communicator = std::max(last_communicator, action.communicator->id());
      }
      if constexpr (std::is_same_v<Op, op::FileAccess> || std::is_same_v<Op, op::ViewAccess>)
        add(action.files, rank, action);
      if constexpr (std::is_same_v<Op, op::Selection>) add(action.dataset->files, rank, action);
    };
    for (const auto& thread : open_to_inspect(program, rank)) {
      for (Operation operation; thread->next({}, operation);) std::visit(inspect, operation.action);
    }
  }
}

}  // namespace forerun::workload
