// Lays tasks out in threads as they come, and holds only those that later ones still need.
//
// A thread is a row of groups. The tasks of a group have the same needs, and all but its last are messages,
// which are posted without waiting. A task joins a thread only where it would wait there for nothing that it
// does not need. Needs that the order of a thread does not meet are met by gates.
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
  struct Need {
    TaskNumber task;
    bool needs_end;  // rather than its start

    auto operator<=>(const Need&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  Operation operation;  // a send, a receive or compute
  int cpu = 0;          // compute on the same one takes turns

  bool is_compute() const { return std::holds_alternative<op::Compute>(operation.action); }
};

struct PlacedTask : Task {
  TaskNumber number = 0;
  std::size_t thread = 0;
  int gated = 0;        // tokens that it waits for, at the gate with its number
  bool blocks = false;  // as a message does where the next task of its thread waits for it anyway
  std::vector<Label> opens_at_start;
  std::vector<Label> opens_at_end;
};

class TaskLayout {
 public:
  using Visit = std::function<void(PlacedTask&)>;

  // Each task is visited once all its followers have a place, and those of a thread in its order.
  explicit TaskLayout(Visit visit) : visit_(std::move(visit)) {}

  // In the order of their numbers, with their needs sorted.
  void add(TaskNumber number, const Task& task, std::vector<Task::Need> needs, int followers);

  // Returns the number of threads. Throws InputError for a cycle.
  std::size_t finish() const;

 private:
  struct Sibling {
    TaskNumber number;
    std::size_t thread;
  };

  using LastWithNeeds = std::map<std::vector<Task::Need>, Sibling>;

  struct Node : PlacedTask {
    std::vector<Need> needs;
    int unplaced_needs = 0;
    int unplaced_followers = 0;
    bool is_placed = false;
    std::size_t position = 0;
    std::vector<Node*> held_back;            // followers that came before it had a place
    std::vector<std::size_t> spare_threads;  // that are idle by the time that it starts
    LastWithNeeds siblings;                  // among the followers whose first need it is
  };

  struct Thread {
    std::deque<Node*> unvisited;
    std::size_t size = 0;
    std::size_t open_from = 0;  // the position of its last group; past its end while it is spare
    TaskNumber last = -1;
    bool ends_in_compute = false;
  };

  bool may_follow(const Task::Need& need) const;
  std::size_t choose_thread(const Node& node);
  void place(Node& node);
  void meet(Node& node, const Task::Need& need, bool leads_group);
  void visit_settled(Thread& thread);

  Visit visit_;
  std::unordered_map<TaskNumber, Node> nodes_;
  std::vector<Thread> threads_;
  LastWithNeeds roots_;
};

}  // namespace forerun::traces
