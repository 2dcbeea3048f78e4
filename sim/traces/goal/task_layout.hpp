// Assigns tasks to threads as they arrive, and keeps in memory only the tasks that later tasks depend on. A
// thread is a sequence of groups. The tasks of a group have the same dependencies, and all but the last are
// messages, which are posted without waiting. A task joins a thread only if it would not wait there for a
// task that it does not depend on. Semaphores enforce the dependencies that the order within a thread does
// not.
#pragma once

#include <compare>
#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

#include "ops/operation.hpp"

namespace forerun::traces {

using TaskNumber = Label;

struct Task {
  struct Dependency {
    TaskNumber task;
    bool waits_for_end;  // depends on the task's end, and not on its start

    auto operator<=>(const Dependency&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  Operation operation;  // a send, a receive or compute
  int cpu = 0;          // compute tasks on the same CPU run one at a time

  bool is_compute() const { return std::holds_alternative<op::Compute>(operation.action); }
};

struct PlacedTask : Task {
  TaskNumber number = 0;
  std::size_t thread = 0;
  int awaited_signals = 0;  // the number of signals to wait for, on the semaphore with the task's number
  bool blocks = false;      // a message blocks if the next task of its thread waits for it anyway
  std::vector<Label> signals_at_start;
  std::vector<Label> signals_at_end;
};

class TaskLayout {
 public:
  using Visit = std::function<void(PlacedTask&)>;

  // Each task is visited once all its successors are placed. The tasks of one thread are visited in order.
  explicit TaskLayout(Visit visit) : visit_(std::move(visit)) {}

  // Tasks must be added in the order of their numbers, each with its dependencies sorted.
  void add(TaskNumber number, const Task& task, std::vector<Task::Dependency> dependencies, int successors);

  // Returns the number of threads. Throws InputError for a cycle.
  std::size_t finish() const;

 private:
  struct Sibling {
    TaskNumber number;
    std::size_t thread;
  };

  using LastByDependencies = std::map<std::vector<Task::Dependency>, Sibling>;

  struct Node : PlacedTask {
    std::vector<Dependency> dependencies;
    int unplaced_dependencies = 0;
    int unplaced_successors = 0;
    bool is_placed = false;
    std::size_t position = 0;
    std::vector<Node*> held_back;            // successors that arrived before this task was placed
    std::vector<std::size_t> spare_threads;  // threads that are idle by the time that this task starts
    LastByDependencies siblings;             // among the successors whose first dependency is this task
  };

  struct Thread {
    std::deque<Node*> unvisited;
    std::size_t size = 0;
    std::size_t open_from = 0;  // the position of the last group, or past the end while the thread is spare
    TaskNumber last = -1;
    bool ends_in_compute = false;
  };

  bool may_follow(const Task::Dependency& dependency) const;
  std::size_t choose_thread(const Node& node);
  void place(Node& node);
  void enforce(Node& node, const Task::Dependency& dependency, bool leads_group);
  void visit_ready(Thread& thread);

  Visit visit_;
  std::unordered_map<TaskNumber, Node> nodes_;
  std::vector<Thread> threads_;
  LastByDependencies roots_;
};

}  // namespace forerun::traces
