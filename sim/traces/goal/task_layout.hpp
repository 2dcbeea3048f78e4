// Assigns tasks to threads as they arrive, and keeps in memory only the tasks that later tasks depend on. A
// thread is a sequence of groups. The tasks of a group have the same dependencies, and all but the last are
// messages, which are posted without waiting. A task joins a thread only if it would not wait there for a
// task that it does not depend on. Where the order within a thread does not enforce a dependency, a task
// waits for the request of a message in its own thread, or else for a semaphore.
#pragma once

#include <tsl/robin_map.h>

#include <compare>
#include <deque>
#include <functional>

#include "core/containers/pool.hpp"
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
  std::vector<Label> awaited_requests;
  std::vector<Label> signals_at_start;
  std::vector<Label> signals_at_end;
};

class TaskLayout {
 public:
  using Visit = std::function<void(PlacedTask&)>;

  // Each task is visited once all its successors are placed. The tasks of one thread are visited in order.
  explicit TaskLayout(Visit visit) : visit_(std::move(visit)) {}

  // Tasks must be added in the order of their numbers, each with its dependencies sorted.
  void add(TaskNumber number, const Task& task, std::span<const Task::Dependency> dependencies,
           int successors);

  // Throws InputError for a cycle.
  void finish() const;

 private:
  struct Sibling {
    TaskNumber number;
    std::size_t thread;
  };

  struct Node;

  struct Predecessor {
    Node* node;
    bool waits_for_end;
  };

  struct Node : PlacedTask {
    std::vector<Predecessor> predecessors;
    std::uint64_t dependencies_hash = 0;
    int unplaced_dependencies = 0;
    int unplaced_successors = 0;
    bool is_placed = false;
    std::size_t position = 0;
    std::vector<Node*> held_back;             // successors that arrived before this task was placed
    std::vector<std::size_t> spare_threads;   // threads that are idle by the time that this task starts
    std::vector<std::uint64_t> sibling_keys;  // of the successors whose first dependency is this task
  };

  struct Thread {
    std::deque<Node*> unvisited;
    std::size_t size = 0;
    std::size_t open_from = 0;  // the position of the last group, or past the end while the thread is spare
    TaskNumber last = -1;
    bool ends_in_compute = false;
  };

  Node& node_at(TaskNumber number);
  bool may_follow(const Predecessor& predecessor) const;
  std::size_t choose_thread(const Node& node);
  void place(Node& node);
  void enforce(Node& node, const Predecessor& predecessor, bool leads_group);
  void await_as_request(Node& message);
  void visit_ready(Thread& thread);

  Visit visit_;
  Pool<Node> pool_;
  tsl::robin_map<TaskNumber, Node*> nodes_;
  std::vector<Thread> threads_;
  tsl::robin_map<std::uint64_t, Sibling> last_siblings_;  // by a hash of their dependencies
  std::vector<std::size_t> affected_threads_;
};

}  // namespace forerun::traces
