#include "support/gpus.hpp"

namespace forerun::test {
namespace {

Output run(int ranks, std::string_view list, std::string_view more = {}) {
  return predict(gpu_platform(), steps(ranks, list, more));
}

TEST_CASE("a queue gives each job to whichever follower is free") {
  CHECK(run(3, "{ queue: { jobs: 5 }, steps: [compute: { time: 1 s }] }").time() == about(3));
  // One follower takes the long first job, and the other all the rest.
  CHECK(run(3, "{ queue: { jobs: 5 }, steps: [compute: { time: 'job == 0 ? 4 : 1' }] }").time() == about(4));
  CHECK(run(3, "{ queue: { jobs: 9, leader: 2 }, steps: [compute: { time: 1 + rank }] }").time() == about(6));
  const auto counted =
      run(4, "{ queue: { jobs: 6.5, request: 10, reply: 100 }, steps: [compute: { time: 2^job }] }");
  CHECK(counted.number("/breakdown_s/compute") * 4 == about(127));
  CHECK(counted.number("/messages") == 2 * (7 + 3));
  CHECK(counted.number("/bytes_sent") == 10 * 10 + 7 * 100);
}

TEST_CASE("a queue's rounds, groups and messages stay apart from others") {
  const auto rounds = run(4, "{ repeat: 3, queue: { jobs: 2 }, steps: [compute: { time: 1 + job }] }");
  CHECK(rounds.number("/breakdown_s/compute") * 4 == about(9));
  CHECK(run(7, "{ queue: { jobs: 4, group: g }, steps: [compute: { time: 1 }] }",
            "groups: { g: { when: rank > 0, color: rank % 2 } }")
            .time() == about(2));
  CHECK(run(2,
            "{ when: rank == 0, isend: { to: 1, bytes: 8, tag: 5 } }, { queue: { jobs: 1 }, steps: [compute: "
            "{ time: 1 + job }] }, "
            "{ when: rank == 1, recv: { from: 0, tag: 5 } }")
            .time() == about(1));
  CHECK(run(2, "{ queue: { jobs: 0 }, steps: [compute: { time: 1 }] }").time() < 1e-3);
}

TEST_CASE("a queue needs a follower and steps, and can be exported") {
  check_refused(run(1, "{ queue: { jobs: 1 }, steps: [barrier] }"), {"a leader and a follower"});
  check_refused(run(2, "{ queue: { jobs: 1 }, compute: { time: 1 } }"), {"needs steps"});
  const Sandbox box;
  box.write("w.yaml", steps(3, "{ queue: { jobs: 5 }, steps: [compute: { time: 1 s }] }"));
  REQUIRE(box.forerun("trace export w.yaml -o w.trace").status == 0);
  CHECK(box.forerun("run gpu-cluster w.trace --json").time() == about(3));
}

TEST_CASE("a queue's leader may send the first jobs unasked, and work on each result") {
  const auto output = predict(plain_platform(4),
                              steps(4,
                                    "{ queue: { jobs: 5, first: leader, leader: 1, request: 10, reply: 100, "
                                    "stop: 1, leader_time: 1 s }, steps: [compute: { time: 10 s }] }"));
  CHECK(output.number("/messages") == 5 + 5 + 3);
  CHECK(output.number("/bytes_sent") == 553);
  CHECK(output.time() == about(23));
}

}  // namespace
}  // namespace forerun::test
