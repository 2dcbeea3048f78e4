#include "workload/passes/lowered.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "core/error.hpp"
#include "core/random.hpp"
#include "workload/passes/chunk_index.hpp"
#include "workload/passes/collective_calls.hpp"
#include "workload/passes/file_uses.hpp"
#include "workload/passes/library.hpp"
#include "workload/passes/moved_data.hpp"
#include "workload/passes/rewritten.hpp"

namespace forerun::workload {
namespace {

using Of = op::Mark::Of;

// The patches that a rank has staged on its scratch disk. All threads of the rank share them.
struct StagedPatches {
  std::unordered_map<std::uint64_t, Bytes> offsets;
  Bytes end;
};

struct Shared {
  std::unique_ptr<WhatIfs> changes;
  int ranks;
  std::vector<const FileSet*> copied_whole;
  std::map<const FileSet*, FileSet> patch_files;
};

// Scales the position of a patch, so that the patch keeps its relative position in a resized array.
Box rescale_position(Box box, const Extents& from, const Dataset& dataset) {
  const auto& to = dataset.shape;
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (box.extents[i] > to[i])
      throw Conflict(dataset.where, fmt::format("a recorded patch of {} lies outside {}, which is {}",
                                                to_string(box.extents), dataset.name, to_string(to)));
    const auto slack = from[i] - box.extents[i];
    if (slack > 0 && from[i] != to[i])
      box.corner[i] = std::llround(static_cast<double>(box.corner[i]) / static_cast<double>(slack) *
                                   static_cast<double>(to[i] - box.extents[i]));
    box.corner[i] = std::min(box.corner[i], to[i] - box.extents[i]);
  }
  return box;
}

// Returns a hash that is equal for all selections of the same patch.
std::uint64_t patch_key(const std::string& dataset_and_files, const op::Selection& selection) {
  auto key = key_of(std::hash<std::string>()(dataset_and_files), selection.index);
  for (const auto number : selection.boxes) key = key_of(key, number);
  return key;
}

class LoweredStream : public OperationStream {
 public:
  LoweredStream(std::unique_ptr<OperationStream> source, const Shared& shared,
                std::shared_ptr<StagedPatches> staged, Rank rank, bool is_main_thread)
      : source_(std::move(source)),
        shared_(shared),
        changes_(*shared.changes),
        staged_(std::move(staged)),
        rank_(rank),
        is_main_thread_(is_main_thread),
        library_(rank, shared.ranks),
        actions_(run()) {}

  bool next(const Outcome& latest, Operation& operation) override {
    latest_ = latest;
    const auto* action = has_ended_ ? nullptr : actions_.next();
    has_ended_ = action == nullptr;
    if (!has_ended_) operation = {*action, current_.where};
    return !has_ended_;
  }

  double progress() const override { return source_->progress(); }

 private:
  bool read_next_operation() {
    if (!source_->next(latest_, current_)) return false;
    std::visit(
        [this](auto& action) {
          if constexpr (requires { action.files; })
            action.files = changes_.files_for(action.files, action.index);
        },
        current_.action);
    return true;
  }

  Actions run() {
    const bool has_window = changes_.weight > 1 && is_main_thread_;
    if (is_main_thread_) {
      for (const FileSet* files : shared_.copied_whole)
        co_yield op::FileMetadata{.files = files, .action = FileAction::stage};
    }
    if (changes_.weight > 1) co_yield op::Mark{Of::weight, changes_.weight};
    if (has_window) co_yield op::Mark{Of::window_start};
    bool has_selected = false;
    while (read_next_operation()) {
      const auto* selection = std::get_if<op::Selection>(&current_.action);
      if (selection == nullptr && is_stale_flush(current_.action)) {
        for (auto calls = library_.flush_all(); const auto* call = calls.next();) co_yield *call;
        continue;
      }
      if (selection == nullptr) {
        if (!is_stale_index_node(current_.action)) co_yield current_.action;
        continue;
      }
      if (selection->allocates) {
        for (auto calls = lower_allocation(*selection); const auto* call = calls.next();) co_yield *call;
        continue;
      }
      // The operations before the first selection and after the last run once, however long the epoch is.
      if (has_window && !std::exchange(has_selected, true)) co_yield op::Mark{Of::window_start};
      for (auto calls = lower_selection(*selection); const auto* call = calls.next();) co_yield *call;
      if (has_window) co_yield op::Mark{Of::window_reach};
    }
    if (has_window) co_yield op::GpuSync{};
    if (has_window) co_yield op::Mark{Of::window_end, changes_.weight - 1};
    for (auto calls = library_.close_all(); const auto* call = calls.next();) co_yield *call;
  }

