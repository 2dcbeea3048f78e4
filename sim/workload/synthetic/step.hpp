// One kind of step of the synthetic language, and what it can see while it is compiled and run.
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

// Where one rank has got to in a set of files.
struct FileCursor {
  static constexpr std::int64_t closed = -1;

  std::int64_t open_index = closed;
  Bytes read_to;
  Bytes written_to;
  Bytes next_call;  // of the step under way
  Bytes left;
  bool has_met = false;  // its group, for a collective call
};

struct RankState {
  Rank rank;
  Random random;
  std::vector<FileCursor> files;
  std::vector<Bytes> blocks;          // backs the span of the latest collective
  std::vector<std::int64_t> numbers;  // and of the latest view or selection
  std::vector<int> rounds;            // of each work queue
  int job = -1;                       // from the latest of them
};

// What the steps of one program share.
class Context {
 public:
  Context(const Section& workload, int ranks, double& rank_variable);

  // The label of a request name. Those of the program are from 1.
  static constexpr Label own_label = 0;
  Label post(const std::string& request);
  Label use(const Node& request);
  // Of the name of a stream or an event, at a key such as "gpu_sync.event".
  void mention(const std::string& key, const Node& name) { mentions_.emplace_back(key, name); }

  // That nothing waits for a request, stream or event that no step gives work.
  void check_requests() const;

  // A number for a name of a stream, an event or a block, from 0.
  int number_of(const std::string& name) { return names_.try_emplace(name, names_.size()).first->second; }

  // The position in `files` of a name, which is added when it is new.
  std::size_t file(const std::string& name);

  int ranks;
  double& rank;
  double peer = 0;
  Groups groups;
  std::deque<FileSet> files;
  std::deque<Dataset> datasets;
  bool uses_gpus = false;
  bool has_timed_compute = false;
  int queues = 0;
  Phases phases;

 private:
  Label label(const std::string& request);

  std::map<std::string, Label> labels_;
  std::map<std::string, int> names_;
  std::vector<std::string> posted_;
  std::vector<Node> used_;
  std::vector<std::pair<std::string, Node>> mentions_;
};

// Called with part 0, 1, 2 and so on until it returns false; each true yields one operation.
using Step = std::function<bool(RankState& state, std::int64_t part, Operation::Action& action)>;

// For a step that is one operation. `make` takes the rank's state and returns the action.
template <class Make>
Step single(Make make) {
  return [make = std::move(make)](RankState& state, std::int64_t part, Operation::Action& action) {
    if (part == 0) action = make(state);
    return part == 0;
  };
}

struct StepKind {
  std::string name;
  const Schema* schema;
  std::function<Step(const Section&, Context&)> compile;
};

std::vector<StepKind> work_steps();
std::vector<StepKind> gpu_steps();
std::vector<StepKind> nccl_steps();
std::vector<StepKind> message_steps();
std::vector<StepKind> request_steps();
std::vector<StepKind> halo_steps();
std::vector<StepKind> collective_steps();
std::vector<StepKind> file_steps();
std::vector<StepKind> patch_steps();

// Parameters that several kinds share.
constexpr Parameter<std::string> in_group{"group", no_default,
                                          "Runs within this group; ranks outside it skip the step"};
constexpr Parameter<std::string> as_request{"request", no_default,
                                            "A name to wait for later; the step does not block"};

constexpr Parameter<std::string> buffers{"buffer", "host", "Where the data lies", "host gpu"};

// Whether `buffer` says gpu.
bool read_buffers(const Section& step, Context& context);

// The label under which a step posts. One that `must_not_block` gets a label even without a name.
Label read_request(const Section& step, Context& context, bool must_not_block);

}  // namespace forerun::workload::synthetic
