#include "model/mpi/mpi_model.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "model/gpu/gpu_model.hpp"

namespace forerun::model {
namespace {

constexpr Statistic waits_without_request{.is_counter = true};

std::vector<OverrideRule> mpi_override_rules() {
  using enum OverrideRule::Other;
  using Run = const RunFacts&;
  constexpr auto is_used = [](Run run) { return run.communicates_by("mpi."); };
  const auto on_one_node = [=](Run run) { return is_used(run) && !run.spans_nodes(); };
  return {{"mpi.overhead", "platform.mpi.shared_memory_overhead", "within a node",
           [=](Run run) { return is_used(run) && run.shares_nodes(); }, stated},
          {"mpi.eager_limit", "platform.mpi.shared_memory_eager_limit", "within a node", on_one_node},
          {"mpi.link_efficiency", "platform.mpi.memory_efficiency", "within a node", on_one_node},
          {"mpi.library", "platform.mpi.collectives", "for the collectives that it lists", is_used, stated},
          {"mpi.library", "platform.mpi.overhead", "for the cost of a message", is_used, stated},
          {"mpi.library", "platform.mpi.eager_limit", "for the choice of protocol", is_used, stated},
          {"node.memory.between_sockets", "platform.node.cpu.sockets", "with one socket",
           [=](Run run) { return is_used(run) && run.node().cpu.sockets == 1; }}};
}

Envelope envelope_for(const Thread& receiver, const auto& call) {
  return {call.from, receiver.rank(), Envelope::context_of(call.communicator, false), call.tag};
}

}  // namespace

const ModelType MpiModel::type{
    .platform_schemas = {&mpi_schema, &rule_schema},
    .make_shared = [](Machine& machine) -> std::unique_ptr<Model> {
      return std::make_unique<MpiLibrary>(machine.platform);
    },
    .calibration = {{"mpi",
                     "MPI",
                     Category::communication,
                     {"mpi.", "network.", "node.nics", "node.memory.bandwidth", "node.memory.latency"}}},
    .override_rules = mpi_override_rules,
    .add_free_parameters = add_mpi_parameters};

MpiModel::MpiModel(JobContext& job)
    : job_(job),
      library_(job.machine.get<MpiLibrary>()),
      transport_(job, library_.protocol(), job.get<GpuModel>().devices.links()),
      messaging_(job.engine, transport_),
      collectives_(job.engine, transport_, library_, messaging_),
      semaphores_(job.engine, messaging_) {}

void MpiModel::add_thread(Thread& thread) {
  messaging_.add_rank(thread.rank());
  requests_.emplace_back(messaging_, thread);
}

void MpiModel::prefetch_thread(const Thread& thread, int stage) const {
  const OpenRequests& requests = requests_[thread.index()];
  if (stage > 0) {
    requests.prefetch_requests();
    return messaging_.prefetch_queues(thread.rank());
  }
  prefetch_object(&requests);
  messaging_.prefetch_rank(thread.rank());
}

void MpiModel::post(Thread& thread, const op::Send& send) {
  if (send.to != no_peer) {
    thread.account.messages += thread.weight();
    thread.account.sent += send.bytes * thread.weight();
    message_sizes_.add(send.bytes);
  }
  const Envelope envelope{thread.rank(), send.to, Envelope::context_of(send.communicator, false), send.tag,
                          send.is_on_gpu};
  requests_of(thread).add(send.request, messaging_.send(envelope, send.bytes, send.mode));
}

void MpiModel::post(Thread& thread, const op::Receive& receive) {
  requests_of(thread).add(receive.request, messaging_.receive(envelope_for(thread, receive)));
}

template <class Call>
bool MpiModel::post_or_define(Thread& thread, const Call& call) {
  if (call.persistent) {
    persistent_[thread.index()].define(call);
    return true;
  }
  post(thread, call);
  return continue_after_posting(thread, call.request);
}

bool MpiModel::run(Thread& thread, const op::Send& send) {
  return post_or_define(thread, send);
}

bool MpiModel::run(Thread& thread, const op::Receive& receive) {
  return post_or_define(thread, receive);
}

void MpiModel::post(Thread& thread, const op::Collective& call) {
  collective_sizes_[static_cast<std::size_t>(call.kind)].add(call.bytes);
  requests_of(thread).add(call.request, collectives_.start(thread.rank(), call, thread.where()));
}

bool MpiModel::run(Thread& thread, const op::Collective& call) {
  post(thread, call);
  return continue_after_posting(thread, call.request);
}

bool MpiModel::run(Thread& thread, const op::CollectiveInit& init) {
  persistent_[thread.index()].define(init);
  return true;
}

bool MpiModel::run(Thread& thread, const op::Probe& probe) {
  Request& request = messaging_.probe(envelope_for(thread, probe));
  if (probe.blocks || request.is_done) {
    requests_of(thread).add(blocking, request);
    return continue_after_posting(thread, blocking);
  }
  messaging_.cancel(request);
  messaging_.release(request);
  thread.outcome.done = false;
  return pause_after_failed_poll(thread);
}

bool MpiModel::run(Thread& thread, const op::Control& control) {
  using enum op::Control::Action;
  for (const Label label : control.requests) {
    if (control.action == op::Control::Action::cancel) requests_of(thread).cancel(label);
    if (control.action == free) {
      requests_of(thread).free(label);
      if (const auto persistent_requests = persistent_.find(thread.index());
          persistent_requests != persistent_.end())
        persistent_requests->second.free(label);
    }
    if (control.action == start && !persistent_[thread.index()].start(
                                       label, [&](const auto& call, const Location&) { post(thread, call); }))
      throw InputError(thread.where(),
                       fmt::format("rank {} starts a request that it has not set up", thread.rank()),
                       "set the request up first, with persistent: true");
  }
  return control.action != start || continue_after_posting(thread, 0);
}

bool MpiModel::run(Thread& thread, const op::Wait& wait) {
  auto& requests = requests_of(thread);
  messaging_.make_progress(thread.rank());
  if (wait.blocks && wait.wait_mode == op::Wait::Mode::oldest && requests.names_no_open_request(wait)) {
    if (waits_without_request_ == 0) first_wait_without_request_ = thread.where();
    waits_without_request_ += job_.fold.multiplicity(thread.rank());
  }
  return requests.wait(wait) && (thread.outcome.done || pause_after_failed_poll(thread));
}

bool MpiModel::run(Thread& thread, const op::Signal& signal) {
  if (Request* request = requests_of(thread).hand_over(signal.request)) {
    semaphores_.signal_after(thread.rank(), signal.semaphores, *request);
  } else {
    semaphores_.signal(thread.rank(), signal.semaphores);
  }
  return true;
}

bool MpiModel::run(Thread& thread, const op::Await& await) {
  messaging_.make_progress(thread.rank());
  return semaphores_.pass(thread.rank(), await, thread.wake(await.category));
}

// Like MPI_Finalize, this waits for all open requests. The rank then keeps making progress for its other
// threads.
bool MpiModel::finish(Thread& thread) {
  const bool is_done = run(thread, op::Wait{});
  messaging_.make_progress(thread.rank());
  return is_done;
}

bool MpiModel::continue_after_posting(Thread& thread, Label request) {
  if (request == blocking) return run(thread, op::Wait{.requests = {&blocking, 1}});
  const Seconds free_at = messaging_.free_at(thread.rank());
  return free_at <= thread.clock() || thread.sleep_until(free_at, Category::communication);
}

bool MpiModel::pause_after_failed_poll(Thread& thread) {
  messaging_.make_progress(thread.rank());
  return thread.sleep_until(thread.clock() + library_.protocol().poll_time, Category::communication);
}

void MpiModel::add_backlogs(Backlogs& backlogs, Seconds since, const Statistics& /*so_far*/) const {
  const auto [messages, requests, unmatched_receives] = messaging_.backlogs();
  backlogs[{"messages", 0}] = {static_cast<double>(messages)};
  backlogs[{"requests", 0}] = {static_cast<double>(requests)};
  backlogs[{"unmatched receives", 0}] = {static_cast<double>(unmatched_receives)};
  // A loop may use up the messages or receives from before it, while it leaves as many new ones unmatched.
  backlogs[{"unmatched from before the loop", 0}] = {
      static_cast<double>(messaging_.count_unmatched_from(since))};
}

void MpiModel::add_thread_backlogs(Backlogs& backlogs, const Thread& thread) const {
  backlogs[{"open requests", 0}] = {static_cast<double>(requests_[thread.index()].size())};
}

void MpiModel::add_statistics(Statistics& statistics) const {
  statistics.add(waits_without_request, static_cast<double>(waits_without_request_));
}

void MpiModel::add_bottlenecks(Bottlenecks& bottlenecks) const {
  transport_.add_bottlenecks(bottlenecks);
  collectives_.add_bottlenecks(bottlenecks);
}

void MpiModel::add_activity(Activity& activity) const {
  if (!message_sizes_.is_empty()) activity["mpi.messages"] = message_sizes_;
  for (int kind = 0; const auto& sizes : collective_sizes_) {
    const auto name = name_of(static_cast<CollectiveKind>(kind++));
    if (!sizes.is_empty()) activity[fmt::format("mpi.{}", name)] = sizes;
  }
}

void MpiModel::explain(const Result& result, Findings& findings) const {
  if (waits_without_request_ > 0)
    findings.warnings.push_back(
        fmt::format("a wait ({}, first at {}) names no open request, and returns at once",
                    format_count(std::llround(result.statistics[waits_without_request]), "time"),
                    to_string(first_wait_without_request_)));
  if (const auto where = collectives_.first_size_mismatch())
    findings.warnings.push_back(
        fmt::format("ranks give different sizes to the collective at {}; each rank sends its own size",
                    to_string(*where)));
  if (const auto unreceived = messaging_.unreceived(); !unreceived.empty()) {
    const auto& first = unreceived.front();
    std::int64_t count = 0;
    for (const auto& envelope : unreceived) count += job_.fold.multiplicity(envelope.destination);
    findings.warnings.push_back(
        fmt::format("{} {} never received; the first is from rank {} to rank {}, with tag {}",
                    format_count(count, "message"), count == 1 ? "was" : "were", first.source,
                    first.destination, first.tag));
  }
  if (job_.has_run("mpi."))
    findings.notes.push_back(
        {library_.describe(), library_.has_estimated_overhead()
                                  ? result.share_of(Category::communication) * error_of_unmeasured_values
                                  : 0});
}

}  // namespace forerun::model