  // Returns whether a recorded write came from the real library's cache, when the library flushed or closed a
  // dataset whose layout a what-if has changed. An unfiltered chunk is recognised by its size, and other data
  // by being larger than a header.
  bool is_stale_flush(const Operation::Action& action) const {
    constexpr Bytes max_header{4096};
    const auto* access = std::get_if<op::FileAccess>(&action);
    return access != nullptr && access->writes &&
           std::ranges::any_of(rewritten_, [&](const Dataset* recorded) {
             if (recorded->index != access->index || recorded->files->name != access->files->name)
               return false;
             return recorded->chunk.empty() || recorded->filter
                        ? access->bytes > max_header
                        : access->bytes == to_bytes(volume(recorded->chunk) * recorded->element);
           });
  }

  // Returns whether parallel HDF5 wrote a node of a chunk index that a what-if has replaced. The node is
  // recognised by its size.
  bool is_stale_index_node(const Operation::Action& action) const {
    const auto* access = stale_nodes_.empty() ? nullptr : std::get_if<op::ViewAccess>(&action);
    return access != nullptr && access->writes && access->communicator == nullptr &&
           stale_nodes_.contains({access->files, access->index, View(access->shape).bytes()});
  }

  // The index of a recorded parallel dataset counts as data, so the modelled index that replaces it does too.
  Actions modelled_calls(const Dataset& dataset, std::vector<Box> boxes, op::Selection selection,
                         bool opens) {
    for (auto calls = library_.transfer(dataset, std::move(boxes), selection, opens);
         const auto* call = calls.next();) {
      auto action = *call;
      if (auto* access = std::get_if<op::FileAccess>(&action);
          access != nullptr && selection.is_recorded && dataset.is_parallel)
        access->is_metadata = false;
      co_yield action;
    }
  }

  Actions lower_allocation(op::Selection selection) {
    const Dataset& recorded = *selection.dataset;
    const Dataset& dataset = *changes_.dataset_for(&recorded);
    const bool is_replayed = selection.is_recorded && &dataset == &recorded;
    auto boxes = boxes_of(selection);
    auto& extents = boxes.front().extents;
    for (std::size_t i = 0; i < extents.size(); ++i)
      extents[i] =
          extents[i] == recorded.shape[i] ? dataset.shape[i] : std::min(extents[i], dataset.shape[i]);
    for (auto calls = recorded_calls(selection, is_replayed, true); const auto* call = calls.next();)
      co_yield *call;
    if (is_replayed) {
      library_.note_allocation(dataset, selection.index, boxes.front());
      co_return;
    }
    if (selection.is_recorded && !recorded.chunk.empty())
      stale_nodes_.emplace(dataset.files, selection.index, ChunkIndex(recorded).node_bytes());
    for (auto calls = modelled_calls(dataset, boxes, selection, !selection.is_recorded);
         const auto* call = calls.next();)
      co_yield *call;
  }

  Actions lower_selection(op::Selection selection) {
    const Dataset& dataset = *changes_.dataset_for(selection.dataset);
    const FileSet* files = changes_.files_for(selection.dataset->files, selection.index);
    auto boxes = boxes_of(selection);
    Bytes selected_bytes;
    for (auto& box : boxes) {
      box = rescale_position(box, selection.dataset->shape, dataset);
      selected_bytes +=
          Bytes(std::round(to_bytes(volume(box.extents) * dataset.element).value() * selection.density));
    }
    if (!selection.writes) co_yield op::Mark{Of::wanted, selected_bytes.value()};

    const bool may_stage = !selection.writes && selection.communicator == nullptr &&
                           (!selection.is_recorded || changes_.stages_patches(selection.dataset));
    const auto patches = !may_stage ? shared_.patch_files.end() : shared_.patch_files.find(files);
    const bool stages = patches != shared_.patch_files.end();
    const bool is_multiplied =
        selection.is_recorded && selection.communicator == nullptr && files->count > std::ssize(files->paths);
    const auto key = stages || is_multiplied ? patch_key(dataset.name + files->name, selection) : 0;
    const bool is_staged = stages && staged_->offsets.contains(key);
    const bool is_replayed =
        selection.is_recorded && &dataset == selection.dataset && !selection.is_changed && !is_staged;
    for (auto calls = recorded_calls(selection, is_replayed, !is_staged); const auto* call = calls.next();)
      co_yield *call;

    // If a what-if adds files, the recorded patches are distributed over all files, which then have to be
    // opened.
    if (is_multiplied) selection.index = static_cast<std::int64_t>(key % files->count);
    if (selection.is_recorded && selection.writes && !is_replayed && !selection.dataset->is_parallel)
      rewritten_.insert(selection.dataset);
    if (!is_replayed && !is_staged) {
      for (auto calls =
               modelled_calls(dataset, std::move(boxes), selection, !selection.is_recorded || is_multiplied);
           const auto* call = calls.next();)
        co_yield *call;
    }
    if (!stages) co_return;
    const auto [place, is_new] = staged_->offsets.try_emplace(key, staged_->end);
    if (is_new) staged_->end += selected_bytes;
    if (is_new || is_staged)
      co_yield op::FileAccess{&patches->second, rank_, place->second, selected_bytes, is_new};
  }

