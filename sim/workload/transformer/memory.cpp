#include "workload/transformer/memory.hpp"

#include "workload/transformer/pipeline.hpp"

namespace forerun::workload::transformer {
namespace {

// Counts the tensors that the forward pass of one micro-batch keeps for the backward pass.
class Activations {
 public:
  explicit Activations(const Setup& setup)
      : setup_(setup),
        model_(setup.model),
        sequences_(setup.sequences_in(0)),
        tokens_(setup.tokens(sequences_)),
        residual_(1.0 * setup.own_tokens(sequences_) * model_.hidden),
        narrow_(setup.narrow_element()) {}

  Bytes kept(const Unit& unit) const {
    if (unit.kind == Unit::Kind::embedding) return mask();
    if (unit.kind == Unit::Kind::output)
      return wide * 2 * residual_ +
             setup_.framework.logit_memory * (tokens_ * setup_.padded_vocab() / setup_.tensor);
    if (setup_.recompute == Recompute::full) return wide * residual_;
    return of_layer(unit.layer) + (setup_.recompute == Recompute::none ? scores() : Bytes());
  }

  // What the backward pass of a layer holds meanwhile: what it computes again, and the gradients of the
  // widest activations.
  Bytes transient(const Unit& unit) const {
    if (unit.kind != Unit::Kind::layer) return {};
    const Bytes recomputed = (setup_.recompute == Recompute::full ? of_layer(unit.layer) : Bytes()) +
                             (setup_.recompute == Recompute::none ? Bytes() : scores());
    const double widest = std::max(dense_width(unit.layer), routed_width(unit.layer));
    return recomputed + wide * (widest * (model_.is_gated ? 2 : 1) + 2 * tokens_ * model_.hidden);
  }

 private:
  static constexpr Bytes wide{2};

  Bytes mask() const { return Bytes(model_.has_dropout ? residual_ : 0); }

  // The numbers of elements inside the MLPs.
  double dense_width(LayerType type) const { return tokens_ * model_.dense_ffn(type) / setup_.tensor; }
  double routed_width(LayerType type) const {
    return type.has_experts ? setup_.routed_tokens(sequences_) * model_.experts.ffn / setup_.expert_tensor()
                            : 0;
  }

  // Unfused attention keeps its probabilities, and with dropout also the mask and the result.
  Bytes scores() const {
    if (setup_.has_flash_attention) return {};
    return Bytes(model_.has_dropout ? 5 : 2) * (tokens_ * setup_.sequence * model_.heads / setup_.tensor);
  }

  // A product keeps its input in the precision that it computes in.
  Bytes of_layer(LayerType type) const {
    Bytes size = ((wide + narrow_) * residual_ + mask()) * 2;
    for (const auto& matrix : model_.attention_inputs(setup_.tensor))
      size += wide * (tokens_ * matrix.outputs / (matrix.split == Matrix::Split::none ? 1 : setup_.tensor));
    size += (narrow_ < wide ? wide + narrow_ : wide) *
            (tokens_ * model_.attention_output().inputs / setup_.tensor);
    const int kept_inputs = !model_.is_gated ? 1 : setup_.framework.fuses_elementwise ? 2 : 3;
    size += (wide * kept_inputs + narrow_) * (dense_width(type) + routed_width(type));
    if (type.has_experts) size += narrow_ * (setup_.routed_tokens(sequences_) * model_.hidden);
    return size;
  }

  const Setup& setup_;
  const Architecture& model_;
  int sequences_;
  double tokens_;
  double residual_;  // the elements of the rank's part of the residual stream
  Bytes narrow_;
};

Bytes peak_activations(const Setup& setup, int stage, const std::vector<Chunk>& chunks) {
  const Activations activations(setup);
  std::vector<Bytes> of_chunk;
  for (const auto& chunk : chunks) {
    auto& size = of_chunk.emplace_back();
    for (const auto& unit : chunk) size += activations.kept(unit);
  }
  // The schedule repeats once the pipeline is full.
  Setup filling = setup;
  filling.global_batch =
      std::min(setup.micro_batches(), 4 * setup.pipeline) * setup.sequences_in(0) * setup.replicas();
  Bytes live;
  Bytes peak;
  for (const auto& task : schedule_of(filling, stage)) {
    live += of_chunk[task.chunk] * (task.is_forward ? 1 : -1);
    peak = std::max(peak, live);
  }
  return peak;
}

// Sharded gradients exist in full for one unit at a time, and sharded weights for that unit and the next.
Bytes peak_buffers(const Setup& setup, const std::vector<Chunk>& chunks) {
  const Activations activations(setup);
  const Bytes unsharded =
      (setup.zero >= 2 ? setup.gradient_element() : Bytes()) + Bytes(setup.zero == 3 ? 4 : 0);
  Bytes peak;
  for (const auto& chunk : chunks) {
    for (const auto& unit : chunk)
      peak = std::max(peak, activations.transient(unit) + unsharded * parameters_of(unit, setup).total());
  }
  return peak;
}

// Adam keeps two moments and a copy of the weights in FP32. Training in fp16 also copies the gradients to
// FP32, but only once the activations are gone. Weights in fp8 or fp4 are kept in both orientations.
MemoryUse memory_of_stage(const Setup& setup, int stage, const std::vector<Chunk>& chunks) {
  const auto parameters = parameters_of(chunks, setup);
  const auto held = [&](int sharded_from) {
    return setup.zero >= sharded_from ? parameters.shard(setup) : parameters.total();
  };
  const bool is_narrow = setup.narrow_element() < Bytes(2);
  const Bytes weight = (is_narrow ? setup.narrow_element() * 2 : Bytes()) +
                       Bytes(!is_narrow || setup.framework.keeps_bf16_weights ? 2 : 0);
  const double vocabulary = parameters.vocabulary / (setup.zero == 3 ? setup.dense_copies() : 1);
  const Bytes activations = peak_activations(setup, stage, chunks);
  const Bytes unscaled_gradients(setup.scales_loss ? 4 * held(1) : 0);
  return {weight * (held(3) - vocabulary) + Bytes(2 * vocabulary), setup.gradient_element() * held(2),
          Bytes(12) * held(1), activations,
          std::max(peak_buffers(setup, chunks), unscaled_gradients - activations)};
}

}  // namespace

std::vector<MemoryUse> memory_of_stages(const Setup& setup) {
  std::vector<MemoryUse> memory;
  for (int stage = 0; const auto& chunks : stages_of(setup))
    memory.push_back(memory_of_stage(setup, stage++, chunks));
  return memory;
}

}  // namespace forerun::workload::transformer
