#include "workload/synthetic/work_queue.hpp"

#include <cmath>

#include "core/error.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr Parameter<double> jobs{"jobs", required, "Number of jobs, rounded up", Range{0, 1e9}};
constexpr Parameter<int> leader{"leader", "0",
                                "Rank within the group that hands out the jobs; it runs no jobs itself"};
constexpr Parameter<Bytes> request{"request", "8 B",
                                   "Size of a follower's request, which carries the results of its last job"};
constexpr Parameter<Bytes> reply{"reply", "8 B", "Size of the message that describes a job"};
constexpr Parameter<Bytes> stop{"stop", "0", "Size of the message that tells a follower that no job is left"};
constexpr Parameter<std::string> first{
    "first", "follower", "Who sends first: a follower that asks for its first job, or the leader",
    "follower leader"};
constexpr Parameter<Seconds> leader_time{"leader_time", "0",
                                         "Compute time of the leader for each message from a follower"};
constexpr Parameter<Flops> leader_flops{
    "leader_flops", "0", "Floating-point operations of the leader for each message from a follower"};

class Queue {
 public:
  Queue(const Section& queue, Context& context, Variables& variables)
      : group_(&context.groups.duplicate(context.groups.find(queue, in_group))),
        variables_(&variables),
        number_(context.queues++),
        jobs_(queue.formula(jobs)),
        leader_(queue.formula(leader)),
        request_(queue.formula(request)),
        reply_(queue.formula(reply)),
        stop_(queue.formula(stop)),
        leader_time_(queue.formula(leader_time)),
        leader_flops_(queue.formula(leader_flops)),
        leader_begins_(queue.get(first) == "leader"),
        has_leader_work_(queue.has(leader_time) || queue.has(leader_flops)) {
    context.has_timed_compute |= queue.has(leader_time);
    context.has_uncounted_compute |= queue.has(leader_time);
  }

  // Runs the leader's side of the queue, and returns false at once on any other rank. For each request, the
  // leader receives, computes and replies, until it has told all followers to stop.
  bool lead(RankState& state, std::int64_t part, Operation::Action& action) const {
    const Communicator* members = group_->of(state.rank);
    if (part == 0) begin(state, members);
    if (members == nullptr || state.rank != leader_of(*members)) return false;
    const auto count = static_cast<std::int64_t>(std::ceil(jobs_() - 1e-6));
    const std::int64_t initial_sends = leader_begins_ ? members->size() - 1 : 0;
    const int parts = has_leader_work_ ? 3 : 2;
    const auto job = part < initial_sends ? part : initial_sends + (part - initial_sends) / parts;
    const auto stage = part < initial_sends ? parts - 1 : (part - initial_sends) % parts;
    if (job == count + members->size() - 1) return false;
    if (stage == 0) {
      action = op::Receive{members, any_source, state.extras().queue_passes[number_]};
    } else if (stage < parts - 1) {
      // The sender is saved here, because the outcome of the compute overwrites `source`.
      state.job = static_cast<int>(variables_->source);
      action = op::Compute{leader_time_(), leader_flops_()};
    } else {
      const Rank to = part < initial_sends
                          ? members->rank_at(static_cast<int>(part < leader_() ? part : part + 1))
                      : has_leader_work_ ? state.job
                                         : static_cast<Rank>(variables_->source);
      action = op::Send{members, to, job < count ? static_cast<int>(job) + 1 : 0,
                        job < count ? reply_() : stop_()};
    }
    return true;
  }

  // Asks for the next job. If the leader sends first, a follower sends no request before its first job.
  bool ask(RankState& state, std::int64_t part, Operation::Action& action) const {
    const Communicator* members = group_->of(state.rank);
    const bool follows = members != nullptr && state.rank != leader_of(*members);
    if (leader_begins_ && state.job < 0) ++part;
    if (!follows || part == 2) {
      variables_->job = state.job = follows ? static_cast<int>(variables_->tag) - 1 : -1;
      return false;
    }
    if (part == 0)
      action = op::Send{members, leader_of(*members), state.extras().queue_passes[number_], request_()};
    if (part == 1) action = op::Receive{members, leader_of(*members), any_tag};
    return true;
  }

 private:
  void begin(RankState& state, const Communicator* members) const {
    if (members != nullptr && (members->size() < 2 || leader_() >= members->size()))
      throw Conflict(jobs_.where(), members->size() < 2
                                        ? "a queue needs a leader and a follower, and this one has one rank"
                                        : "the queue's leader is not in its group");
    if (std::ssize(state.extras().queue_passes) <= number_) state.extras().queue_passes.resize(number_ + 1);
    ++state.extras().queue_passes[number_];
    state.job = -1;
  }

  Rank leader_of(const Communicator& members) const { return members.rank_at(leader_()); }

  const Group* group_;
  Variables* variables_;
  int number_;
  Formula<double> jobs_;
  Formula<int> leader_;
  Formula<Bytes> request_;
  Formula<Bytes> reply_;
  Formula<Bytes> stop_;
  Formula<Seconds> leader_time_;
  Formula<Flops> leader_flops_;
  bool leader_begins_;
  bool has_leader_work_;
};

}  // namespace

const Schema queue_schema{
    "queue",
    "step",
    "A work queue: the next free rank runs the nested steps for each job; the variable 'job' counts from 0",
    {jobs, leader, request, reply, stop, first, leader_time, leader_flops, in_group}};

std::vector<Statement> compile_queue(const Section& queue, std::vector<Statement> body, int enclosing_loops,
                                     Context& context, Variables& variables) {
  const Queue shared(queue.expect({&queue_schema}), context, variables);
  const auto where = queue.node().place();
  Scope scope;
  scope.define("job", &variables.job);
  const auto formula = [&](const char* text) {
    return Formula<double>(Node::scalar(text, where), Parameter<double>("", no_default, ""), "", scope,
                           Units::optional);
  };
  Statement follower_loop{.where = where,
                          .enclosing_loops = enclosing_loops,
                          .repeat = formula("1e15"),
                          .until = formula("job < 0")};
  follower_loop.body = {{.where = where,
                         .enclosing_loops = enclosing_loops + 1,
                         .action = std::bind_front(&Queue::ask, shared)},
                        {.where = where,
                         .enclosing_loops = enclosing_loops + 1,
                         .when = formula("job >= 0"),
                         .body = std::move(body)}};
  return {
      {.where = where, .enclosing_loops = enclosing_loops, .action = std::bind_front(&Queue::lead, shared)},
      std::move(follower_loop)};
}

}  // namespace forerun::workload::synthetic
