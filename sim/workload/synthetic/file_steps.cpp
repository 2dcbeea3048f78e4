// Defines the steps on files. A rank opens a file when it first accesses it.
#include "workload/synthetic/file_steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "ops/file_settings.hpp"
#include "workload/passes/file_sets.hpp"
#include "workload/passes/library.hpp"
#include "workload/passes/recipes.hpp"
#include "workload/passes/settings.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr Parameter<std::string> file{"file", required, "Name of the file"};
constexpr Parameter<bool> shared{"shared", "false",
                                 "Whether all ranks use one file, instead of one file per rank"};
constexpr Parameter<double> index{
    "index", no_default,
    "Number of the file among those of this name; the same number is the same file on every rank",
    Range{0, 1e15}};
constexpr Parameter<Bytes> bytes{"bytes", required, "Amount of data that this rank reads or writes"};
constexpr Parameter<Bytes> offset{"offset", no_default,
                                  "Offset in the file; by default the access continues from the previous "
                                  "one, with the ranks' data side by side in a shared file"};
constexpr Parameter<Bytes> call_size{
    "call_size", no_default,
    "Size of each of the consecutive calls that the access is split into; one call by default", positive};
constexpr Parameter<Bytes> stride{
    "stride", no_default,
    "Distance between the starts of consecutive calls; without an offset, the ranks' calls are interleaved",
    positive};
constexpr Parameter<int> joined{
    "join", no_default,
    "Number of consecutive calls that are simulated together, which is faster; they keep their own costs",
    positive};
constexpr Parameter<std::string> via{
    "via", no_default, "I/O interface; posix by default. MPI-IO takes all the calls as one file view",
    "posix mpiio collective"};

const Schema access_schema{
    "write",
    "step",
    "File access: write and read",
    {file, shared, index, bytes, offset, call_size, stride, joined, via, buffers, in_group}};
const Schema metadata_schema{"open",
                             "step",
                             "One metadata call: open, create, close, stat, unlink, sync and evict",
                             {file, shared, index}};

class FileChoice {
 public:
  FileChoice(const Section& step, Context& context)
      : position_(context.file(step.get(file))),
        files_(&context.files[position_]),
        ranks_(context.ranks),
        is_shared_(files_->access.is_shared.value_or(step.get(shared))),
        is_changed_(is_shared_ != step.get(shared)) {
    context.files[position_].is_shared = is_shared_ && !step.has(index);
    if (step.has(index)) index_ = step.formula(index);
    if (index_ && is_changed_ && is_shared_)
      step.refuse(index, "chooses among files that 'shared: true' under files cannot merge");
  }

  bool is_shared() const { return is_shared_; }
  // Whether the file's settings override the step's `shared`.
  bool is_changed() const { return is_changed_; }
  const FileSet* files() const { return files_; }

  std::int64_t pick(const RankState& state) const {
    if (index_ && is_changed_)
      return static_cast<std::int64_t>(std::min((*index_)() * ranks_, 1e18)) + state.rank;
    if (index_) return static_cast<std::int64_t>((*index_)());
    return is_shared_ ? 0 : state.rank;
  }

  FileCursor& cursor(RankState& state) const {
    if (state.extras().files.size() <= position_) state.extras().files.resize(position_ + 1);
    return state.extras().files[position_];
  }

 private:
  std::size_t position_;
  const FileSet* files_;
  int ranks_;
  bool is_shared_;
  bool is_changed_;
  std::optional<Formula<double>> index_;
};

class Access {
 public:
  Access(const Section& step, Context& context, bool writes)
      : choice_(step, context), ranks_(context.ranks), writes_(writes), bytes_(step.formula(bytes)) {
    if (step.has(call_size)) call_size_ = step.formula(call_size);
    if (step.has(stride) && !call_size_) step.refuse(stride, "needs a call_size");
    if (step.has(joined) && !call_size_) step.refuse(joined, "needs a call_size");
    joined_ = step.get_if_given(joined).value_or(1);
    // Data that moves to other files is laid out without gaps.
    if (step.has(offset) && !choice_.is_changed()) offset_ = step.formula(offset);
    if (step.has(stride) && !choice_.is_changed()) stride_ = step.formula(stride);
    const auto& changes = choice_.files()->access;
    const auto interface = step.get_if_given(via).value_or("posix");
    is_collective_ = changes.is_collective.value_or(interface == "collective" && changes.is_shared != false);
    is_view_ = is_collective_ || interface != "posix";
    is_on_gpu_ = read_buffers(step, context);
    if (is_on_gpu_ && is_view_) step.refuse(buffers, "can be gpu only with via: posix");
    if (is_collective_ || interface == "collective") group_ = &context.groups.find(step, in_group);
    if (group_ == nullptr && step.has(in_group)) step.refuse(in_group, "needs via: collective");
    if (is_collective_ && !step.has(index) && !choice_.is_shared())
      step.refuse(step.has(via) ? via : file, "needs shared: true, or an index",
                  changes.is_collective ? "'collective: true' under files needs one shared file" : "");
  }

