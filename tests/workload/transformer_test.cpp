// The operations, the memory and the input of a transformer, against values that are worked out by hand.
#include "support/transformer.hpp"

#include <map>

#include "analysis/listing.hpp"
#include "core/random.hpp"
#include "core/text.hpp"

namespace forerun::test {
namespace {

// The flops of all ranks, and the bytes of one rank's calls by their kind.
struct Totals {
  double flops = 0;
  std::map<std::string, double> bytes;
};

Totals totals_of(int ranks, std::string_view assignments, Rank counted = 0) {
  const Sandbox sandbox;
  sandbox.write("w.yaml", tiny_transformer(ranks));
  Scenario scenario{.workload = sandbox.path() / "w.yaml"};
  std::vector<std::string_view> words;
  split_words(assignments, words);
  for (const auto word : words)
    scenario.overrides.push_back(Override::parse(fmt::format("workload.transformer.{}", word)));
  analysis::Listing listing(scenario);
  Totals totals;
  for (Rank rank = 0; rank < ranks; ++rank) {
    const auto threads = listing.program().open(rank, 0);
    for (Operation operation; threads.front()->next({}, operation);) {
      const auto& action = operation.action;
      if (const auto* kernel = std::get_if<op::Kernel>(&action)) totals.flops += kernel->flops.value();
      if (rank != counted) continue;
      if (const auto* call = std::get_if<op::GpuCollective>(&action))
        totals.bytes[std::string(name_of(call->kind))] += call->bytes.value();
      if (const auto* message = std::get_if<op::GpuMessage>(&action))
        totals.bytes[message->sends ? "send" : "receive"] += message->bytes.value();
    }
  }
  return totals;
}

using Calls = std::map<std::string, double>;

constexpr double tokens = 256;
constexpr double layer_weights = 49152;
constexpr double weights = 4 * layer_weights + 2 * 16384;
constexpr double residual = tokens * 64 * 2;  // the bytes of a step's residual stream
constexpr double scalars = 2 * 4;             // the gradient's norm and the loss
// A query sees 16.5 keys on average, in two products over 64 elements.
constexpr double attention_forward = 4 * tokens * 2 * 2 * 16.5 * 64;
constexpr double products_forward = tokens * 2 * (4 * layer_weights + 16384);
// Attention's backward pass has five products for the forward pass's two.
constexpr double step_flops = 3 * products_forward + 3.5 * attention_forward;

const std::string experts = "model.experts.count=4 model.experts.active=2 routing_imbalance=0 ";

TEST_CASE("a transformer's kernels have the flops of its matrices and its attention, in every layout") {
  CHECK(totals_of(1, "").flops == step_flops);
  CHECK(totals_of(8, "parallel.tensor=2 parallel.pipeline=2 parallel.virtual_stages=2 zero=1").flops ==
        step_flops);
  CHECK(totals_of(4, "parallel.tensor=2 parallel.sequence=true batch.micro=2 zero=3").flops == step_flops);
  CHECK(totals_of(2, "parallel.context=2").flops == step_flops);
  CHECK(totals_of(1, "recompute=selective").flops == step_flops + attention_forward);
  CHECK(totals_of(1, "recompute=full").flops ==
        step_flops + attention_forward + tokens * 2 * 4 * layer_weights);
  // Unfused attention computes the masked scores too.
  CHECK(totals_of(1, "attention=unfused").flops == 3 * (products_forward + attention_forward * 32 / 16.5));
  // Each token passes a second MLP and the router.
  for (const auto* layout : {"parallel.expert=4", "parallel.expert=2 parallel.tensor=2",
                             "parallel.tensor=2 parallel.sequence=true"})
    CHECK(totals_of(4, experts + layout).flops == step_flops + 6 * tokens * 4 * (2 * 64 * 256 + 64 * 4));

  const auto run = predict(roomy_gpus(), tiny_transformer(4));
  const double model_flops = 3 * (products_forward + attention_forward);
  CHECK(run.number("/transformer/parameters") == weights);
  CHECK(run.number("/transformer/model_flops") == about(model_flops, 1e-12));
  CHECK(run.number("/transformer/step_s") == about(run.time()));
  CHECK(run.number("/transformer/mfu") == about(model_flops / 4e12 / run.time()));
  CHECK(run.number("/transformer/tokens_per_s") == about(tokens / run.time()));
}

TEST_CASE("replicas reduce, scatter and gather their parameters as each stage of ZeRO does") {
  // Gradients have 4 bytes and weights 2. Each of two replicas runs four micro-batches.
  CHECK(totals_of(2, "zero=0").bytes == Calls{{"allreduce", 4 * weights + scalars}});
  CHECK(totals_of(2, "zero=1 framework.always_allreduces=true").bytes ==
        Calls{{"allreduce", 4 * weights + scalars}, {"allgather", 2 * weights}});
  CHECK(totals_of(2, "zero=0 precision=fp16").bytes == Calls{{"allreduce", 2 * weights + scalars}});
  for (const std::string overlap : {"", " framework.overlap.data=all framework.bucket.parameters=1"}) {
    CHECK(totals_of(2, "zero=1" + overlap).bytes ==
          Calls{{"reduce_scatter", 4 * weights}, {"allgather", 2 * weights}, {"allreduce", scalars}});
    CHECK(totals_of(2, "zero=2" + overlap).bytes ==
          Calls{{"reduce_scatter", 4 * 4 * weights}, {"allgather", 2 * weights}, {"allreduce", scalars}});
    CHECK(totals_of(2, "zero=3" + overlap).bytes == Calls{{"reduce_scatter", 4 * 4 * weights},
                                                          {"allgather", 4 * 2 * 2 * weights},
                                                          {"allreduce", scalars}});
  }
}

TEST_CASE("tensor, pipeline, context and expert parallelism move the bytes of the residual stream") {
  constexpr double loss = 3 * 4 * tokens;
  // Four calls in each layer, one after the embedding, and one for the gradient before the output layer.
  CHECK(totals_of(2, "parallel.tensor=2").bytes == Calls{{"allreduce", 18 * residual + loss + scalars}});
  // Each becomes a reduce-scatter and an allgather, and the nine column-parallel layers gather their inputs
  // twice.
  for (const std::string overlap : {"none", "backward", "all"})
    CHECK(
        totals_of(2, "parallel.tensor=2 parallel.sequence=true framework.overlap.tensor=" + overlap).bytes ==
        Calls{
            {"reduce_scatter", 18 * residual}, {"allgather", 27 * residual}, {"allreduce", loss + scalars}});

  CHECK(totals_of(4, "parallel.pipeline=4", 1).bytes ==
        Calls{{"send", 2 * residual}, {"receive", 2 * residual}, {"allreduce", scalars}});
  CHECK(totals_of(2, "parallel.pipeline=2 parallel.virtual_stages=2 model.tied=true").bytes ==
        Calls{{"send", 3 * residual}, {"receive", 3 * residual}, {"allreduce", 4 * 16384 + scalars}});
  // In each layer a rank sends the keys and values of half the tokens twice, and their gradients once.
  CHECK(totals_of(2, "parallel.context=2").bytes.at("send") == 4 * 3 * residual);
  // In each layer a rank's quarter of the tokens goes to two experts and back, forward and backward.
  CHECK(totals_of(4, experts + "parallel.expert=4").bytes.at("alltoall") == 4 * 4 * 2 * residual / 4);
}

TEST_CASE("a pipeline's bubble is the time to fill and to drain it") {
  const auto run = [](std::string_view layout) {
    return predict(roomy_gpus(), tiny_transformer(2, "parallel: { pipeline: 2 }"),
                   with("nccl.channels=1 node.gpu.sms=4096 node.gpu.memory.size=1TB "
                        "node.gpu.memory.bandwidth=1e9GB/s node.gpu_link.bandwidth=1e9GB/s") +
                       training_with(layout));
  };
  // At 1 TFLOP/s, these are the times of both passes over one micro-batch.
  constexpr double output = 6 * 32 * 16384 / 1e12;
  constexpr double stage = (step_flops / 8 / 1e12 - output) / 2;
  const auto plain = run("parallel.virtual_stages=1");
  CHECK(plain.time() == about(stage + 8 * (stage + output)));
  // The first stage also waits for the output layer of each micro-batch.
  CHECK(plain.number("/transformer/bubble_s") == about(stage + 8 * output / 2));
  CHECK(plain.number("/transformer/kernels_s") == about(8 * (stage + output / 2)));
  // With three layers, the first stage is the slower one. It waits for the last stage only in the first and
  // the last micro-batch.
  CHECK(run("parallel.stage_layers=[3,1]").time() == about(8 * 1.5 * stage, 0.05));

  // In a wide model the output layer hardly counts, and the bubble is (p - 1) / (m v) of the kernels' time.
  for (const int chunks : {1, 2, 4}) {
    const auto wide = run(
        fmt::format("model.layers=8 model.hidden=32768 model.vocab=128 parallel.virtual_stages={}", chunks));
    CHECK(wide.number("/transformer/bubble_s") ==
          about(wide.number("/transformer/kernels_s") / 8 / chunks, 0.01));
  }
}

TEST_CASE("a transformer's memory is counted by kind, and a layout that is too large says by how much") {
  const auto memory = [&](std::string_view layout, const std::string& kind) {
    return predict(roomy_gpus(), tiny_transformer(4), training_with(layout))
        .number("/transformer/memory_bytes/" + kind);
  };
  CHECK(memory("zero=0", "weights") == 2 * weights);
  CHECK(memory("zero=0", "optimiser") == 12 * weights);
  CHECK(memory("zero=1", "optimiser") == 3 * weights);
  CHECK(memory("zero=1", "gradients") == 4 * weights);
  CHECK(memory("zero=2", "gradients") == weights);
  CHECK(memory("zero=3", "weights") == weights / 2);
  // The layers have two copies of half a byte, and the embedding and the output layer stay in 16 bits.
  CHECK(memory("precision=fp4 framework.bf16_weights=false", "weights") == 4 * layer_weights + 2 * 2 * 16384);
  const auto on_hopper = predict("extends: dgx-h100-pod", tiny_transformer(4, "precision: fp4"));
  CHECK(on_hopper.err == has("no fp4, so the model trains in fp8"));
  CHECK(on_hopper.number("/transformer/memory_bytes/weights") == 4 * 4 * layer_weights + 2 * 2 * 16384);
  // Korthikanti et al. count s b h (34 + 5 a s / h) bytes for a layer. The first of four stages holds four
  // micro-batches, each with the embedding's dropout mask.
  constexpr double elements = 32 * 64;
  const std::string gpt = "model.dropout=true attention=unfused parallel.pipeline=4 framework.loss.memory=0 ";
  CHECK(memory(gpt + "recompute=none", "activations") == 4 * elements * (1 + 34 + 5.0 * 4 * 32 / 64));
  CHECK(memory(gpt + "recompute=selective", "activations") == 4 * elements * (1 + 34));
  CHECK(memory(gpt + "recompute=full", "activations") == 4 * elements * (1 + 2));

  const auto run = predict(roomy_gpus(), tiny_transformer(4));
  double total = 0;
  for (const std::string kind : {"weights", "gradients", "optimiser", "activations", "buffers"})
    total += run.number("/transformer/memory_bytes/" + kind);
  CHECK(run.number("/gpu_memory/peak_live_bytes") == total);
  const auto refused = predict(gpu_platform(), tiny_transformer(4),
                               with(fmt::format("node.gpu.memory.size={}B", 3e9 + total - 1024)));
  CHECK(refused.status == 1);
  CHECK(refused.err == has("too large by 1 KiB"));
}

TEST_CASE("a layout that does not divide is refused with the nearest ones that do") {
  const auto run = [](int ranks, std::string_view layout) {
    return predict(gpu_platform(4), tiny_transformer(ranks), training_with(layout));
  };
  check_refused(run(8, "parallel.tensor=3"),
                {"do not divide the job's 8", "parallel.tensor: 4\n", "parallel.tensor: 2"});
  check_refused(run(8, "parallel.tensor=8"), {"does not divide the 4 heads", "parallel.tensor: 4"});
  check_refused(run(3, "parallel.pipeline=3"), {"do not divide the 4 layers", "stage_layers"});
  check_refused(run(4, "batch.micro=3"), {"global batch of 8", "batch.micro: 2", "batch.global: 12"});
  check_refused(run(7, "zero=1"), {"global batch of 8", "ranks: 4 or 8", "batch.global: 7 or 14"});
  check_refused(run(2, "parallel.pipeline=2 parallel.virtual_stages=2 batch.micro=8"),
                {"a multiple of its 2 stages"});
  check_refused(run(2, "parallel.pipeline=2 parallel.stage_layers=[3,2]"),
                {"2 numbers that add up to 4 layers"});
  check_refused(run(2, "parallel.expert=2"), {"needs a model with experts"});
  check_refused(run(4, "parallel.data=2"), {"differs from the 4 replicas"});
  check_refused(run(4, "model.kv_heads=3"), {"does not divide the 4 query heads"});
  check_refused(run(4, "model=llama3-7b"), {"llama3-70b"});
  check_refused(run(4, "tokens=15T"), {"15e12"});
  check_refused(run(4, "search=all parallel.data=3"), {"finds no layout"});
  check_refused(run(4, "search=[tensr]"), {"tensor"});
}

Output describe_model(const Sandbox& sandbox, std::string_view model) {
  sandbox.write(
      "w.yaml",
      fmt::format("ranks: 1\ntransformer: {{ model: {}, sequence: 128, batch: {{ global: 1 }} }}", model));
  return sandbox.forerun("run dgx-h100-pod w.yaml --json --set platform.node.gpu.memory.size=100TB");
}

TEST_CASE("the shipped models have their published numbers of parameters") {
  const Sandbox sandbox;
  const std::map<std::string, double> billions{
      {"gpt3-13b", 12.85},     {"gpt3-175b", 174.6},   {"llama3-8b", 8.03},      {"llama3-70b", 70.55},
      {"llama3-405b", 405.85}, {"mixtral-8x7b", 46.7}, {"mixtral-8x22b", 140.6}, {"deepseek-v3", 671},
      {"qwen3-8b", 8.19},      {"qwen3-32b", 32.76},   {"qwen3-30b-a3b", 30.53}, {"qwen3-235b-a22b", 235.1},
      {"gpt-oss-120b", 116.8}};
  for (const auto& [name, count] : billions)
    CHECK_MESSAGE(
        describe_model(sandbox, name).number("/transformer/parameters") == about(count * 1e9, 0.001), name);
  // One key of a named model can be changed.
  describe_model(sandbox, "llama3-8b");
  CHECK(sandbox.forerun("run dgx-h100-pod w.yaml --json" + training_with("model.layers=1"))
            .number("/transformer/parameters") == 218103808 + 2.0 * 128256 * 4096);
}

TEST_CASE("a Hugging Face config.json gives the model that its keys describe") {
  const Sandbox sandbox;
  const auto from_config = [&](std::string_view config) {
    sandbox.write("hub/config.json", config);
    return describe_model(sandbox, "hub/config.json");
  };
  const std::string llama = R"({
  "model_type": "llama", "hidden_act": "silu", "hidden_size": 4096, "intermediate_size": 14336,
  "num_attention_heads": 32, "num_hidden_layers": 32, "num_key_value_heads": 8, "rope_scaling": null,
  "tie_word_embeddings": false, "vocab_size": 128256
}
)";
  const double llama_time = describe_model(sandbox, "llama3-8b").time();
  for (const auto& saved : as_people_save(llama)) CHECK(from_config(saved).time() == llama_time);
  CHECK(describe_model(sandbox, "hub").time() == llama_time);
  CHECK(from_config(R"({"model_type": "llava", "text_config": )" + llama + "}").time() == llama_time);
  CHECK(
      from_config(
          R"({"hidden_act": "silu", "hidden_size": 7168, "intermediate_size": 18432, "num_attention_heads": 128,
      "num_hidden_layers": 61, "tie_word_embeddings": false, "vocab_size": 129280, "first_k_dense_replace": 3,
      "moe_layer_freq": 1, "moe_intermediate_size": 2048, "n_routed_experts": 256, "n_shared_experts": 1,
      "num_experts_per_tok": 8, "kv_lora_rank": 512, "q_lora_rank": 1536, "qk_nope_head_dim": 128,
      "qk_rope_head_dim": 64, "v_head_dim": 128})")
          .time() == describe_model(sandbox, "deepseek-v3").time());
  CHECK(
      from_config(
          R"({"activation_function": "gelu_new", "n_embd": 768, "n_head": 12, "n_inner": null, "n_layer": 12,
      "vocab_size": 50257})")
          .number("/transformer/parameters") == 12 * 12 * 768 * 768 + 50257 * 768);
  check_refused(from_config(R"({"hidden_size": 64, "n_layer": 1, "n_head": 1, "vocab_size": 100})"),
                {"no hidden_act", "gated: "});
  CHECK(describe_model(sandbox, "{ extends: hub, gated: true }").number("/transformer/parameters") ==
        16 * 64 * 64 + 6400);
  check_refused(from_config(R"({"hidden_size": 64})"), {"config.json", "no num_hidden_layers"});
  check_refused(from_config(R"({"hidden_size": 64, "mamba_d_state": 16})"), {"state-space"});
}

