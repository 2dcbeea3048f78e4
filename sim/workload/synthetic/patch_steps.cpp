// Defines the steps that read and write patches, which are boxes within a dataset.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "ops/box.hpp"
#include "workload/passes/settings.hpp"
#include "workload/synthetic/step.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr Parameter<std::string> dataset_name{"dataset", required, "Name of one of the workload's datasets"};
constexpr Parameter<double> at{
    "at", no_default,
    "First corner of the patch; the origin by default. random picks any corner. own and own_fortran pick the "
    "rank's block in a grid whose ranks advance along the last or the first dimension",
    Range{-1e15, 1e15}};
constexpr Parameter<double> shape{"shape", no_default,
                                  "Extents of the patch; by default the whole array, or the rank's block",
                                  Range{0, 1e15}};
constexpr Parameter<double> index{
    "index", no_default,
    "Number of the dataset's file; by default a random file for a read, and the rank's own file for a write",
    Range{0, 1e15}};
constexpr Parameter<bool> collective{"collective", "false",
                                     "Whether all ranks of the group make one collective MPI-IO call"};

const Schema patch_schema{"read_patch",
                          "step",
                          "Access a box within a dataset: read_patch and write_patch",
                          {dataset_name, at, shape, index, collective, in_group}};

Dataset& find_dataset(const Section& step, Context& context) {
  const auto name = step.get(dataset_name);
  std::vector<std::string> dataset_names;
  for (auto& dataset : context.datasets) {
    if (dataset.name == name) return dataset;
    dataset_names.push_back(dataset.name);
  }
  step.refuse(dataset_name, "names " + name + ", which is not under datasets",
              dataset_names.empty() ? "" : suggest(name, dataset_names));
}

class Patch {
 public:
  Patch(const Section& step, Context& context, bool writes)
      : dataset_(find_dataset(step, context)),
        writes_(writes),
        is_random_(step.is_word(at, "random")),
        is_fortran_(step.is_word(at, "own_fortran")),
        where_(step.has(at) ? step.find(at)->where : step.node().place()) {
    const auto& changes = dataset_.files->access;
    has_own_file_ = changes.is_shared == false;
    if (step.is_word(at, "own") || is_fortran_)
      grid_ = rank_grid(has_own_file_ ? 1 : context.ranks, dataset_.shape.size());
    if (has_own_file_ && (grid_.empty() || step.has(index)))
      step.refuse(dataset_name, "has 'shared: false', which needs patches with 'at: own' and no index");
    if (!is_random_ && grid_.empty()) corner_ = read_formulas(step, at);
    extents_ = read_formulas(step, shape);
    if (step.has(index)) index_ = step.formula(index);
    is_collective_ = !has_own_file_ && changes.is_collective.value_or(step.get(collective));
    if (is_collective_ || step.get(collective)) group_ = &context.groups.find(step, in_group);
    if (group_ != nullptr && !is_collective_ && !has_own_file_)
      find_dataset(step, context).is_parallel = true;
    allocates_ = writes && !dataset_.exists && !dataset_.chunk.empty() && !has_own_file_ &&
                 (group_ != nullptr || (dataset_.is_parallel && dataset_.files->count == 1));
    if (group_ == nullptr && step.has(in_group)) step.refuse(in_group, "needs collective: true");
    if (group_ != nullptr && dataset_.format == Dataset::Format::tiff)
      step.fail(collective, "needs the format hdf5 or raw");
    const auto is_constant = [](const Formula<double>& formula) { return formula.is_constant(); };
    if (RankState first{0, Random(0)};
        std::ranges::all_of(corner_, is_constant) && std::ranges::all_of(extents_, is_constant))
      place(first);
  }

  bool operator()(RankState& state, std::int64_t part, Operation::Action& action) const {
    const Communicator* communicator = group_ != nullptr ? group_->of(state.rank) : nullptr;
    if (part > (allocates_ ? 1 : 0) || (group_ != nullptr && communicator == nullptr)) return false;
    if (allocates_ && part == 0) {
      state.extras().numbers.assign(dataset_.shape.size(), 0);
      state.extras().numbers.insert(state.extras().numbers.end(), dataset_.shape.begin(),
                                    dataset_.shape.end());
      action = op::Selection{.dataset = &dataset_,
                             .index = pick_file(state),
                             .communicator = communicator,
                             .boxes = state.extras().numbers,
                             .writes = true,
                             .allocates = true};
      return true;
    }
    place(state);
    action = op::Selection{&dataset_, pick_file(state), is_collective_ ? communicator : nullptr,
                           state.extras().numbers, writes_};
    return true;
  }

