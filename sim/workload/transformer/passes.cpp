// The memory traffic of an element-wise kernel is the number of tensors that it reads and writes, times their
// size in 16 bits. A dropout's mask counts as half a tensor.
#include "workload/transformer/passes.hpp"

#include <cmath>
#include <ranges>

#include "workload/transformer/linear.hpp"

namespace forerun::workload::transformer {
namespace {

class PassWriter {
 public:
  PassWriter(const Setup& setup, int sequences, Block& block)
      : setup_(setup),
        model_(setup.model),
        out_(setup, block),
        sequences_(sequences),
        heads_(model_.heads / setup.tensor),
        kv_heads_(std::max(model_.kv_heads / setup.tensor, 1)),
        token_(2.0 * setup.tokens(sequences)),
        residual_(2.0 * setup.own_tokens(sequences) * model_.hidden),
        is_fused_(setup.framework.fuses_elementwise) {}

  void write(const Unit& unit, bool is_forward) {
    switch (unit.kind) {
      case Unit::Kind::embedding: return is_forward ? embedding_forward() : embedding_backward();
      case Unit::Kind::output: return is_forward ? output_forward() : output_backward();
      case Unit::Kind::layer: break;
    }
    if (is_forward || setup_.recompute == Recompute::full) layer_forward(unit.layer);
    if (!is_forward) layer_backward(unit.layer);
  }

 private:
  Linear linear(const Matrix& matrix) const { return {setup_, matrix, sequences_, setup_.precision}; }

  void embedding_forward() {
    out_.elementwise(token_ * model_.hidden * 2);
    out_.collective(
        setup_.is_sequence_parallel() ? CollectiveKind::reduce_scatter : CollectiveKind::allreduce,
        Group::tensor, token_ * model_.hidden);
    if (model_.has_dropout) out_.elementwise(residual_ * 2.5);
  }

  // The gradient of the whole table is zeroed, filled, and added to the accumulated gradient.
  void embedding_backward() {
    if (setup_.is_sequence_parallel())
      out_.collective(CollectiveKind::allgather, Group::tensor, token_ * model_.hidden);
    const double table = parameters_of({Unit::Kind::embedding}, setup_).dense;
    out_.elementwise(Bytes(2 * table) + token_ * model_.hidden * 2);
    out_.elementwise((Bytes(2) + setup_.gradient_element() * 2) * table);
  }

  // The output layer stays in 16 bits.
  Linear output_layer() const {
    return {
        setup_, {model_.hidden, setup_.padded_vocab(), Matrix::Split::columns}, sequences_, Precision::fp16};
  }

  Bytes loss_traffic() const {
    return setup_.framework.logit_traffic *
           (1.0 * setup_.tokens(sequences_) * setup_.padded_vocab() / setup_.tensor);
  }

  // The ranks share each token's largest logit, its target's logit and its sum of exponentials, in FP32.
  void output_forward() {
    norm_forward();
    output_layer().forward(out_);
    for (int call = 0; call < 3; ++call) {
      out_.elementwise(loss_traffic() / 4);
      out_.collective(CollectiveKind::allreduce, Group::tensor, token_ * 2);
    }
  }

  void output_backward() {
    out_.elementwise(loss_traffic() / 4);
    output_layer().backward(out_);
    norm_backward();
  }

  void layer_forward(LayerType type) {
    norm_forward();
    for (const auto& matrix : model_.attention_inputs(setup_.tensor)) linear(matrix).forward(out_);
    rotate();
    attend(type, true);
    linear(model_.attention_output()).forward(out_);
    residual_forward();

    norm_forward();
    if (type.has_experts) experts_forward();
    if (const int width = model_.dense_ffn(type); width > 0) {
      linear(model_.mlp_input(width)).forward(out_);
      activate(token_ * width / setup_.tensor, true, Routing::none);
      linear(model_.mlp_output(width)).forward(out_);
    }
    residual_forward();
  }

