#include "workload/synthetic/script.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "workload/synthetic/work_queue.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr Parameter<double> when{
    "when", no_default,
    "Condition, evaluated for each rank and iteration; the step is skipped if it is false", any_sign};
constexpr Parameter<int> every{"every", no_default,
                               "Interval N; the step runs in iterations N, 2N, ... of the enclosing loop",
                               positive};
constexpr Parameter<Node> nested_steps{"steps", no_default, "List of steps to run, instead of an action"};
constexpr Parameter<Node> otherwise{"else", no_default, "Steps to run where the when condition is false"};
constexpr Parameter<double> repeat{"repeat", no_default, "Number of iterations, rounded down",
                                   Range{0, 1e15}};
constexpr Parameter<std::string> counter{"as", no_default, "Name of the loop's counter, which starts at 0"};
constexpr Parameter<double> until{
    "until", no_default, "Expression that ends a repeat loop early when it is true (not 0)", any_sign};

constexpr Parameter<Node> queue{
    "queue", no_default,
    "Work queue that runs the nested steps once for each job, on whichever rank is free"};

// Collects the `every` intervals of the statements that belong directly to the loop at `loop_depth`. Returns
// false if any interval is not constant.
bool collect_intervals(const std::vector<Statement>& list, int loop_depth,
                       std::vector<std::int64_t>& intervals) {
  return std::ranges::all_of(list, [&](const Statement& statement) {
    if (statement.enclosing_loops != loop_depth) return true;
    if (statement.every && !statement.every->is_constant()) return false;
    if (statement.every) intervals.push_back((*statement.every)());
    return collect_intervals(statement.body, loop_depth, intervals) &&
           collect_intervals(statement.otherwise, loop_depth, intervals);
  });
}

// Estimates how many actions one execution of the statement runs, including its loop iterations.
double estimate_actions(const Statement& statement) {
  constexpr double assumed_iterations = 100;  // assumed for a loop whose count varies
  if (statement.when && statement.when->is_constant() && (*statement.when)() == 0)
    return sum_estimated_actions(statement.otherwise);
  const auto& count = statement.repeat;
  const double iterations = !count                                     ? 1
                            : count->is_constant() && !statement.until ? (*count)()
                                                                       : assumed_iterations;
  const double interval = statement.every && statement.every->is_constant() ? (*statement.every)() : 1;
  return std::max(iterations * (statement.action ? 1 : sum_estimated_actions(statement.body)),
                  sum_estimated_actions(statement.otherwise)) /
         interval;
}

class Compiler {
 public:
  Compiler(const Section& workload, Context& context, Variables& variables, bool has_file_reads)
      : workload_(workload), context_(context), variables_(variables), reads_files_(has_file_reads) {}

  std::vector<Statement> compile_list(const Node& list, const Scope& scope, int loop_depth) {
    if (!list.is_list()) throw InputError(list.place(), "expected a list of steps, each after a dash");
    std::vector<Statement> statements;
    statements.reserve(list.children.size());
    for (const auto& item : list.children) statements.push_back(compile(item, scope, loop_depth));
    return statements;
  }

 private:
  Statement compile(Node item, const Scope& scope, int loop_depth) {
    if (item.is_scalar()) {  // a step without keys, such as "barrier"
      const Node action_node{.key = item.text, .where = item.where, .key_where = item.where};
      item = Node::map(action_node.where);
      item.children.push_back(action_node);
    }
    if (!item.is_map()) throw InputError(item.where, "expected a step, such as compute: { time: 1 ms }");
    const Node* action = find_action(item);
    const auto step = workload_.subsection(item, "", scope);

    Statement statement{.where = action != nullptr ? action->place() : item.where,
                        .enclosing_loops = loop_depth};
    if (step.has(when)) statement.when = step.formula(when);
    if (step.has(every)) {
      if (loop_depth == 0) step.fail(every, "needs a repeat around this step");
      statement.every = step.formula(every);
    }
    if (step.has(otherwise)) {
      if (!step.has(when)) step.fail(otherwise, "needs a when condition in the same step");
      statement.otherwise = compile_list(*step.find(otherwise), scope, loop_depth);
    }
    if (action != nullptr && step.has(nested_steps))
      step.fail(nested_steps, "cannot be used together with " + action->key);
    if (action == nullptr && !step.has(nested_steps)) {
      throw InputError(item.where, "this step has neither an action nor steps");
    }
    // Steps that the parameters switch off do not make a workload need GPUs.
    const bool used_gpus = context_.uses_gpus;
    compile_body(statement, step, action);
    if (statement.when && statement.when->is_constant() && (*statement.when)() == 0)
      context_.uses_gpus = used_gpus;
    statement.estimated_actions = estimate_actions(statement);
    // A loop whose iterations repeat with a known period can be fast-forwarded.
    if (std::vector<std::int64_t> intervals; statement.repeat && !statement.until &&
                                             collect_intervals(statement.body, loop_depth + 1, intervals)) {
      statement.periodicity = LoopPeriodicity(item, scope, std::move(intervals));
      statement.periodicity.advances_reads &= reads_files_;
    }
    return statement;
  }