// The plan has many orders of messages and collectives, and none may deadlock or lose time.
TEST_CASE("the parts of a step add up in random layouts") {
  Random random(19);
  const auto pick = [&](const std::vector<std::string>& choices) {
    return choices[random.below(static_cast<int>(choices.size()))];
  };
  int ran = 0;
  for (int trial = 0; trial < 60; ++trial) {
    std::string layout = "model.layers=8 batch.global=32";
    layout += " parallel.tensor=" + pick({"1", "2"});
    layout += pick({" parallel.pipeline=1", " parallel.pipeline=2", " parallel.pipeline=4",
                    " parallel.pipeline=2 parallel.virtual_stages=4",
                    " parallel.pipeline=4 parallel.virtual_stages=2"});
    layout += " parallel.context=" + pick({"1", "1", "2"});
    layout += " batch.micro=" + pick({"1", "2"});
    layout += " zero=" + pick({"0", "1", "2", "3"});
    layout += " recompute=" + pick({"none", "full"});
    layout += " model.tied=" + pick({"true", "false"});
    layout += " framework=" + pick({"megatron", "nemo", "nanotron", "fsdp"});
    layout += pick({"", " model.experts.count=8 model.experts.active=2 parallel.expert=4"});
    // Without the host's costs, a GPU is always in a kernel or in a wait.
    layout += " framework.gpu_software.launch=null framework.host=null";
    CAPTURE(layout);
    const auto run = predict(roomy_gpus(4), tiny_transformer(16), training_with(layout));
    if (run.status == 2) continue;
    ++ran;
    double sum = 0;
    for (const std::string part : {"kernels_s", "bubble_s", "exposed_s/tensor", "exposed_s/pipeline",
                                   "exposed_s/context", "exposed_s/expert", "exposed_s/data"})
      sum += run.number("/transformer/" + part);
    CHECK(sum == about(run.time()));
  }
  CHECK(ran >= 50);
}

}  // namespace
}  // namespace forerun::test
