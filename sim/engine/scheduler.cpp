#include "engine/scheduler.hpp"

#include <numeric>

namespace forerun::engine {
namespace {

std::vector<Job*> sorted_jobs(std::deque<Job>& jobs, const auto& key) {
  std::vector<Job*> order;
  order.reserve(jobs.size());
  for (auto& job : jobs) order.push_back(&job);
  std::ranges::stable_sort(order, {}, [&](const Job* job) { return key(job->workload()); });
  return order;
}

class ReservationScheduler final : public Scheduler {
 public:
  ReservationScheduler(const Nodes& nodes, std::deque<Job>& jobs) {
    reserve_nodes(nodes, jobs);
    if (jobs.size() > 1) queue_on_shared_nodes(nodes, jobs);
  }

  void submit(Job& job) override { meet_condition(job); }

  void release(Job& job) override {
    for (Job* successor : reservations_[&job].successors) meet_condition(*successor);
  }

 private:
  struct Reservation {
    int conditions = 1;            // the job's submission, and the end of its predecessor on each node
    std::vector<Job*> successors;  // one entry for each shared node
  };

  // Jobs that name their nodes choose first, and jobs that fill the machine with copies choose last.
  static void reserve_nodes(const Nodes& nodes, std::deque<Job>& jobs) {
    const auto priority = [](const workload::Workload& job) {
      return names_its_nodes(job.top()) ? 0 : job.copies() ? 1 : 2;
    };
    std::vector<NodeIndex> free(nodes.size());
    std::iota(free.begin(), free.end(), 0);
    for (Job* job : sorted_jobs(jobs, priority)) {
      const auto& keys = job->workload().top();
      job->place(names_its_nodes(keys) ? allowed_nodes(nodes, keys) : free);
      std::erase_if(free, [&](NodeIndex node) { return std::ranges::binary_search(job->nodes(), node); });
    }
  }

  void queue_on_shared_nodes(const Nodes& nodes, std::deque<Job>& jobs) {
    std::vector<Job*> latest_on(nodes.size());
    for (Job* job : sorted_jobs(jobs, [](const workload::Workload& entry) { return entry.start(); })) {
      for (const NodeIndex node : job->nodes()) {
        if (const Job* earlier = std::exchange(latest_on[node], job)) {
          reservations_[earlier].successors.push_back(job);
          ++reservations_[job].conditions;
        }
      }
    }
  }

  void meet_condition(Job& job) {
    if (--reservations_[&job].conditions == 0) job.start();
  }

  std::map<const Job*, Reservation> reservations_;
};

}  // namespace

std::unique_ptr<Scheduler> make_reservation_scheduler(model::Machine& machine, std::deque<Job>& jobs) {
  return std::make_unique<ReservationScheduler>(machine.network->nodes(), jobs);
}

}  // namespace forerun::engine
