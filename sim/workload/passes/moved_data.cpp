#include "workload/passes/moved_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "workload/passes/file_uses.hpp"
#include "workload/passes/library.hpp"
#include "workload/passes/rewritten.hpp"

namespace forerun::workload {
namespace {

bool moves_data(const FileSet& files) {
  return files.access.is_shared.has_value() || files.access.alignment > 1;
}

Bytes rounded_up(Bytes offset, std::int64_t alignment) {
  return to_bytes(alignment) * std::ceil(offset / to_bytes(alignment));
}

// Where the data of one recorded file goes.
struct Move {
  enum class Kind : std::uint8_t { split, merge, align };

  Kind kind;
  const FileUse* use;
  const FileSet* files;
  std::int64_t index;         // After a split, this is the index of the first rank's file.
  std::vector<Bytes> shifts;  // one for a merge, or one for each region that is aligned
};

// The position of a thread in a file of its own, in which its data has no gaps.
class PackedFile {
 public:
  // The position returns to the start when the thread returns to its first recorded offset, as for a header.
  // It goes on at the end when the thread gets further than before.
  Bytes place(Bytes recorded_offset, Bytes bytes, bool writes) {
    auto& [first_offset, last_offset, next, end] = cursors_.at(writes ? 1 : 0);
    if (!first_offset) first_offset = recorded_offset;
    if (recorded_offset == *first_offset) next = {};
    if (recorded_offset > last_offset) next = end;
    last_offset = std::max(last_offset, recorded_offset);
    end = std::max(end, next + bytes);
    return std::exchange(next, next + bytes);
  }

  bool is_open = false;

 private:
  struct Cursor {
    std::optional<Bytes> first_offset;
    Bytes last_offset;
    Bytes next;
    Bytes end;
  };

  std::array<Cursor, 2> cursors_;
};

class MovedData final : public RewrittenProgram {
 public:
  MovedData(const std::shared_ptr<Program>& source, const WhatIfs& changes)
      : RewrittenProgram(source), changes_(changes), uses_(*source, changes, moves_data) {
    std::map<const FileSet*, std::vector<FileId>> by_settings;
    for (const auto& [file, use] : uses_.files)
      by_settings[changes.files_for(file.first, file.second)].push_back(file);
    for (const FileSet* settings : changes.all_files()) {
      if (moves_data(*settings)) plan(*settings, by_settings[settings]);
    }
    if (lacks_partners_ && sets_.empty())
      facts_.warnings.emplace_back(
          "'shared: true' changes nothing, because no two ranks have files whose names differ only in their "
          "digits");
    if (is_aligned_ == false)
      facts_.warnings.emplace_back(
          "'alignment' changes nothing, because the ranks do not each have one region of a shared file");
    for (const Dataset* recorded : facts_.datasets) {
      if (!recorded->is_parallel && changes.dataset_for(recorded) != recorded &&
          moves_.contains({recorded->files, recorded->index}))
        throw InputError(changes.dataset_for(recorded)->where,
                         "the layout of a serial dataset cannot change together with 'shared'",
                         "try one at a time");
    }
  }

 private:
  using PackedFiles = std::map<const Move*, PackedFile>;

  void plan(const FileSet& settings, std::vector<FileId> files) {
    std::ranges::sort(files, {}, [&](const FileId& file) { return uses_.files.at(file).order; });
    const auto is_owned = [&](const FileId& file) { return uses_.files.at(file).owner().has_value(); };
    const auto owned = std::ranges::stable_partition(files, std::not_fn(is_owned));
    const std::span<const FileId> shared(files.begin(), owned.begin());
    if (settings.access.is_shared == true) merge(settings, owned);
    if (settings.access.is_shared == false) return split(settings, shared);
    const auto is_aligned = [&](const FileId& file) {
      return uses_.files.at(file).has_datasets || moves_.contains(file) ||
             (!is_owned(file) && align(settings, file));
    };
    if (settings.access.alignment > 1)
      is_aligned_ = std::ranges::count_if(files, is_aligned) > 0 || is_aligned_.value_or(false);
  }

  FileSet& add_set(const FileSet& settings, bool is_shared) {
    if (settings.staging != FileSet::Staging::none)
      throw InputError(settings.where, "'stage' cannot be combined with a change of 'shared'");
    auto& set = sets_.emplace_back(settings);
    set.name = settings.title() + (is_shared ? " (shared)" : " (for each rank)");
    set.is_shared = is_shared;
    set.paths.clear();
    set.sizes.clear();
    set.logged.first_targets.clear();
    facts_.files.push_back(&set);
    return set;
  }

