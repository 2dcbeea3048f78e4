#include "engine/job.hpp"

#include <numeric>

#include "core/error.hpp"
#include "engine/fold/find_fold.hpp"
#include "engine/footprint.hpp"

namespace forerun::engine {

Job::Job(model::Machine& machine, Node tree, std::uint64_t seed, traces::Recordings& recordings)
    : machine_(machine),
      seed_(seed),
      workload_(std::move(tree), seed, recordings, &machine.network->nodes()) {}

void Job::place(std::vector<NodeIndex> offered) {
  const auto requested_copies = workload_.copies();
  for (std::size_t nodes_per_copy = 0;
       requested_copies ? std::ssize(copies_) < *requested_copies : offered.size() >= nodes_per_copy;) {
    try {
      copies_.emplace_back(
          machine_, workload_.name(), workload_.top(), workload_.program().facts(),
          Placement(machine_.network->nodes(), workload_.job(), workload_.top(), seed_, offered));
    } catch (const Conflict&) {
      if (requested_copies || copies_.empty()) throw;
      break;  // The remaining nodes are of the wrong type.
    }
    const auto& copy_nodes = copies_.back().placement.nodes();
    nodes_per_copy = copy_nodes.size();
    nodes_.insert(nodes_.end(), copy_nodes.begin(), copy_nodes.end());
    std::erase_if(offered, [&](NodeIndex node) { return std::ranges::binary_search(copy_nodes, node); });
  }
  std::ranges::sort(nodes_);
}

void Job::check_memory() {
  if (host_memory_) return;
  for (auto& copy : copies_) host_memory_ = std::max(host_memory(), require_fit(workload_, copy));
}

void Job::start() {
  if (copies_.empty() || has_started()) throw std::logic_error("a job must be placed, and then started once");
  check_memory();
  for (auto& copy : copies_) start_copy(copy);
}

void Job::start_alone() {
  on_end = nullptr;
  if (copies_.empty()) {
    std::vector<NodeIndex> all_nodes(machine_.network->nodes().size());
    std::iota(all_nodes.begin(), all_nodes.end(), 0);
    place(all_nodes);
  }
  start_copy(copies_.front());
}

void Job::start_copy(JobCopy& copy) {
  copy.began = began_ = machine_.engine.now();
  copy.threads_before = machine_.threads;
  copy.on_thread_end = Callback::to<&Job::count_thread_end>(this, copy);
  if (may_fold) {
    auto [classes, effort] = find_fold(copy, workload_);
    if (classes) copy.fold.use(std::move(*classes));
    fold_effort_ = effort;
  }
  for (Rank rank = 0; rank < copy.placement.ranks(); ++rank) {
    if (!copy.fold.is_simulated(rank)) continue;
    for (int number = 0; auto& stream : workload_.program().open(rank, copy.number)) {
      auto& thread = copy.threads.emplace_back(copy, rank, number++, static_cast<int>(copy.threads.size()),
                                               tap ? tap(rank, std::move(stream)) : std::move(stream));
      for (const auto& model : copy.models) model->add_thread(thread);
      ++machine_.threads;
      ++running_threads_;
    }
  }
  // Growing the table of links would leave its old copies in memory at the peak of a large run.
  constexpr std::size_t usual_links_per_thread = 3;
  if (machine_.jobs == 1) machine_.engine.links().reserve(usual_links_per_thread * machine_.threads);
  if (may_skip_loops) copy.fast_forward.watch_loops();
}

void Job::cancel() {
  if (running_threads_ == 0) return;
  was_cancelled_ = true;
  for (auto& copy : copies_) {
    machine_.engine.cancel(copy.flow_owner());
    for (const auto& model : copy.models) model->cancel();
    for (auto& thread : copy.threads) thread.stop();
  }
}

void Job::count_thread_end(JobCopy& copy) {
  copy.fast_forward.on_thread_end();
  if (--running_threads_ == 0 && on_end) on_end();
}

Seconds Job::ended() const {
  Seconds latest;
  for (const auto& copy : copies_) {
    for (const auto& thread : copy.threads) latest = std::max(latest, thread.clock());
  }
  return latest;
}

double Job::progress() const {
  constexpr std::size_t samples = 16;
  if (!has_started()) return 0;
  const auto& threads = copies_.front().threads;
  double sum = 0;
  for (std::size_t sample = 0; sample < samples; ++sample)
    sum += threads[sample * threads.size() / samples].progress();
  return sum / samples;
}

}  // namespace forerun::engine
