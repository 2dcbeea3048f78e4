// What the engine and the reports need to know about a transformer's training run, besides its operations.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ops/kinds.hpp"
#include "platform/gpu_spec.hpp"

namespace forerun::inline ops {

enum class Parallelism : std::uint8_t { tensor, pipeline, context, expert, data };
constexpr int parallelisms = static_cast<int>(Parallelism::data) + 1;

// The stream of all kernels. The time that it spends in NCCL, or waiting for an event, is exposed.
constexpr StreamNumber compute_stream = 0;

// The label of an event says which parallelism the compute stream waits for.
constexpr Label event_of(Parallelism parallelism, int number) {
  return static_cast<Label>(parallelism) + Label{parallelisms} * number;
}
constexpr Parallelism parallelism_of_event(Label event) {
  return static_cast<Parallelism>(event % parallelisms);
}

// The memory of one GPU at its peak.
struct MemoryUse {
  // The CUDA context, NCCL's buffers and the allocator's unused blocks, which PyTorch's peak leaves out.
  static constexpr Bytes runtime{3e9};

  Bytes weights;
  Bytes gradients;
  Bytes optimiser;
  Bytes activations;
  Bytes buffers;

  Bytes total() const { return weights + gradients + optimiser + activations + buffers; }
  // For example, "5.5 GB of weights, 11 GB of gradients, ...".
  std::string by_kind() const;
};

// The numbers that say how a run is divided over its GPUs.
struct LayoutSizes {
  int tensor = 1;
  int pipeline = 1;
  int virtual_stages = 1;
  int context = 1;
  int expert = 1;
  int micro_batch = 1;
  int zero = 0;
};

struct TransformerFacts {
  std::string model_text;
  double parameters = 0;
  double error = 0;  // the 90th percentile of the relative errors on published runs of such models
  int steps = 1;
  double tokens_per_step = 0;
  Flops model_flops;  // of one step, without recomputation
  Precision precision = Precision::fp16;
  std::optional<double> token_budget;
  std::optional<double> gpu_hour_price;
  Bytes checkpoint_size;

  // These depend on the layout.
  LayoutSizes layout;
  int replicas = 1;
  std::string recompute;
  std::string layout_text;
  std::vector<MemoryUse> memory;           // by pipeline stage
  std::vector<Parallelism> communicators;  // by id
  bool searches_all = false;
  std::string search_outcome;  // a sentence, if a search chose the layout
};

// The ranks that are simulated. A collective loads the links of all its members, even of those that are not.
enum class Coverage : std::uint8_t {
  all,
  sample,        // in each stage, whole replicas that fill a node
  one_pipeline,  // one rank of each tensor-parallel group of the first replica, with even routing
};

// The layouts among which a search chooses. A layout may be chosen at any time before the job starts.
class LayoutChoices {
 public:
  struct Candidate {
    std::size_t number = 0;
    std::string name;
    Seconds lower_bound;  // of the time of a step
    double handicap = 1;  // A factor on its times, by which the simpler of two nearly equal layouts wins.
  };

  struct Hardware {
    GpuSpec gpu;
    int domain_ranks = 1;                       // the consecutive ranks that NVLink joins
    Bandwidth network = Bandwidth::infinite();  // a rank's share of its node's adapters
  };

  virtual std::size_t count() const = 0;
  // Returns the layouts that fit in the GPU's memory.
  virtual std::vector<Candidate> candidates(const Hardware& hardware) const = 0;
  // The program becomes one step without storage.
  virtual void choose_for_trial(std::size_t number, Coverage coverage) = 0;
  virtual void choose(std::size_t number, std::string outcome) = 0;

 protected:
  ~LayoutChoices() = default;
};

}  // namespace forerun::inline ops