 private:
  std::vector<Formula<double>> read_formulas(const Section& step, const Parameter<double>& list) const {
    std::vector<Formula<double>> result;
    if (!step.has(list)) return result;
    for (const Node* item : step.find(list)->items()) result.push_back(step.formula(list, *item));
    if (result.size() != dataset_.shape.size())
      step.fail(list, fmt::format("has {}, and {} is {}", format_count(std::ssize(result), "number"),
                                  dataset_.name, to_string(dataset_.shape)));
    return result;
  }

  std::int64_t pick_file(RankState& state) const {
    const auto count = dataset_.files->count;
    if (has_own_file_) return state.rank;
    if (!index_)
      return group_ != nullptr || count == 1 ? 0 : writes_ ? state.rank % count : draw(state, count);
    const auto picked = static_cast<std::int64_t>((*index_)());
    if (picked >= count)
      throw InputError(index_->where(), fmt::format("there is no file {} of {}, whose count is {}", picked,
                                                    dataset_.name, count));
    return picked;
  }

  static std::int64_t draw(RankState& state, std::int64_t limit) {
    return static_cast<std::int64_t>(state.random.uniform() * static_cast<double>(limit));
  }

  void place(RankState& state) const {
    const auto& array = dataset_.shape;
    state.extras().numbers.assign(2 * array.size(), 0);
    const auto corner = std::span(state.extras().numbers).first(array.size());
    const auto extents = std::span(state.extras().numbers).last(array.size());
    bool fits = true;
    std::int64_t rest = state.rank;
    for (std::size_t dimension = 0; dimension < array.size(); ++dimension) {
      const auto axis = is_fortran_ ? dimension : array.size() - 1 - dimension;
      extents[axis] = array[axis];
      if (!grid_.empty()) {
        const auto block = std::exchange(rest, rest / grid_[axis]) % grid_[axis];
        const auto edge = [&](std::int64_t block_number) {
          return array[axis] / grid_[axis] * block_number + std::min(block_number, array[axis] % grid_[axis]);
        };
        corner[axis] = edge(block);
        extents[axis] = edge(block + 1) - corner[axis];
      }
      if (!extents_.empty()) extents[axis] = std::llround(extents_[axis]());
      if (!corner_.empty()) corner[axis] = std::llround(std::floor(corner_[axis]()));
      if (is_random_ && extents[axis] <= array[axis])
        corner[axis] = draw(state, array[axis] - extents[axis] + 1);
      fits &= corner[axis] >= 0 && corner[axis] + extents[axis] <= array[axis];
    }
    if (fits) return;
    throw Conflict(
        where_, fmt::format("the patch of {}{} lies outside {}, which is {}", fmt::join(extents, " x "),
                            is_random_ ? "" : fmt::format(" at [{}]", fmt::join(corner, ", ")), dataset_.name,
                            to_string(array)));
  }

  const Dataset& dataset_;
  bool writes_;
  bool is_random_;
  bool is_fortran_;
  bool is_collective_ = false;
  bool has_own_file_ = false;
  bool allocates_ = false;  // Parallel HDF5 creates the chunks, unless an earlier step has done so.
  Location where_;
  Extents grid_;
  std::vector<Formula<double>> corner_;
  std::vector<Formula<double>> extents_;
  std::optional<Formula<double>> index_;
  const Group* group_ = nullptr;
};

template <bool Writes>
CompiledStep compile_patch(const Section& step, Context& context) {
  return Patch(step, context, Writes);
}

}  // namespace

std::vector<StepKind> patch_steps() {
  return {{"read_patch", &patch_schema, compile_patch<false>},
          {"write_patch", &patch_schema, compile_patch<true>}};
}

}  // namespace forerun::workload::synthetic