  void compile_body(Statement& statement, const Section& step, const Node* action) {
    Scope scope = step.scope();
    int loop_depth = statement.enclosing_loops;
    if (step.has(repeat)) {
      if (loop_depth == max_loop_depth) {
        step.fail(repeat, fmt::format("is nested deeper than the limit of {}", max_loop_depth));
      }
      statement.repeat = step.formula(repeat);
      if (step.has(counter)) {
        scope.define(step.get(counter), &variables_.counters.at(loop_depth), step.find(counter)->where);
      }
      if (step.has(until)) statement.until = workload_.subsection(step.node(), "", scope).formula(until);
      ++loop_depth;
    } else if (step.has(counter) || step.has(until)) {
      step.fail(repeat, "is missing", "the keys 'as' and 'until' need 'repeat' in the same step");
    }
    if (step.has(queue)) return compile_queue_step(statement, step, scope, loop_depth);
    if (action == nullptr) {
      statement.body = compile_list(*step.find(nested_steps), scope, loop_depth);
      return;
    }
    const auto& kind = *std::ranges::find(step_kinds(), action->key, &StepKind::name);
    auto compiled =
        kind.compile(workload_.subsection(*action, kind.name, scope).expect({kind.schema}), context_);
    if (statement.repeat) {
      statement.body.push_back(
          {.where = statement.where, .enclosing_loops = loop_depth, .action = std::move(compiled)});
    } else {
      statement.action = std::move(compiled);
    }
  }

  void compile_queue_step(Statement& statement, const Section& step, const Scope& outer_scope,
                          int loop_depth) {
    if (!step.has(nested_steps)) step.fail(queue, "needs steps at the same level");
    if (std::exchange(is_in_queue_, true)) step.fail(queue, "cannot be nested in another queue");
    if (loop_depth == max_loop_depth)
      step.fail(queue, fmt::format("is nested deeper than the limit of {}", max_loop_depth));
    Scope scope = outer_scope;
    scope.define("job", &variables_.job, step.find(queue)->place());
    statement.body = compile_queue(workload_.subsection(*step.find(queue), "queue", outer_scope),
                                   compile_list(*step.find(nested_steps), scope, loop_depth + 1), loop_depth,
                                   context_, variables_);
    is_in_queue_ = false;
  }

  static const Node* find_action(const Node& item) {
    const Node* action = nullptr;
    for (const auto& child : item.children) {
      if (std::ranges::count(statement_schema.parameters, child.key, &Declaration::name) > 0) continue;
      if (std::ranges::count(step_kinds(), child.key, &StepKind::name) == 0) {
        std::vector<std::string> known_names;
        for (const auto& kind : step_kinds()) known_names.push_back(kind.name);
        for (const auto& parameter : statement_schema.parameters) known_names.emplace_back(parameter.name);
        throw InputError(child.place(), fmt::format("unknown step {}", child.key),
                         suggest(child.key, known_names));
      }
      if (action != nullptr) {
        throw InputError(child.place(), fmt::format("{} is a second action in one step", child.key),
                         "start it with a dash to make it a separate step");
      }
      action = &child;
    }
    return action;
  }

  const Section& workload_;
  Context& context_;
  Variables& variables_;
  bool reads_files_;  // whether any step reads a file
  bool is_in_queue_ = false;
};

}  // namespace

const Schema statement_schema{"step",
                              "workload.steps",
                              "Keys that any step may have besides its action",
                              {when, otherwise, every, repeat, counter, until, queue, nested_steps}};

double sum_estimated_actions(std::span<const Statement> list) {
  double sum = 0;
  for (const auto& statement : list) sum += statement.estimated_actions;
  return sum;
}

const std::vector<StepKind>& step_kinds() {
  static const auto kinds = [] {
    std::vector<StepKind> all_kinds;
    for (const auto& family : {compute_steps, gpu_steps, shape_steps, nccl_steps, message_steps,
                               request_steps, halo_steps, peers_steps, collective_steps, neighbour_steps,
                               one_sided_steps, file_steps, patch_steps, operation_steps}) {
      std::ranges::move(family(), std::back_inserter(all_kinds));
    }
    return all_kinds;
  }();
  return kinds;
}

std::vector<Statement> compile_script(const Section& workload, const Node& list, Context& context,
                                      Variables& variables) {
  Scope scope = workload.scope();
  const Node* params = workload.node().find("params");
  const auto conflict_location = params != nullptr ? params->place() : Location();
  scope.define("random", &variables.random, conflict_location);
  scope.define("last.done", &variables.done, conflict_location);
  scope.define("last.source", &variables.source, conflict_location);
  scope.define("last.tag", &variables.tag, conflict_location);
  scope.define("last.bytes", &variables.bytes, conflict_location);
  context.groups.define_variables(scope);
  auto script = Compiler(workload, context, variables, reads_files(list)).compile_list(list, scope, 0);
  context.check_requests();
  return script;
}

}  // namespace forerun::workload::synthetic
