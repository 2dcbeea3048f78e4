#include <iostream>
#include <iterator>
#include <numeric>
#include <sstream>

#include "engine/simulation.hpp"
#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

// Places each job at its submission, on the nodes that are free then. If there are none, it cancels the
// oldest job.
class PreemptingScheduler final : public engine::Scheduler {
 public:
  explicit PreemptingScheduler(int nodes) : free_(nodes) { std::iota(free_.begin(), free_.end(), 0); }

  void submit(engine::Job& job) override {
    if (free_.empty()) running_.front()->cancel();
    job.place(free_);
    std::erase_if(free_, [&](NodeIndex node) { return std::ranges::count(job.nodes(), node) > 0; });
    running_.push_back(&job);
    job.start();
  }

  void release(engine::Job& job) override {
    std::erase(running_, &job);
    free_.insert(free_.end(), job.nodes().begin(), job.nodes().end());
    std::ranges::sort(free_);
  }

 private:
  std::vector<NodeIndex> free_;
  std::vector<engine::Job*> running_;
};

// Returns the times at which the jobs end.
std::vector<double> ends_with_preemption(const std::string& platform, const std::string& jobs, bool exact) {
  const Sandbox box;
  box.write("p.yaml", platform);
  box.write("w.yaml", "jobs:\n" + jobs);
  const auto output = box.in_child([&] {
    traces::Recordings recordings;
    engine::Simulation simulation(
        {.platform = "p.yaml", .workload = "w.yaml", .exact = exact}, recordings, {},
        [](model::Machine& machine, std::deque<engine::Job>& /*jobs*/) {
          return std::make_unique<PreemptingScheduler>(machine.network->nodes().size());
        });
    simulation.submit_jobs();
    simulation.run();
    for (const auto& job : simulation.jobs) std::cout << job.ended().value() << '\n';
    return 0;
  });
  REQUIRE_MESSAGE(output.status == 0, output.err);
  std::istringstream lines(output.out);
  return {std::istream_iterator<double>(lines), {}};
}

std::string job(const std::string& name, int ranks, const std::string& start, const std::string& steps) {
  return fmt::format("  {}: {{ ranks: {}, start: {}, steps: [{}] }}\n", name, ranks, start, steps);
}

TEST_CASE("a job that is placed at event time gets the links that a cancelled job was using") {
  // Each message takes 10 s alone. If the first job's flow went on, the second would take 19 s.
  const std::string message = "{ when: rank == 0, send: { to: 1, bytes: 10 GB }, else: [recv: { from: 0 }] }";
  for (const bool exact : {false, true}) {
    const auto ends = ends_with_preemption(
        plain_platform(2), job("first", 2, "0 s", message + ", barrier") + job("second", 2, "1 s", message),
        exact);
    REQUIRE(ends.size() == 2);
    CHECK(ends[0] == about(1));
    CHECK(ends[1] == about(11));
  }
}

TEST_CASE("cancelling a job leaves the flows of other jobs running, with the bandwidth that it frees") {
  // Two writers share a target of 1 GB/s for 2 s. The survivor then writes its other 9 GB alone.
  const std::string platform = plain_platform(
      2, "topology: star",
      "storage: { servers: 1, target: { read: 1 GB/s, write: 1 GB/s }, client: { cache: 0 B } }");
  const std::string write = "write: { file: f, bytes: 10 GB }";
  for (const bool exact : {false, true}) {
    const auto ends = ends_with_preemption(platform,
                                           job("first", 1, "0 s", fmt::format("{0}, {0}", write)) +
                                               job("survivor", 1, "0 s", write) +
                                               job("late", 1, "2 s", "compute: { time: 1 s }"),
                                           exact);
    REQUIRE(ends.size() == 3);
    CHECK(ends[0] == about(2));
    CHECK(ends[1] == about(11, 1e-3));
    CHECK(ends[2] == about(3));
  }
}

TEST_CASE("a cancelled job starts no more of its collective's rounds on the links") {
  for (const bool exact : {false, true}) {
    const std::string allgather = "allgather: { bytes: 1 GB }";
    const auto alone = ends_with_preemption(plain_platform(5), job("only", 5, "0.5 s", allgather), exact);
    const auto ends = ends_with_preemption(
        plain_platform(5), job("first", 5, "0 s", allgather) + job("second", 5, "0.5 s", allgather), exact);
    CHECK(ends.at(1) == about(alone.at(0)));
  }
}

TEST_CASE("a cancelled job stops staging its files, and leaves the metadata server to other jobs") {
  const std::string platform = plain_platform(
      1, "topology: star",
      "storage: { servers: 1, target: { read: 1 GB/s, write: 1 GB/s }, metadata: { rate: 1000 op/s }, "
      "scratch: { size: 1 TB, read: 1 GB/s, write: 1 GB/s } }");
  const std::string staging =
      "  first: { ranks: 1, files: { f: { count: 20000, size: 1 MB, stage: files } }, "
      "steps: [read: { file: f, index: 0, bytes: 1 MB }] }\n";
  const auto creating = job("second", 1, "0.5 s", "{ repeat: 2000, as: i, create: { file: g, index: i } }");
  CHECK(ends_with_preemption(platform, staging + creating, false).at(1) ==
        about(ends_with_preemption(platform, creating, false).at(0), 0.15));
}

}  // namespace
}  // namespace forerun::test
