// Defines the steps that act on requests: the wait and test families, start, cancel and free.
#include <algorithm>

#include "workload/synthetic/step.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr Parameter<Node> optional_requests{
    "request", no_default, "Name of a request, or a list of names; every open request by default"};
constexpr Parameter<Node> named_requests{"request", required, "Name of a request, or a list of names"};

const Schema wait_schema{"wait",
                         "step",
                         "Wait for or test non-blocking MPI requests: wait, waitall, waitany, waitsome, "
                         "test, testall, testany and testsome",
                         {optional_requests}};
const Schema control_schema{
    "start",
    "step",
    "start posts a persistent request; cancel and free act as MPI_Cancel and MPI_Request_free",
    {named_requests}};

std::vector<Label> read_labels(const Node& names, Context& context) {
  std::vector<Label> labels;
  for (const Node* name : names.items()) {
    if (const Label label = context.use(*name); std::ranges::count(labels, label) == 0) {
      labels.push_back(label);
    }
  }
  return labels;
}

StepKind wait_step_kind(std::string name, op::Wait::Mode wait_mode, bool blocks) {
  return {std::move(name), &wait_schema, [=](const Section& step, Context& context) {
            auto labels = step.has(optional_requests) ? read_labels(step.get(optional_requests), context)
                                                      : std::vector<Label>();
            return single([=](RankState&) { return op::Wait{labels, wait_mode, blocks}; });
          }};
}

StepKind control_step_kind(std::string name, op::Control::Action action) {
  return {std::move(name), &control_schema, [=](const Section& step, Context& context) {
            auto labels = read_labels(step.get(named_requests), context);
            return single([=](RankState&) { return op::Control{labels, action}; });
          }};
}

}  // namespace

std::vector<StepKind> request_steps() {
  using enum op::Wait::Mode;
  using Action = op::Control::Action;
  std::vector<StepKind> kinds;
  for (const std::string verb : {"wait", "test"}) {
    const bool blocks = verb == "wait";
    kinds.insert(kinds.end(),
                 {wait_step_kind(verb, all, blocks), wait_step_kind(verb + "all", all, blocks),
                  wait_step_kind(verb + "any", any, blocks), wait_step_kind(verb + "some", some, blocks)});
  }
  kinds.insert(kinds.end(),
               {control_step_kind("start", Action::start), control_step_kind("cancel", Action::cancel),
                control_step_kind("free", Action::free)});
  return kinds;
}

}  // namespace forerun::workload::synthetic
