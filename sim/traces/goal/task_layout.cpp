#include "traces/goal/task_layout.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/random.hpp"

namespace forerun::traces {

// A reused node keeps the capacity of its lists.
TaskLayout::Node& TaskLayout::node_at(TaskNumber number) {
  Node*& node = nodes_[number];
  if (node != nullptr) return *node;
  node = &pool_.take();
  node->number = number;
  node->awaited_signals = node->unplaced_dependencies = 0;
  node->dependencies_hash = 0;
  node->is_placed = false;
  const auto clear = [](auto&... lists) { (lists.clear(), ...); };
  clear(node->awaited_requests, node->signals_at_start, node->signals_at_end, node->predecessors,
        node->held_back, node->spare_threads, node->sibling_keys);
  return *node;
}

void TaskLayout::add(TaskNumber number, const Task& task, std::span<const Task::Dependency> dependencies,
                     int successors) {
  Node& node = node_at(number);
  static_cast<Task&>(node) = task;
  node.unplaced_successors = successors;
  for (const auto& [other, waits_for_end] : dependencies) {
    Node& predecessor = node_at(other);
    node.predecessors.push_back({&predecessor, waits_for_end});
    node.dependencies_hash = key_of(node.dependencies_hash, 2 * other + (waits_for_end ? 1 : 0));
    if (predecessor.is_placed) continue;
    predecessor.held_back.push_back(&node);
    ++node.unplaced_dependencies;
  }
  if (node.unplaced_dependencies > 0) return;
  std::map<TaskNumber, Node*> ready;
  for (Node* next = &node; next != nullptr;
       next = ready.empty() ? nullptr : ready.extract(ready.begin()).mapped()) {
    for (Node* successor : next->held_back) {
      if (--successor->unplaced_dependencies == 0) ready.emplace(successor->number, successor);
    }
    place(*next);
  }
}

void TaskLayout::finish() const {
  if (nodes_.empty()) return;
  const auto stuck = std::min_element(nodes_.begin(), nodes_.end(), [](const auto& one, const auto& other) {
    return std::pair(one.second->is_placed, one.first) < std::pair(other.second->is_placed, other.first);
  });
  throw InputError(stuck->second->operation.where,
                   "this operation can never start: its requirements form a cycle");
}

bool TaskLayout::may_follow(const Predecessor& predecessor) const {
  const auto& [node, waits_for_end] = predecessor;
  const Thread& thread = threads_[node->thread];
  return node->position >= thread.open_from &&
         (!thread.ends_in_compute || (thread.last == node->number && waits_for_end));
}

// Chooses the thread for the first task of a group: the lowest thread that the task can continue, or else a
// spare thread, or else a new one.
std::size_t TaskLayout::choose_thread(const Node& node) {
  std::size_t lowest = threads_.size();
  for (const auto& predecessor : node.predecessors) {
    if (may_follow(predecessor)) lowest = std::min(lowest, predecessor.node->thread);
  }
  for (const auto& predecessor : node.predecessors) {
    auto& spare = predecessor.node->spare_threads;
    if (lowest < threads_.size() || spare.empty()) continue;
    lowest = spare.back();
    spare.pop_back();
  }
  if (lowest == threads_.size()) threads_.emplace_back();
  return lowest;
}

void TaskLayout::place(Node& node) {
  const auto [entry, is_first] = last_siblings_.try_emplace(node.dependencies_hash);
  if (is_first && !node.predecessors.empty())
    node.predecessors.front().node->sibling_keys.push_back(node.dependencies_hash);
  Sibling& sibling = entry.value();
  const Thread* sibling_thread = is_first ? nullptr : &threads_[sibling.thread];
  const bool leads_group = is_first || sibling_thread->last != sibling.number ||
                           sibling_thread->ends_in_compute ||
                           sibling_thread->open_from == sibling_thread->size;
  node.thread = leads_group ? choose_thread(node) : sibling.thread;
  sibling = {node.number, node.thread};

  Thread& thread = threads_[node.thread];
  for (const auto& [predecessor, waits_for_end] : node.predecessors)
    predecessor->blocks |= predecessor->number == thread.last && waits_for_end;
  if (leads_group) thread.open_from = thread.size;
  node.is_placed = true;
  node.position = thread.size++;
  node.blocks = thread.ends_in_compute = node.is_compute();
  thread.last = node.number;
  affected_threads_ = {node.thread};
  for (const auto& predecessor : node.predecessors) {
    enforce(node, predecessor, leads_group);
    if (predecessor.node->thread != affected_threads_.back())
      affected_threads_.push_back(predecessor.node->thread);
  }
  thread.unvisited.push_back(&node);
  for (const auto thread_index : affected_threads_) visit_ready(threads_[thread_index]);
}

void TaskLayout::enforce(Node& node, const Predecessor& predecessor, bool leads_group) {
  Node& other = *predecessor.node;
  if (leads_group && (node.thread != other.thread || (predecessor.waits_for_end && !other.blocks))) {
    (predecessor.waits_for_end ? other.signals_at_end : other.signals_at_start).push_back(node.number);
    ++node.awaited_signals;
  }

  // The last successor of a task inherits its spare threads, so that the number of threads does not grow with
  // the schedule.
  if (--other.unplaced_successors > 0) return;
  std::ranges::copy(other.spare_threads, std::back_inserter(node.spare_threads));
  other.spare_threads.clear();
  if (other.thread == node.thread || !may_follow(predecessor)) return;
  threads_[other.thread].open_from = threads_[other.thread].size;
  node.spare_threads.push_back(other.thread);
}

// A request is cheaper than a semaphore, but only its own thread can wait for it. Those successors come later
// in the thread, so they have not been visited.
void TaskLayout::await_as_request(Node& message) {
  const auto is_in_thread = [&](TaskNumber successor) {
    const auto found = nodes_.find(successor);
    return found != nodes_.end() && found->second->thread == message.thread;
  };
  if (message.blocks || !std::ranges::all_of(message.signals_at_end, is_in_thread)) return;
  for (const TaskNumber number : message.signals_at_end) {
    Node& successor = *nodes_.at(number);
    successor.awaited_requests.push_back(message.number);
    --successor.awaited_signals;
  }
  message.signals_at_end.clear();
}

void TaskLayout::visit_ready(Thread& thread) {
  for (auto& queue = thread.unvisited; !queue.empty() && queue.front()->unplaced_successors == 0;
       queue.pop_front()) {
    Node& node = *queue.front();
    await_as_request(node);
    visit_(node);
    for (const auto key : node.sibling_keys) last_siblings_.erase(key);
    nodes_.erase(node.number);
    pool_.release(node);
  }
}

}  // namespace forerun::traces