  // Consumes the calls that were recorded beneath a selection. If modelled calls replace them, the library's
  // own compute is kept, unless the recorded dataset had a filter.
  Actions recorded_calls(op::Selection selection, bool is_replayed, bool uses_library) {
    while (selection.is_recorded && read_next_operation() && !is_selection_end(current_.action)) {
      if (is_replayed || outlives_recorded_calls(current_.action, uses_library && !selection.dataset->filter))
        co_yield current_.action;
    }
  }

  std::unique_ptr<OperationStream> source_;
  const Shared& shared_;
  const WhatIfs& changes_;
  std::shared_ptr<StagedPatches> staged_;
  Rank rank_;
  bool is_main_thread_;
  bool has_ended_ = false;
  Outcome latest_;
  Operation current_;
  std::set<const Dataset*> rewritten_;
  std::set<std::tuple<const FileSet*, std::int64_t, std::int64_t>> stale_nodes_;  // a file and a size
  Library library_;
  Actions actions_;
};

class LoweredProgram : public Program {
 public:
  LoweredProgram(const std::shared_ptr<Program>& source, std::unique_ptr<WhatIfs> changes)
      : source_(with_collective_calls(with_moved_data(source, *changes), *changes)),
        shared_{std::move(changes), source->facts().job.ranks} {
    facts_ = source_->facts();
    warn_of_unused_hints(*source);
    facts_.is_changed = !shared_.changes->is_empty();
    std::ranges::copy(shared_.changes->recipes, std::back_inserter(facts_.recipes));
    std::ranges::copy(shared_.changes->warnings, std::back_inserter(facts_.warnings));
    if (shared_.changes->weight > 1)
      facts_.notes.push_back(
          fmt::format("The trace is extrapolated to {:.4g} times as many steps: its counts, and its time "
                      "from the first dataset access to the last, are multiplied by that factor.",
                      shared_.changes->weight));
    for (const FileSet* files : facts_.is_changed ? shared_.changes->all_files() : facts_.files) {
      if (files->is_copied_whole()) shared_.copied_whole.push_back(files);
      if (files->staging == FileSet::Staging::patches)
        shared_.patch_files[files] = {.name = "the patches of " + files->title(),
                                      .tier = FileSet::Tier::scratch,
                                      .where = files->where};
    }
  }

  bool has_work() const {
    return facts_.is_changed || !facts_.datasets.empty() || !shared_.copied_whole.empty();
  }

  std::vector<std::unique_ptr<OperationStream>> open(Rank rank, int instance) override {
    auto threads = source_->open(rank, instance);
    const auto staged = shared_.patch_files.empty() ? nullptr : std::make_shared<StagedPatches>();
    for (auto& thread : threads)
      thread = std::make_unique<LoweredStream>(std::move(thread), shared_, staged, rank,
                                               &thread == threads.data());
    return threads;
  }

  EpochWindow* window() override { return source_->window(); }
  LayoutChoices* layouts() override { return source_->layouts(); }

 private:
  void warn_of_unused_hints(Program& source) {
    const auto& changes = *shared_.changes;
    const auto needs_views = [&](const FileSet& files) {
      return files.earlier_hints && files.access.is_collective != true;
    };
    const auto sets = changes.all_files();
    const auto hinted = std::ranges::find_if(sets, [&](const FileSet* files) { return needs_views(*files); });
    if (hinted == sets.end()) return;
    const FileUses uses(source, changes, needs_views);
    if (std::ranges::none_of(uses.files, [](const auto& entry) { return entry.second.has_views; }))
      facts_.warnings.push_back(
          fmt::format("hints do not change the recorded file calls of {}, which are not replayed through "
                      "MPI-IO; only striping hints have an effect",
                      (*hinted)->title()));
  }

  std::shared_ptr<Program> source_;
  Shared shared_;
};

}  // namespace

std::shared_ptr<Program> lowered(const std::shared_ptr<Program>& program, std::unique_ptr<WhatIfs> changes) {
  auto lowered_program = std::make_shared<LoweredProgram>(program, std::move(changes));
  return lowered_program->has_work() ? lowered_program : program;
}

}  // namespace forerun::workload
