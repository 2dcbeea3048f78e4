#include "traces/goal/task_graph.hpp"

#include <set>

namespace forerun::traces {
namespace {

// A task's semaphore has the task's number. The other semaphores have negative labels.
constexpr Label end_semaphore = -1;

Label cpu_semaphore(int cpu) {
  return -2 - Label{cpu};
}

void write_task(PlacedTask& task, bool shares_cpu, const auto& emit) {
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
  edges_.add({task, false, dependency});
  edges_.add({dependency.task, true, {task, dependency.waits_for_end}});
}

std::size_t TaskGraph::lay_out(const TaskLayout::Visit& visit) {
  TaskLayout layout(visit);
  auto edge = edges_.read();
  TaskNumber number = 0;
  for (auto task = tasks_.read(); task; ++task, ++number) {
    std::vector<Task::Dependency> dependencies;
    int successors = 0;
    for (std::optional<Edge> latest; edge && edge->at == number; latest = *edge, ++edge) {
      if (*edge == latest) continue;
      successors += edge->is_outgoing ? 1 : 0;
      if (!edge->is_outgoing) dependencies.push_back(edge->other);
    }
    layout.add(number, *task, std::move(dependencies), successors);
  }
  return layout.finish();
}

// Which threads share a CPU is known only at the end, so the graph is laid out twice.
void TaskGraph::write(Recording& recording, Rank rank) {
  if (size_ == 0) return;
  std::map<int, std::set<std::size_t>> threads_by_cpu;
  const auto threads = lay_out([&](const PlacedTask& task) {
    if (task.is_compute()) threads_by_cpu[task.cpu].insert(task.thread);
  });
  std::erase_if(threads_by_cpu, [](const auto& entry) { return entry.second.size() < 2; });

  std::vector<int> spool_threads{rank};
  while (spool_threads.size() < threads)
    spool_threads.push_back(recording.add_thread(rank, recording.world().size()));
  std::vector<Location> locations(threads);
  const auto writer_of = [&](std::size_t thread) {
    return [&, thread](const Operation::Action& action) {
      recording.spool.append(spool_threads[thread], {action, locations[thread]});
    };
  };
  for (const auto& [cpu, sharers] : threads_by_cpu) writer_of(0)(op::Signal{std::array{cpu_semaphore(cpu)}});
  lay_out([&](PlacedTask& task) {
    locations[task.thread] = task.operation.where;
    write_task(task, task.is_compute() && threads_by_cpu.contains(task.cpu), writer_of(task.thread));
  });
  for (std::size_t thread = 0; thread < threads; ++thread) {
    writer_of(thread)(op::Wait{});
    if (thread > 0) writer_of(thread)(op::Signal{{&end_semaphore, 1}});
  }
  if (threads > 1)
    writer_of(0)(op::Await{end_semaphore, static_cast<int>(threads) - 1, Category::communication});
}

}  // namespace forerun::traces