  bool operator()(RankState& state, std::int64_t part, Operation::Action& action) const {
    auto& cursor = choice_.cursor(state);
    if (part == 0) {
      if (group_ != nullptr && group_->of(state.rank) == nullptr) return false;
      const auto file_index = choice_.pick(state);
      const bool opens = file_index != cursor.open_index;
      if (opens) cursor = {.open_index = file_index};
      plan_calls(state, cursor);
      action = op::FileMetadata{
          .files = choice_.files(),
          .index = file_index,
          .action = writes_ && !choice_.is_shared() ? FileAction::create : FileAction::lookup};
      if (opens) return true;
    }
    if (is_view_) return next_view_access(state, cursor, action);
    if (cursor.left == Bytes()) return false;
    const Bytes size = call_size_ ? std::min((*call_size_)(), cursor.left) : cursor.left;
    const double calls = std::min<double>(joined_, std::floor(cursor.left / size));
    action = op::FileAccess{
        .files = choice_.files(),
        .index = cursor.open_index,
        .offset = cursor.next_call,
        .bytes = size * calls,
        .writes = writes_,
        .is_on_gpu = is_on_gpu_,
        .calls = std::llround(calls),
        .stride = stride_ && calls > 1 && aligned_stride() > size ? aligned_stride() : Bytes()};
    cursor.next_call += (stride_ ? aligned_stride() : size) * calls;
    cursor.left -= size * calls;
    return true;
  }

 private:
  bool next_view_access(RankState& state, FileCursor& cursor, Operation::Action& action) const {
    const Communicator* communicator = is_collective_ ? group_->of(state.rank) : nullptr;
    if (cursor.left < Bytes()) return false;
    if (communicator != nullptr && !std::exchange(cursor.has_synchronised, true)) {
      action = op::Collective{communicator};
      return true;
    }
    const auto total_bytes = byte_count(std::exchange(cursor.left, Bytes(-1)));
    state.extras().numbers = {byte_count(cursor.next_call), total_bytes};
    if (stride_) {
      const auto call_bytes = std::max<std::int64_t>(1, byte_count((*call_size_)()));
      if (total_bytes % call_bytes != 0)
        throw InputError(bytes_.where(),
                         "through MPI-IO with a stride, bytes must be a multiple of call_size");
      state.extras().numbers = {byte_count(cursor.next_call), call_bytes, total_bytes / call_bytes,
                                byte_count(aligned_stride())};
    }
    action =
        op::ViewAccess{choice_.files(), cursor.open_index, communicator, state.extras().numbers, writes_};
    return true;
  }

  // With an alignment, each contiguous piece of a shared file occupies a multiple of it. Returns what a
  // distance between pieces then becomes.
  Bytes aligned(Bytes distance, Bytes piece) const {
    const Bytes alignment = to_bytes(choice_.files()->access.alignment);
    if (alignment == Bytes(1) || !choice_.is_shared() || piece == Bytes()) return distance;
    return alignment * std::ceil(piece / alignment) * std::ceil(distance / piece);
  }
  Bytes aligned_stride() const { return aligned((*stride_)(), (*call_size_)()); }

  // Sets the cursor to the step's first call, and advances the file's position past the whole access.
  void plan_calls(const RankState& state, FileCursor& cursor) const {
    auto& end_offset = writes_ ? cursor.written_to : cursor.read_to;
    const bool side_by_side = choice_.is_shared() && !offset_;
    cursor.left = bytes_();
    cursor.has_synchronised = false;
    const Bytes contiguous_bytes = stride_ ? (*call_size_)() : cursor.left;
    if (stride_ && (*stride_)() < contiguous_bytes)
      throw InputError(stride_->where(), "stride is smaller than call_size");
    if (offset_) end_offset = aligned((*offset_)(), contiguous_bytes);
    const Bytes occupied = aligned(contiguous_bytes, contiguous_bytes);
    cursor.next_call = end_offset + occupied * (side_by_side ? state.rank : 0);
    end_offset += stride_ ? aligned_stride() * std::ceil(cursor.left / contiguous_bytes)
                          : occupied * (side_by_side ? ranks_ : 1);
    if (std::max(end_offset, cursor.next_call) > Bytes(bytes.range.high)) {
      throw InputError(bytes_.where(), "the file grows past the limit of 1 EB");
    }
  }

