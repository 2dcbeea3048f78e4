#include "study/search/search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/study.hpp"

namespace forerun::test {
namespace {

TEST_CASE("the search finds a narrow peak on the edge of the allowed space, and runs nothing twice") {
  const auto is_allowed = [](const study::Steps& at) { return at[0] + at[1] + at[2] <= 24; };
  const auto score = [](const study::Steps& at) {
    const auto part = [&](int axis, double need) { return need / static_cast<double>(at[axis] + 1); };
    return 1 / (part(0, 1) + part(1, 4) + part(2, 16) + (at[3] == 2 ? 0 : 0.3));
  };
  const double best = score({3, 7, 14, 2});
  for (const std::uint64_t seed : {1, 2, 3}) {
    study::Search search({{20, true}, {20, true}, {20, true}, {3, false}}, is_allowed, 100, seed);
    std::vector<study::Search::Outcome> so_far;
    std::set<study::Steps> seen;
    for (auto batch = search.next(so_far); !batch.empty(); batch = search.next(so_far)) {
      for (const auto& steps : batch) {
        CHECK(is_allowed(steps));
        CHECK(seen.insert(steps).second);
        so_far.push_back({steps, score(steps), true});
      }
    }
    CHECK(so_far.size() == 100);
    CHECK(std::ranges::max(so_far, {}, &study::Search::Outcome::score).score > best * 0.98);
  }
}

TEST_CASE("a search stays within its runs and its budget in a space too large to list, and resumes") {
  const std::string study = R"(workload: solve.yaml
sweep:
  platform.node.cpu.speed: { from: 1 GFLOP/s, to: 1000 GFLOP/s, step: 1 GFLOP/s }
  platform.network.link.latency: { from: 1 us, to: 1000 us, step: 1 us }
  platform.nodes: { from: 4, to: 1000, step: 1 }
cost: platform.node.cpu.speed / 1e9
budget: 500
search: { runs: 40 })";
  const StudyBox box;
  const auto output = box.sweep(study);
  const auto costs = numbers(output, "cost");
  CHECK(costs.size() == 40);
  CHECK(std::ranges::max(costs) <= 500);
  CHECK(costs.at(static_cast<std::size_t>(output.number("/verdict/best"))) >= 490);
  CHECK(output.text("/verdict/reasons") == has("a better design may exist"));
  const auto again = box.sweep(study, "--json -j1");
  CHECK(again.err == has("Ran 0 simulations"));
  CHECK(again.out == output.out);
}

TEST_CASE("a search of a small space runs all of it, and one with a mistyped value is refused") {
  const StudyBox box;
  const std::string search = "workload: solve.yaml\nsearch: { runs: 50 }\n";
  check_numbers(box.sweep(search + "sweep: { workload.ranks: [1, 2, 3, 4, 5] }"), "time_s", {12, 6, 4, 3, 0});
  check_refused(box.sweep(search + "sweep: { platform.network.topology: [star, torus, toros] }"),
                {"s.yaml:3:", "toros"});
}

}  // namespace
}  // namespace forerun::test
