#include "traces/goal/task_graph.hpp"

#include <map>

namespace forerun::traces {
namespace {

// A task's semaphore has the task's number. The other semaphores have negative labels.
constexpr Label end_semaphore = -1;

Label cpu_semaphore(int cpu) {
  return -2 - Label{cpu};
}

void write_task(PlacedTask& task, bool shares_cpu, const auto& emit) {
  if (!task.awaited_requests.empty()) emit(op::Wait{task.awaited_requests});
  if (task.awaited_signals > 0) emit(op::Await{task.number, task.awaited_signals, Category::communication});
  if (shares_cpu) emit(op::Await{cpu_semaphore(task.cpu), 1, Category::compute});
  if (!task.signals_at_start.empty()) emit(op::Signal{task.signals_at_start});
  const Label request = task.blocks ? blocking : task.number;
  auto& action = task.operation.action;
  if (auto* send = std::get_if<op::Send>(&action)) send->request = request;
  if (auto* receive = std::get_if<op::Receive>(&action)) receive->request = request;
  emit(action);
  if (shares_cpu) task.signals_at_end.push_back(cpu_semaphore(task.cpu));
  if (!task.signals_at_end.empty()) emit(op::Signal{task.signals_at_end, request});
}

}  // namespace

void TaskGraph::add(const Task& task) {
  tasks_.add(task);
  ++size_;
}

void TaskGraph::require(TaskNumber task, Task::Dependency dependency) {
  incoming_.add({task, dependency});
  outgoing_.add({dependency.task, {task, dependency.waits_for_end}});
}

void TaskGraph::lay_out(const TaskLayout::Visit& visit) {
  TaskLayout layout(visit);
  auto incoming = incoming_.read();
  auto outgoing = outgoing_.read();
  std::vector<Task::Dependency> dependencies;
  std::vector<Task::Dependency> successors;
  TaskNumber number = 0;
  const auto take_distinct = [&](auto& edge, std::vector<Task::Dependency>& others) {
    for (others.clear(); edge && edge->at == number; ++edge) {
      if (others.empty() || others.back() != edge->other) others.push_back(edge->other);
    }
  };
  for (auto task = tasks_.read(); task; ++task, ++number) {
    take_distinct(incoming, dependencies);
    take_distinct(outgoing, successors);
    layout.add(number, *task, dependencies, static_cast<int>(successors.size()));
  }
  layout.finish();
}

std::set<int> TaskGraph::write_threads(Recording& recording, Rank rank, std::vector<int>& spool_threads,
                                       const std::set<int>& shared_cpus) {
  std::vector<Location> locations(spool_threads.size());
  const auto writer_of = [&](std::size_t thread) {
    return [&, thread](const Operation::Action& action) {
      recording.spool.append(spool_threads[thread], {action, locations[thread]});
    };
  };
  for (const int cpu : shared_cpus) writer_of(0)(op::Signal{std::array{cpu_semaphore(cpu)}});
  std::map<int, std::size_t> first_thread_on;
  std::set<int> found_shared;
  lay_out([&](PlacedTask& task) {
    while (spool_threads.size() <= task.thread) {
      spool_threads.push_back(recording.add_thread(rank, recording.world().size()));
      locations.emplace_back();
    }
    if (task.is_compute() && first_thread_on.try_emplace(task.cpu, task.thread).first->second != task.thread)
      found_shared.insert(task.cpu);
    locations[task.thread] = task.operation.where;
    write_task(task, task.is_compute() && shared_cpus.contains(task.cpu), writer_of(task.thread));
  });
  const auto threads = spool_threads.size();
  for (std::size_t thread = 0; thread < threads; ++thread) {
    writer_of(thread)(op::Wait{});
    if (thread > 0) writer_of(thread)(op::Signal{{&end_semaphore, 1}});
  }
  if (threads > 1)
    writer_of(0)(op::Await{end_semaphore, static_cast<int>(threads) - 1, Category::communication});
  return found_shared;
}

// Which threads share a CPU is known only at the end, so such a graph is written twice.
void TaskGraph::write(Recording& recording, Rank rank) {
  std::vector<int> spool_threads{rank};
  const auto shared_cpus = write_threads(recording, rank, spool_threads, {});
  if (shared_cpus.empty()) return;
  for (const int thread : spool_threads) recording.spool.clear(thread);
  write_threads(recording, rank, spool_threads, shared_cpus);
}

}  // namespace forerun::traces