  void split(const FileSet& settings, std::span<const FileId> files) {
    if (files.empty()) return;
    auto& set = add_set(settings, false);
    for (const auto& file : files) {
      const auto& use = uses_.files.at(file);
      moves_[file] = {Move::Kind::split, &use, &set, std::ssize(set.sizes)};
      for (const auto& region : use.regions) set.sizes.push_back(std::max(region.read, region.written));
    }
    set.count = std::ssize(set.sizes);
  }

  // The first files of all ranks become one file, their second files another, and so on.
  void merge(const FileSet& settings, std::span<const FileId> files) {
    std::map<Rank, std::vector<FileId>> by_owner;
    for (const auto& file : files) by_owner[uses_.files.at(file).owner().value()].push_back(file);
    lacks_partners_ |= by_owner.size() == 1;
    if (by_owner.size() < 2) return;
    auto& set = add_set(settings, true);
    for (const auto& [rank, own_files] : by_owner) {
      set.sizes.resize(std::max(set.sizes.size(), own_files.size()));
      for (std::int64_t index = 0; index < std::ssize(own_files); ++index) {
        const auto& use = uses_.files.at(own_files[index]);
        const Bytes begin = rounded_up(set.sizes[index], settings.access.alignment);
        moves_[own_files[index]] = {Move::Kind::merge, &use, &set, index, {begin}};
        set.sizes[index] = begin + std::ranges::max(use.regions, {}, &FileUse::Region::end).end;
      }
    }
    set.count = std::ssize(set.sizes);
  }

  // Returns false if the ranks' regions overlap.
  bool align(const FileSet& settings, const FileId& file) {
    const auto& use = uses_.files.at(file);
    std::vector<const FileUse::Region*> in_order;
    for (const auto& region : use.regions) {
      if (region.begin < region.end) in_order.push_back(&region);
    }
    std::ranges::sort(in_order, {}, &FileUse::Region::begin);
    std::vector<Bytes> shifts(use.regions.size());
    Bytes shift;
    Bytes end;
    for (const auto* region : in_order) {
      if (region->begin < std::exchange(end, region->end)) return false;
      shift = rounded_up(region->begin + shift, settings.access.alignment) - region->begin;
      shifts[region - use.regions.data()] = shift;
    }
    auto& set = aligned_sets_.try_emplace(&settings, settings).first->second;
    if (file.second < std::ssize(set.sizes)) set.sizes[file.second] += shift;
    moves_[file] = {Move::Kind::align, &use, &set, file.second, std::move(shifts)};
    return true;
  }

  const Move* move_of(const FileSet* files, std::int64_t index) const {
    const auto found = moves_.find({files, index});
    return found != moves_.end() ? &found->second : nullptr;
  }

  bool is_split(const FileSet* files, std::int64_t index) const {
    const Move* move = move_of(files, index);
    return move != nullptr && move->kind == Move::Kind::split;
  }

  // Gives the operation its new file, and returns the distance by which its offsets move. Returns nothing if
  // the rank has no file after a split.
  static std::optional<Bytes> redirect(auto& operation, const Move& move, Rank rank) {
    operation.files = move.files;
    operation.index = move.index;
    if (move.kind == Move::Kind::merge) return move.shifts.front();
    const auto* region = move.use->region_of(rank);
    if (region == nullptr) return move.kind == Move::Kind::split ? std::nullopt : std::optional(Bytes());
    const auto position = region - move.use->regions.data();
    if (move.kind == Move::Kind::align) return move.shifts[position];
    operation.index += position;
    return Bytes();
  }

  static Actions moved(op::FileAccess access, const Move& move, Rank rank, PackedFiles& packed) {
    access.offset += redirect(access, move, rank).value_or(Bytes());
    if (move.kind == Move::Kind::split) {
      access.offset = packed[&move].place(access.offset, access.bytes, access.writes);
      access.stride = {};
    }
    co_yield access;
  }

  static Actions moved(op::ViewAccess access, const Move& move, Rank rank, PackedFiles& packed) {
    const auto shift = byte_count(redirect(access, move, rank).value_or(Bytes()));
    std::vector<std::int64_t> shape(access.shape.begin(), access.shape.end());
    for (std::size_t i = 0; i < shape.size(); ++i)
      shape[i] += i == 0 || shape[i - 1] == View::separator ? shift : 0;
    if (move.kind == Move::Kind::split) {
      const View view(shape);
      if (view.bytes() == 0) co_return;
      shape.assign(2, view.bytes());
      shape[0] =
          byte_count(packed[&move].place(to_bytes(view.begin()), to_bytes(view.bytes()), access.writes));
    }
    if (move.kind != Move::Kind::align) access.communicator = nullptr;
    access.has_contiguous_type |= move.kind == Move::Kind::split;
    access.shape = shape;
    co_yield access;
  }

