// Declares the kinds of step of a synthetic workload, and the state that a step can use while it is compiled
// and run.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "config/section.hpp"
#include "core/random.hpp"
#include "ops/operation.hpp"
#include "ops/phases.hpp"
#include "workload/synthetic/groups.hpp"

namespace forerun::workload::synthetic {

// The position of one rank in a set of files.
struct FileCursor {
  static constexpr std::int64_t closed = -1;

  std::int64_t open_index = closed;
  Bytes read_to;
  Bytes written_to;
  Bytes next_call;  // the offset of the current step's next call
  Bytes left;
  bool has_synchronised = false;  // the group has synchronised for the collective call
};

// The current epoch, step and sample of a training run.
struct TrainingPosition {
  double epoch = 0;
  double step = 0;
  double sample = 0;
};

// What only some kinds of workload keep for a rank.
struct RankExtras {
  TrainingPosition training;
  std::vector<FileCursor> files;
  std::vector<Bytes> blocks;          // storage for the span of the latest collective
  std::vector<std::int64_t> numbers;  // storage for the span of the latest view, selection or group
  std::vector<int> queue_passes;      // how many times the rank has entered each work queue
  std::shared_ptr<const std::vector<Bytes>> shared_blocks;  // replaces `blocks` if all members have the same
};

class RankState {
 public:
  RankState(Rank own_rank, Random own_random) : random(own_random), rank(own_rank) {}

  // Most ranks of a large run never need the extras, so they are created on first use.
  RankExtras& extras() const { return extras_ ? *extras_ : *(extras_ = std::make_unique<RankExtras>()); }
  TrainingPosition training() const { return extras_ ? extras_->training : TrainingPosition(); }

  Random random;
  Rank rank;
  int job = -1;  // the current job of the latest work queue

 private:
  mutable std::unique_ptr<RankExtras> extras_;
};

// The state that the steps of one program share.
class Context {
 public:
  Context(const Section& workload, int ranks, double& rank_variable);

  // This label is for the requests that a step makes internally. The labels of named requests start at 1.
  static constexpr Label own_label = 0;
  Label post(const std::string& request);
  Label use(const Node& request);
  // Notes that a key such as "gpu_sync.event" names a stream or an event.
  void mention(const std::string& key, const Node& name) { mentions_.emplace_back(key, name); }

  // Throws InputError if a step waits for a request, stream or event that no step posts or uses.
  void check_requests() const;

  // Returns a number, from 0, for the name of a stream, an event or a block.
  int number_of(const std::string& name) { return names_.try_emplace(name, names_.size()).first->second; }

  // Returns the position in `files` of a name. A new name is added.
  std::size_t file(const std::string& name);

  int ranks;
  double& rank;
  double peer = 0;
  Groups groups;
  std::deque<FileSet> files;
  std::deque<Dataset> datasets;
  bool uses_gpus = false;
  bool has_timed_compute = false;
  bool has_uncounted_compute = false;  // Some step gives a time without counter readings.
  int queues = 0;
  Phases phases;

 private:
  Label label(const std::string& request);

  Section file_entries_;
  std::map<std::string, Label> labels_;
  std::map<std::string, int> names_;
  std::vector<std::string> posted_;
  std::vector<Node> used_;
  std::vector<std::pair<std::string, Node>> mentions_;
};

// A step is called with part 0, 1, 2 and so on until it returns false. Each call that returns true yields one
// operation.
using CompiledStep = std::function<bool(RankState& state, std::int64_t part, Operation::Action& action)>;

// Makes a step that is one operation. `make` takes the rank's state and returns the action.
template <class Make>
CompiledStep single(Make make) {
  return [make = std::move(make)](RankState& state, std::int64_t part, Operation::Action& action) {
    if (part == 0) action = make(state);
    return part == 0;
  };
}

struct StepKind {
  std::string name;
  const Schema* schema;
  std::function<CompiledStep(const Section&, Context&)> compile;
};

std::vector<StepKind> compute_steps();
std::vector<StepKind> gpu_steps();
std::vector<StepKind> shape_steps();
std::vector<StepKind> nccl_steps();
std::vector<StepKind> message_steps();
std::vector<StepKind> request_steps();
std::vector<StepKind> halo_steps();
std::vector<StepKind> peers_steps();
std::vector<StepKind> collective_steps();
std::vector<StepKind> neighbour_steps();
std::vector<StepKind> one_sided_steps();
std::vector<StepKind> file_steps();
std::vector<StepKind> patch_steps();
std::vector<StepKind> operation_steps();

// Several kinds of step share these parameters.
constexpr Parameter<std::string> in_group{
    "group", no_default, "Group of ranks that runs the step; other ranks skip it. All ranks by default"};
constexpr Parameter<std::string> as_request{
    "request", no_default, "Name of a request to wait for later; with a request, the step does not block"};
constexpr Parameter<bool> as_persistent{
    "persistent", "false", "Whether the step only creates a persistent request, which a start step posts"};

constexpr Parameter<std::string> buffers{"buffer", "host", "Memory that holds the data", "host gpu"};

// Returns whether `buffer` says gpu.
bool read_buffers(const Section& step, Context& context);

bool read_persistent(const Section& step);

// Returns the label of the step's request. With `must_not_block`, a step without a request name gets a label
// too.
Label read_request(const Section& step, Context& context, bool must_not_block);

}  // namespace forerun::workload::synthetic
