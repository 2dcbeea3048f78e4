#include <fmt/core.h>

#include <iostream>
#include <sstream>

#include "core/random.hpp"
#include "fabric/flow_engine.hpp"
#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

struct Flow {
  FlowEngine* engine;
  Seconds start;
  Route route;
  Bytes bytes;
  Seconds end;

  void begin() { engine->transfer(start, route, bytes, Callback::to<&Flow::finish>(this)); }
  void finish() { end = engine->now(); }
};

// The durations of random flows, with priorities, caps and fractional hops, on 40 links of which some are not
// shared.
std::vector<double> durations(Solver solver, int count, std::uint64_t seed) {
  const auto output = Sandbox().in_child([&] {
    Random random(seed);
    FlowEngine engine(solver, Seconds(1e-11));
    auto& links = engine.links().add_family("links", {});
    std::vector<Flow> flows(count);
    for (auto& flow : flows) {
      flow = {&engine, Seconds(1e-3 * random.uniform()), {}, Bytes(1000 * (1 + random.below(200)))};
      for (int hop = random.below(4); hop >= 0; --hop) {
        const int link = random.below(40);
        flow.route.add(links.at(link, Bandwidth(1e9 * (1 + link % 3)), link % 10 != 0),
                       1.0 / (1 + random.below(3)));
      }
      if (random.below(2) == 0) flow.route.merge_repeated_links();
      flow.route.latency = Seconds(1e-6);
      flow.route.priority = 1 + random.below(3);
      if (random.below(5) == 0) flow.route.cap = Bandwidth(2e8);
      engine.at(flow.start, Callback::to<&Flow::begin>(&flow));
    }
    engine.run([] {});
    for (const auto& flow : flows) std::cout << fmt::format("{}\n", (flow.end - flow.start).value());
    return 0;
  });
  std::vector<double> all;
  std::istringstream lines(output.out);
  for (double duration = 0; lines >> duration;) all.push_back(duration);
  REQUIRE_MESSAGE(std::ssize(all) == count, output.err);
  return all;
}

TEST_CASE("with few flows, the two solvers give every flow the same time") {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const auto fast = durations(Solver::fast, 60, seed);
    const auto exact = durations(Solver::exact, 60, seed);
    for (std::size_t flow = 0; flow < fast.size(); ++flow) CHECK(fast[flow] == about(exact[flow], 1e-4));
  }
}

TEST_CASE("with too many flows to solve each change at once, their times are within 1% on average") {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const auto fast = durations(Solver::fast, 1000, seed);
    const auto exact = durations(Solver::exact, 1000, seed);
    double error = 0;
    for (std::size_t flow = 0; flow < fast.size(); ++flow) {
      error += std::abs(fast[flow] / exact[flow] - 1) / 1000;
    }
    CHECK(error > 1e-6);  // or no link ever waited
    CHECK(error < 0.01);
  }
}

TEST_CASE("tiny messages that pile up are not let through for free") {
  const auto workload = steps(200,
                              "{ when: rank > 0, send: { to: 0, bytes: 1 }, else: [{ repeat: 199, irecv: { "
                              "from: any } }, waitall] }");
  CHECK(microseconds(plain_platform(200), workload) == about(2.199));
}

}  // namespace
}  // namespace forerun::test