  // Each file is created and removed once.
  static Actions moved(op::FileMetadata call, const Move& move, Rank rank, PackedFiles& packed) {
    const auto shift = redirect(call, move, rank);
    if (!shift) co_return;
    const bool changes_directory = call.action == FileAction::create || call.action == FileAction::remove;
    if (move.kind == Move::Kind::merge && *shift > Bytes() && changes_directory)
      call.action = FileAction::lookup;
    if (move.kind == Move::Kind::split &&
        (call.action == FileAction::lookup || call.action == FileAction::create)) {
      const bool is_new =
          !std::exchange(packed[&move].is_open, true) && move.use->region_of(rank)->written > Bytes();
      call.action = is_new ? FileAction::create : FileAction::lookup;
    }
    co_yield call;
  }

  // Each box becomes a serial dataset of its own in the rank's file.
  Actions split_selection(op::Selection selection, Rank rank, PackedFiles& packed) const {
    const Move& move = *move_of(selection.dataset->files, selection.index);
    const Dataset& whole = *changes_.dataset_for(selection.dataset);
    require_known_filter(whole, move.files->where);
    for (const auto& box : boxes_of(selection)) {
      if (volume(box.extents) == 0) continue;
      Dataset own = whole;
      own.is_parallel = false;
      own.shape = box.extents;
      for (std::size_t i = 0; i < own.chunk.size(); ++i) own.chunk[i] = std::min(own.chunk[i], own.shape[i]);
      redirect(own, move, rank);
      const Bytes recorded_offset =
          to_bytes(whole.address + position_in(whole.shape, box.corner) * whole.element);
      own.address = Dataset().address +
                    byte_count(packed[&move].place(recorded_offset, stored_size(own), selection.writes));
      if (!selection.writes)
        co_yield op::Mark{op::Mark::Of::wanted, to_bytes(volume(own.shape) * own.element).value()};
      const auto file = (own.chunk.empty() ? open_contiguous : open_chunked)(own, own.index);
      const Box all{Extents(own.shape.size()), own.shape};
      for (auto calls = file->transfer(all, selection.writes); const auto* call = calls.next();)
        co_yield *call;
      for (auto calls = file->flush(); const auto* call = calls.next();) co_yield *call;
    }
  }

  Actions rewrite(SourceOperations& source, Rank rank, bool /*is_main_thread*/) const override {
    PackedFiles packed;
    const auto calls_for = [&]<class Op>(const Op& action) -> std::optional<Actions> {
      if constexpr (requires { action.files; }) {
        if (const Move* move = move_of(action.files, action.index)) return moved(action, *move, rank, packed);
      }
      return std::nullopt;
    };
    while (source.advance()) {
      const auto& action = source.current.action;
      if (const auto* view = source.view_after_barrier();
          view != nullptr && is_split(view->files, view->index))
        continue;
      if (const auto* selection = std::get_if<op::Selection>(&action);
          selection != nullptr && selection->dataset->is_parallel &&
          is_split(selection->dataset->files, selection->index)) {
        if (!selection->allocates) {
          for (auto calls = split_selection(*selection, rank, packed); const auto* call = calls.next();)
            co_yield *call;
        }
        while (source.advance() && !is_selection_end(action)) {
          if (outlives_recorded_calls(action, true)) co_yield action;
        }
      } else if (auto calls = std::visit(calls_for, action)) {
        while (const auto* call = calls->next()) co_yield *call;
      } else {
        co_yield action;
      }
    }
  }

  const WhatIfs& changes_;
  FileUses uses_;
  std::deque<FileSet> sets_;
  std::map<const FileSet*, FileSet> aligned_sets_;  // copies with longer files
  std::map<FileId, Move> moves_;
  bool lacks_partners_ = false;     // Some files that are to be merged all belong to one rank.
  std::optional<bool> is_aligned_;  // whether `alignment` applies to any file, if it is given
};

}  // namespace

std::shared_ptr<Program> with_moved_data(const std::shared_ptr<Program>& program, const WhatIfs& changes) {
  if (std::ranges::none_of(changes.all_files(), [](const FileSet* files) { return moves_data(*files); }))
    return program;
  return std::make_shared<MovedData>(program, changes);
}

}  // namespace forerun::workload
