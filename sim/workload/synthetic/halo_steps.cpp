// Defines the halo exchange on a grid of ranks: all receives, then all sends, then one wait.
#include "workload/synthetic/cartesian_grid.hpp"
#include "workload/synthetic/exchange_step.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr int first_tag = 1 << 30;  // clear of the tags that a program is likely to use

constexpr Parameter<Bytes> bytes{"bytes", required,
                                 "Size of each face, or a list with one for each dimension"};

const Schema halo_schema{"halo",
                         "step",
                         "Exchange faces with the neighbours on a grid",
                         {CartesianGrid::dims, CartesianGrid::grid, bytes, CartesianGrid::periodic, buffers,
                          in_group, as_request}};

class Halo {
 public:
  Halo(const Section& step, Context& context)
      : group_(&context.groups.find(step, in_group)),
        grid_(step),
        is_on_gpu_(read_buffers(step, context)),
        request_(read_request(step, context, false)) {
    const Node* sizes = step.find(bytes);
    if (sizes == nullptr || !sizes->is_list()) {
      face_bytes_.assign(grid_.dimensions(), step.formula(bytes));
      return;
    }
    if (std::ssize(sizes->children) != grid_.dimensions())
      step.fail(bytes, "needs one size for each dimension");
    for (const auto& size : sizes->children) face_bytes_.push_back(step.formula(bytes, size));
  }

  bool operator()(RankState& state, std::int64_t part, Operation::Action& action) {
    const Communicator* members = group_->of(state.rank);
    if (members == nullptr) return false;
    const std::int64_t faces = std::int64_t{2} * grid_.dimensions();
    const int face = static_cast<int>(part < faces ? part : part - faces);
    const Label label = request_ == blocking ? Context::own_label : request_;
    if (part < faces) {
      action =
          op::Receive{members, grid_.neighbour(*members, state.rank, face), first_tag + (face ^ 1), label};
    } else if (part < 2 * faces) {
      action = op::Send{members,
                        grid_.neighbour(*members, state.rank, face),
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
  const Group* group_;
  CartesianGrid grid_;
  bool is_on_gpu_;
  Label request_;
  std::vector<Formula<Bytes>> face_bytes_;
};

}  // namespace

std::vector<StepKind> halo_steps() {
  return {{"halo", &halo_schema, [](const Section& step, Context& context) { return Halo(step, context); }},
          exchange_step()};
}

}  // namespace forerun::workload::synthetic