  void layer_backward(LayerType type) {
    dropout_backward();
    if (const int width = model_.dense_ffn(type); width > 0) {
      linear(model_.mlp_output(width)).backward(out_);
      activate(token_ * width / setup_.tensor, false, Routing::none);
      linear(model_.mlp_input(width)).backward(out_);
    }
    if (type.has_experts) experts_backward();
    norm_backward();

    dropout_backward();
    linear(model_.attention_output()).backward(out_);
    if (setup_.recompute == Recompute::selective) attend(type, true);
    attend(type, false);
    rotate();
    for (const auto inputs = model_.attention_inputs(setup_.tensor);
         const auto& matrix : inputs | std::views::reverse)
      linear(matrix).backward(out_);
    norm_backward();
  }

  void norm_forward() { out_.elementwise(residual_ * 2); }
  // The gradients of the input and of the weights, and the sum with the residual's gradient.
  void norm_backward() { out_.elementwise(residual_ * (3 + 2 + 3)); }

  void residual_forward() {
    if (model_.has_dropout && !is_fused_) out_.elementwise(residual_ * 2);
    out_.elementwise(residual_ * (model_.has_dropout ? 3.5 : 3));
  }

  void dropout_backward() {
    if (model_.has_dropout) out_.elementwise(residual_ * 2.5);
  }

  // The backward pass has the same traffic. Splitting or joining the queries, keys and values is a copy.
  void rotate() {
    const Bytes head = token_ * model_.head_dim;
    out_.elementwise(head * (heads_ + 2 * kv_heads_) * 2 +
                     (model_.has_rotary ? head * (heads_ + kv_heads_) * 2 : Bytes()));
  }

  // `size` is that of the activation's result. Unfused, SiLU and the gate's product are separate kernels.
  void activate(Bytes size, bool is_forward, Routing routing) {
    if (!model_.is_gated) return out_.elementwise(size * (is_forward ? 2 : 3), routing);
    out_.elementwise(size * (is_forward ? 3 : 5), routing);
    if (!is_fused_) out_.elementwise(size * (is_forward ? 2 : 8), routing);
  }

  void attend(LayerType type, bool is_forward) {
    if (!setup_.has_flash_attention)
      return is_forward ? unfused_attention_forward() : unfused_attention_backward();
    const int own = setup_.sequence / setup_.context;
    const int size = (model_.head_dim + model_.value_dim()) / 2;
    const auto kernel = [&](int keys, bool is_causal) {
      out_.kernel({is_forward ? KernelShape::Kind::attention : KernelShape::Kind::attention_backward,
                   is_causal, sequences_, own, keys, size, heads_, kv_heads_},
                  Precision::fp16);
    };
    const bool is_cut = type.has_window && model_.window < setup_.sequence;
    const auto keys_per_rank =
        static_cast<int>(std::ceil(model_.keys_seen(type, setup_.sequence) / setup_.context));
    // In a ring, each rank holds an early and a late part of the sequence, so that each other rank's keys
    // give it half of a full block of scores. The backward pass sends the gradients of the keys and values
    // along.
    const Bytes keys_and_values = token_ * size * (2 * kv_heads_) * (is_forward ? 1 : 2);
    for (int turn = 0; turn < setup_.context; ++turn) {
      const bool shifts = turn + 1 < setup_.context;
      if (shifts) out_.start_ring_shift(Side::context, Group::context, keys_and_values);
      is_cut ? kernel(keys_per_rank, false) : kernel(turn == 0 ? own : own / 2, turn == 0);
      if (shifts) out_.join(Side::context);
    }
    // Each turn's partial results are added to the earlier ones.
    out_.elementwise(token_ * size * heads_ * 3 * (setup_.context - 1));
  }

  Bytes scores() const { return token_ * setup_.sequence * heads_; }

  // The two kinds of product in unfused attention: one yields scores, and the other sums over them.
  void multiply_heads(bool yields_scores) {
    const int length = setup_.sequence;
    out_.kernel({.kind = KernelShape::Kind::gemm,
                 .batch = sequences_ * heads_,
                 .m = length,
                 .n = yields_scores ? length : model_.head_dim,
                 .k = yields_scores ? model_.head_dim : length},
                Precision::fp16);
  }

