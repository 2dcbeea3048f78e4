// Defines the halo exchange on a grid of ranks: all receives, then all sends, then one wait.
#include <fmt/core.h>

#include <numeric>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "workload/synthetic/exchange_step.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr int max_dimensions = 8;
constexpr int first_tag = 1 << 30;  // clear of the tags that a program is likely to use

constexpr Parameter<int> dims{"dims", no_default,
                              "Number of dimensions of a balanced grid, as MPI_Dims_create makes it",
                              Range{1, max_dimensions}};
constexpr Parameter<int> grid{"grid", no_default,
                              "Extents of the grid, instead of dims; the last dimension varies fastest",
                              Range{1, max_ranks}};
constexpr Parameter<Bytes> bytes{"bytes", required,
                                 "Size of each face, or a list with one for each dimension"};
constexpr Parameter<bool> periodic{"periodic", "true", "Whether the grid wraps around"};

const Schema halo_schema{"halo",
                         "step",
                         "Exchange faces with the neighbours on a grid",
                         {dims, grid, bytes, periodic, buffers, in_group, as_request}};

class Halo {
 public:
  Halo(const Section& step, Context& context)
      : group_(&context.groups.find(step, in_group)),
        is_periodic_(step.get(periodic)),
        is_on_gpu_(read_buffers(step, context)),
        request_(read_request(step, context, false)) {
    if (step.has(grid)) {
      given_grid_ = step.get_list(grid);
      grid_place_ = step.find(grid)->where;
    }
    dimensions_ = step.has(grid) ? static_cast<int>(given_grid_.size()) : step.get(dims);
    if (dimensions_ == 0 || step.get_if_given(dims).value_or(dimensions_) != dimensions_) {
      step.fail(grid, "needs one extent for each dimension");
    }
    const Node* sizes = step.find(bytes);
    if (sizes == nullptr || !sizes->is_list()) {
      face_bytes_.assign(dimensions_, step.formula(bytes));
      return;
    }
    if (std::ssize(sizes->children) != dimensions_) step.fail(bytes, "needs one size for each dimension");
    for (const auto& size : sizes->children) face_bytes_.push_back(step.formula(bytes, size));
  }

  bool operator()(RankState& state, std::int64_t part, Operation::Action& action) {
    const Communicator* members = group_->of(state.rank);
    if (members == nullptr) return false;
    const std::int64_t faces = std::int64_t{2} * dimensions_;
    const int face = static_cast<int>(part % faces);
    const Label label = request_ == blocking ? Context::own_label : request_;
    if (part < faces) {
      action = op::Receive{members, neighbour(*members, state.rank, face), first_tag + (face ^ 1), label};
    } else if (part < 2 * faces) {
      action = op::Send{members,
                        neighbour(*members, state.rank, face),
                        first_tag + face,
                        face_bytes_[face / 2](),
                        label,
                        SendMode::standard,
                        false,
                        is_on_gpu_};
    } else {
      action = op::Wait{.requests = {&Context::own_label, 1}};
    }
    return part < 2 * faces + (request_ == blocking ? 1 : 0);
  }

 private:
  const std::vector<int>& extents_for(int size) {
    auto& extents = extents_by_size_[size];
    if (!extents.empty()) return extents;
    extents = given_grid_.empty() ? balanced_grid(size, dimensions_) : given_grid_;
    if (const double cells = std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies());
        cells != size) {
      throw Conflict(grid_place_, fmt::format("this grid has {} cells, for {} ranks", cells, size));
    }
    return extents;
  }

  Rank neighbour(const Communicator& members, Rank rank, int face) {
    const auto& extents = extents_for(members.size());
    const int axis = face / 2;
    const int stride = std::accumulate(extents.begin() + axis + 1, extents.end(), 1, std::multiplies());
    const int member = members.member_of(rank);
    const int here = member / stride % extents[axis];
    const int there = here + (face % 2 == 0 ? 1 : -1);
    if (!is_periodic_ && (there < 0 || there == extents[axis])) return no_peer;
    return members.rank_at(member + (wrap(there, extents[axis]) - here) * stride);
  }

  const Group* group_;
  bool is_periodic_;
  bool is_on_gpu_;
  Label request_;
  int dimensions_ = 0;
  std::vector<int> given_grid_;
  Location grid_place_;
  std::vector<Formula<Bytes>> face_bytes_;
  std::map<int, std::vector<int>> extents_by_size_;
};

}  // namespace

std::vector<StepKind> halo_steps() {
  return {{"halo", &halo_schema, [](const Section& step, Context& context) { return Halo(step, context); }},
          exchange_step()};
}

}  // namespace forerun::workload::synthetic
