#include "workload/transformer/pipeline.hpp"

#include "workload/transformer/layout.hpp"

namespace forerun::workload::transformer {

std::vector<std::vector<Chunk>> stages_of(const Setup& setup) {
  std::vector<std::vector<Chunk>> stages(setup.pipeline);
  const auto counts = layers_of_chunks(setup);
  for (int number = 0, layer = 0; number < setup.chunks(); ++number) {
    auto& chunk = stages[number % setup.pipeline].emplace_back();
    if (number == 0) chunk.push_back({Unit::Kind::embedding});
    for (int i = 0; i < counts[number]; ++i)
      chunk.push_back({Unit::Kind::layer, setup.model.type_of(layer++)});
    if (number == setup.chunks() - 1) chunk.push_back({Unit::Kind::output});
  }
  return stages;
}

// The last stage of a pipeline has its own copy of a tied embedding.
Parameters parameters_of(const Unit& unit, const Setup& setup) {
  const auto& model = setup.model;
  if (unit.kind == Unit::Kind::output && model.is_tied && setup.pipeline == 1) return {};
  const double table = 1.0 * setup.padded_vocab() / setup.tensor * model.hidden;
  if (unit.kind != Unit::Kind::layer) return {.dense = table, .vocabulary = table};
  Parameters count;
  for (const auto& matrix : model.dense_matrices(unit.layer, setup.tensor))
    count.dense += matrix.size() / (matrix.split == Matrix::Split::none ? 1 : setup.tensor);
  if (unit.layer.has_experts)
    count.experts =
        model.mlp_size(model.experts.ffn) * model.experts.count / setup.expert / setup.expert_tensor();
  return count;
}

Parameters parameters_of(const std::vector<Chunk>& stage, const Setup& setup) {
  Parameters count;
  for (const auto& chunk : stage) {
    for (const auto& unit : chunk) count += parameters_of(unit, setup);
  }
  return count;
}

// An interleaved stage takes as many micro-batches as there are stages through each of its chunks in turn.
std::vector<Task> schedule_of(const Setup& setup, int stage) {
  const int stages = setup.pipeline;
  const int chunks = setup.virtual_stages;
  const int total = setup.micro_batches() * chunks;
  const int later_stages = stages - stage - 1;
  const int warm_up = std::min(total, chunks == 1 ? later_stages : 2 * later_stages + (chunks - 1) * stages);
  const auto task = [&](bool is_forward, int number) {
    const int chunk = number / stages % chunks;
    return Task{is_forward, is_forward ? chunk : chunks - 1 - chunk,
                number / (stages * chunks) * stages + number % stages};
  };
  std::vector<Task> tasks;
  for (int number = 0; number < total + warm_up; ++number) {
    if (number < total) tasks.push_back(task(true, number));
    if (number >= warm_up) tasks.push_back(task(false, number - warm_up));
  }
  return tasks;
}

}  // namespace forerun::workload::transformer