  // The causal softmax reads only the scores that are not masked.
  void unfused_attention_forward() {
    multiply_heads(true);
    out_.elementwise(scores() * 1.5);
    if (model_.has_dropout) out_.elementwise(scores() * 2.5);
    multiply_heads(false);
    out_.elementwise(token_ * heads_ * model_.head_dim * 2);
  }

  void unfused_attention_backward() {
    multiply_heads(true);
    multiply_heads(false);
    if (model_.has_dropout) out_.elementwise(scores() * 2.5);
    out_.elementwise(scores() * 2);
    multiply_heads(false);
    multiply_heads(false);
  }

  Linear router() const {
    return {setup_, {model_.hidden, model_.experts.count}, sequences_, Precision::fp16};
  }
  Bytes routed() const { return Bytes(2 * setup_.routed_tokens(sequences_) * model_.hidden); }
  Bytes inside_experts() const {
    return Bytes(2 * setup_.routed_tokens(sequences_) * model_.experts.ffn / setup_.expert_tensor());
  }

  // If a token is sent once to each node that has any of its experts, the network carries fewer copies. The
  // copies within the nodes move meanwhile.
  Bytes exchanged() const {
    const double nodes = std::ceil(1.0 * setup_.expert / setup_.domain_gpus);
    if (!setup_.framework.sends_once_per_node || nodes == 1) return routed();
    const double nodes_reached = nodes * (1 - std::pow(1 - 1 / nodes, model_.experts.active));
    return routed() * (nodes_reached / model_.experts.active);
  }

  // Each token is copied for each of its experts, sent to the expert's rank, and sorted by expert there.
  void dispatch() {
    out_.elementwise(routed() * 2);
    out_.collective(CollectiveKind::alltoall, Group::expert, exchanged(), Routing::dispatch);
    if (setup_.expert > 1) out_.elementwise(routed() * 2, Routing::kernel);
  }

  void combine() {
    if (setup_.expert > 1) out_.elementwise(routed() * 2, Routing::kernel);
    out_.collective(CollectiveKind::alltoall, Group::expert, exchanged(), Routing::combine);
    out_.elementwise(routed() + residual_);
  }

  // The host reads the number of tokens of each expert before it can size the buffers.
  void experts_forward() {
    out_.host(setup_.framework.host_per_expert_layer);
    router().forward(out_);
    out_.elementwise(Bytes(4.0 * setup_.own_tokens(sequences_) * model_.experts.count) * 4);
    out_.collective(CollectiveKind::allgather, Group::expert,
                    Bytes(8.0 * model_.experts.count * setup_.expert));
    out_.synchronise();
    dispatch();
    Linear::of_experts(setup_, model_.mlp_input(model_.experts.ffn), sequences_).forward(out_);
    activate(inside_experts(), true, Routing::kernel);
    Linear::of_experts(setup_, model_.mlp_output(model_.experts.ffn), sequences_).forward(out_);
    combine();
  }

  void experts_backward() {
    out_.host(setup_.framework.host_per_expert_layer);
    dispatch();
    Linear::of_experts(setup_, model_.mlp_output(model_.experts.ffn), sequences_).backward(out_);
    activate(inside_experts(), false, Routing::kernel);
    Linear::of_experts(setup_, model_.mlp_input(model_.experts.ffn), sequences_).backward(out_);
    combine();
    router().backward(out_);
  }

  const Setup& setup_;
  const Architecture& model_;
  BlockWriter out_;
  int sequences_;
  int heads_;  // of this rank
  int kv_heads_;
  Bytes token_;     // one element for each token
  Bytes residual_;  // the rank's part of the residual stream
  bool is_fused_;
};

}  // namespace

const Block& Passes::of(const Unit& unit, bool is_forward, int sequences) {
  const auto [entry, is_new] = blocks_.try_emplace({unit, is_forward, sequences});
  if (is_new) PassWriter(setup_, sequences, entry->second).write(unit, is_forward);
  return entry->second;
}

}  // namespace forerun::workload::transformer