  FileChoice choice_;
  int ranks_;
  bool writes_;
  Formula<Bytes> bytes_;
  std::optional<Formula<Bytes>> offset_;
  std::optional<Formula<Bytes>> call_size_;
  std::optional<Formula<Bytes>> stride_;
  int joined_ = 1;
  bool is_collective_;
  bool is_view_;
  bool is_on_gpu_ = false;
  const Group* group_ = nullptr;
};

enum class StateAfter : std::uint8_t { open, closed, unchanged };

template <StateAfter After, FileAction Action>
CompiledStep compile_metadata(const Section& step, Context& context) {
  return single([choice = FileChoice(step, context)](RankState& state) {
    const auto file_index = choice.pick(state);
    if (After != StateAfter::unchanged) {
      choice.cursor(state) = {.open_index = After == StateAfter::open ? file_index : FileCursor::closed};
    }
    return op::FileMetadata{.files = choice.files(), .index = file_index, .action = Action};
  });
}

template <bool Writes>
CompiledStep compile_access(const Section& step, Context& context) {
  return Access(step, context, Writes);
}

// With `shared: false`, each rank's block of the array becomes a serial dataset in a file of its own.
void change_access(const Section& section, int ranks, Dataset& dataset, FileSet& set) {
  const Bytes size_before = to_bytes(dataset.address) + stored_size(dataset);
  if (set.access.is_shared && set.count > 1)
    throw InputError(section.node().place(),
                     fmt::format("'shared' cannot change {}, which has several files", dataset.name));
  if (set.access.is_shared == false) {
    const auto grid = rank_grid(ranks, dataset.shape.size());
    for (std::size_t i = 0; i < grid.size(); ++i) {
      dataset.shape[i] = divide_up(dataset.shape[i], grid[i]);
      if (!dataset.chunk.empty()) dataset.chunk[i] = std::min(dataset.chunk[i], dataset.shape[i]);
    }
    dataset.is_parallel = set.is_shared = false;
    set.count = ranks;
  }
  align_dataset(dataset, set.access.alignment);
  if (set.size == size_before) set.size = to_bytes(dataset.address) + stored_size(dataset);
}

}  // namespace

void read_datasets(const Section& workload, Context& context) {
  const auto entries = workload.child("datasets");
  for (const auto& entry : entries.node().children) {
    if (entry.is_null()) continue;
    const auto section = entries.subsection(entry, entries.path_of(entry.key), entries.scope())
                             .expect({&dataset_schema, &file_settings_schema});
    auto& dataset = context.datasets.emplace_back();
    read_dataset(section, context.ranks, dataset);
    auto& set = context.files[context.file(dataset.name = entry.key)];
    set.is_shared = true;
    set.caching = usual_caching(workload);
    set.size = to_bytes(dataset.address) + stored_size(dataset);
    read_file_settings(section, set);
    dataset.files = &set;
    change_access(section, context.ranks, dataset, set);
  }
}

void finish_files(const Section& workload, Context& context, ProgramFacts& facts) {
  std::vector<FileSet*> sets;
  sets.reserve(context.files.size());
  for (auto& set : context.files) sets.push_back(&set);
  apply_file_settings(workload, sets, facts, context.datasets.size());
  for (const auto& dataset : context.datasets) {
    facts.datasets.push_back(&dataset);
    std::ranges::move(
        recipes_for(dataset, dataset.name + (dataset.format == Dataset::Format::tiff ? ".tif" : ".h5")),
        std::back_inserter(facts.recipes));
  }
}

std::vector<StepKind> file_steps() {
  return {{"write", &access_schema, compile_access<true>},
          {"read", &access_schema, compile_access<false>},
          {"open", &metadata_schema, compile_metadata<StateAfter::open, FileAction::lookup>},
          {"create", &metadata_schema, compile_metadata<StateAfter::open, FileAction::create>},
          {"close", &metadata_schema, compile_metadata<StateAfter::closed, FileAction::close>},
          {"stat", &metadata_schema, compile_metadata<StateAfter::unchanged, FileAction::lookup>},
          {"sync", &metadata_schema, compile_metadata<StateAfter::unchanged, FileAction::sync>},
          {"evict", &metadata_schema, compile_metadata<StateAfter::unchanged, FileAction::evict>},
          {"unlink", &metadata_schema, compile_metadata<StateAfter::closed, FileAction::remove>}};
}

}  // namespace forerun::workload::synthetic
