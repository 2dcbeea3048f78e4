// Holds a rank's graph of dependent operations, which may be larger than memory.
#pragma once

#include <set>

#include "core/containers/external_sorter.hpp"
#include "traces/goal/task_layout.hpp"
#include "traces/recording.hpp"

namespace forerun::traces {

class TaskGraph {
 public:
  TaskNumber size() const { return size_; }
  void add(const Task& task);
  void require(TaskNumber task, Task::Dependency dependency);

  // Writes the graph as threads, in which each task starts as soon as its dependencies allow. Throws
  // InputError for a cycle.
  void write(Recording& recording, Rank rank);

 private:
  // Each edge is stored at both of its ends.
  struct Edge {
    TaskNumber at;
    Task::Dependency other;

    auto operator<=>(const Edge&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  void lay_out(const TaskLayout::Visit& visit);
  // Returns the CPUs on which several threads compute. The written threads take turns only on `shared_cpus`.
  std::set<int> write_threads(Recording& recording, Rank rank, std::vector<int>& spool_threads,
                              const std::set<int>& shared_cpus);

  ExternalSorter<Task, InsertionOrder> tasks_;
  ExternalSorter<Edge> incoming_;
  ExternalSorter<Edge> outgoing_;
  TaskNumber size_ = 0;
};

}  // namespace forerun::traces
