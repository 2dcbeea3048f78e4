#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

// A message takes 2 us plus 1 us for 1,000 bytes, and the calls themselves take almost nothing.
std::string window_platform(int nodes, std::string_view keys = "transport: rdma") {
  return plain_platform(nodes, "topology: star", fmt::format("one_sided: {{ call_time: 0 s, {} }}", keys));
}

double one_sided_time(int ranks, std::string_view list, std::string_view keys = "transport: rdma",
                      std::string_view options = {}) {
  return microseconds(window_platform(ranks, keys), steps(ranks, list),
                      fmt::format("--set platform.mpi.poll_time=1ns {}", options));
}

// Rank 0 takes these steps in an epoch that costs nothing to open, while rank 1 takes its own.
std::string in_free_epoch(std::string_view origin, std::string_view target = "compute: { time: 0 s }") {
  return fmt::format(
      "{{ when: rank == 0, steps: [win_lock_all: {{ no_check: true }}, {}, win_unlock_all], else: [{}] }}",
      origin, target);
}

TEST_CASE("one-sided: over RDMA, an access takes a round trip and its bytes") {
  for (const auto* access : {"put", "get"}) {
    CHECK(one_sided_time(2, in_free_epoch(fmt::format("{}: {{ target: 1, bytes: 1 MB }}", access))) ==
          about(4 + 1000));
  }
  CHECK(one_sided_time(
            2, in_free_epoch(
                   "{ repeat: 100, steps: [fetch_and_op: { target: 1 }, win_flush: { target: 1 }] }")) ==
        about(100 * (4 + 0.016), 1e-3));
  CHECK(one_sided_time(2, in_free_epoch("put: { target: -1, bytes: 1 MB }, compute: { time: 100 us }")) ==
        about(100));
}

TEST_CASE("one-sided: an access overlaps compute until a flush or its request completes it") {
  const auto with = [](std::string_view completion) {
    return one_sided_time(
        2, in_free_epoch(fmt::format(
               "get: {{ target: 1, bytes: 1 MB, request: r }}, {}, compute: {{ time: 2 ms }}", completion)));
  };
  CHECK(with("compute: { time: 0 s }") == about(2000));
  for (const auto* completion : {"wait: { request: r }", "win_flush_local: { target: 1 }", "win_flush_all"})
    CHECK(with(completion) == about(1004 + 2000));
}

TEST_CASE(
    "one-sided: an accumulate travels twice if the origin computes it, and waits for a target that does") {
  const auto accumulate =
      in_free_epoch("accumulate: { target: 1, bytes: 1 MB }, win_flush_all, compute: { time: 5 ms }",
                    "compute: { time: 3 ms }");
  CHECK(one_sided_time(2, accumulate, "accumulate: origin") == about(4 + 1004 + 1004 + 5000));
  CHECK(one_sided_time(2, accumulate, "accumulate: target") == about(3000 + 1004 + 5000));
}

TEST_CASE("one-sided: without RDMA, the target must enter MPI") {
  const auto counter = [](std::string_view target) {
    return in_free_epoch("fetch_and_op: { target: 1 }, win_flush: { target: 1 }, compute: { time: 5 ms }",
                         target);
  };
  const auto busy = counter("compute: { time: 4 ms }");
  const auto polling = counter("{ repeat: 4, steps: [compute: { time: 1 ms }, iprobe: { from: any }] }");
  CHECK(one_sided_time(2, busy) == about(5000, 0.003));
  CHECK(one_sided_time(2, busy, "transport: messages") == about(4000 + 5000, 0.003));
  CHECK(one_sided_time(2, polling, "transport: messages") == about(1000 + 5000, 0.003));
  // Over TCP, messages are the default.
  CHECK(one_sided_time(2, busy, "accumulate: origin", "--set platform.mpi.one_stream=true") ==
        about(9000, 0.003));
}

TEST_CASE("one-sided: small accesses share a message, and a flush by messages always asks the target") {
  const std::string with_overhead =
      "--set platform.mpi.library=openmpi --set platform.mpi.eager_limit=64kB --set "
      "platform.mpi.overhead=10us";
  // One message carries 100 headers of 40 bytes, their data and the flush, and one message answers it.
  CHECK(one_sided_time(2, in_free_epoch("{ repeat: 100, put: { target: 1, bytes: 10 } }"),
                       "transport: messages", with_overhead) == about(2 * (10 + 2 + 10) + 5 + 0.032));
  const auto flushes = in_free_epoch("{ repeat: 9, steps: [win_flush_all] }");
  CHECK(one_sided_time(2, flushes, "transport: messages", with_overhead) == about(10 * 44.032, 1e-3));
  CHECK(one_sided_time(2, flushes, "transport: rdma", with_overhead) < 1);
}

TEST_CASE("one-sided: exclusive locks queue, and shared locks do not") {
  const auto hold = [](std::string_view type, std::string_view target) {
    return one_sided_time(
        4,
        fmt::format(
            "{{ when: rank > 0, steps: [win_lock: {{ target: {1}, type: {0} }}, compute: {{ time: 100 us }}, "
            "win_unlock: {{ target: {1} }}] }}",
            type, target));
  };
  CHECK(hold("exclusive", "0") == about(3 * (4 + 100)));
  CHECK(hold("shared", "0") == about(4 + 100));
  CHECK(hold("exclusive", "rank - 1") == about(4 + 100));

  const std::string behind_exclusive =
      "{ when: rank == 0, steps: [win_lock: { target: 0 }, compute: { time: 1 ms }, win_unlock: { target: 0 "
      "}], "
      "else: [win_lock_all, get: { target: 0, bytes: 1 MB }, win_unlock_all] }";
  CHECK(one_sided_time(2, behind_exclusive) == about(1000 + 2 + 1004));
  CHECK(one_sided_time(2, behind_exclusive, "transport: messages") == about(2000, 0.01));
}

TEST_CASE("one-sided: a fence completes the accesses of all ranks, which share the target's link") {
  const std::string incast = "win_fence, { when: rank > 0, put: { target: 0, bytes: 1 MB } }, win_fence";
  CHECK(one_sided_time(4, incast) == about(3000, 0.01));
  CHECK(one_sided_time(4, incast, "transport: messages") == about(3000, 0.01));
  // The run does not end before the accesses of an epoch that is left open.
  CHECK(one_sided_time(2, "win_fence, put: { target: 1 - rank, bytes: 1 MB }") == about(1000, 0.01));
  CHECK(one_sided_time(4, "win_fence") == about(one_sided_time(4, "barrier"), 1e-3));
  const auto output = predict(window_platform(4), steps(4, incast));
  CHECK(output.number("/bytes_sent") == 3e6);
  CHECK(output.number("/messages") == 3);
}

TEST_CASE("one-sided: an access waits for its target's post, and the target for the origin's complete") {
  const std::string epoch =
      "{ when: rank == 0, steps: [win_start: { targets: 1 }, put: { target: 1, bytes: 1 MB }, win_complete] "
      "}, "
      "{ when: rank == 1, steps: [compute: { time: 500 us }, win_post: { origins: [0, -1] }, win_wait, "
      "compute: { time: 100 us }] }, "
      "{ when: rank == 2, compute: { time: 1 ms } }";
  CHECK(one_sided_time(3, epoch) == about(500 + 2 + 1004 + 2 + 100));
  CHECK(one_sided_time(3, epoch, "transport: messages") == about(500 + 2 + 1002 + 100));
}

TEST_CASE("one-sided: the accesses of the next epoch do not hold up the end of this one") {
  const std::string ring =
      "{ repeat: 3, steps: [win_post: { origins: (rank - 1) % 3 }, win_start: { targets: (rank + 1) % 3 }, "
      "put: { target: (rank + 1) % 3, bytes: 100 }, win_complete, win_wait, compute: { time: (rank == 0) * 1 "
      "ms }] }";
  const std::string eager = "--set platform.mpi.library=openmpi --set platform.mpi.eager_limit=64kB";
  for (const auto* transport : {"transport: rdma", "transport: messages"})
    CHECK(one_sided_time(3, ring, transport, eager) == about(3000, 0.02));
}

TEST_CASE("one-sided: within a node, the origin copies the data while the target computes") {
  const auto copy =
      in_free_epoch("put: { target: 1, bytes: 10 MB }, compute: { time: 1 ms }", "compute: { time: 1.5 ms }");
  CHECK(one_sided_time(
            2, copy, "transport: messages",
            "--ranks-per-node 2 --set platform.node.cpu.cores=2 --set platform.mpi.copy_rate=10GB/s") ==
        about(1000 + 1000, 1e-3));
}

TEST_CASE("one-sided: a long loop is fast-forwarded to the time of its iterations") {
  for (const auto* transport : {"transport: rdma", "transport: messages"}) {
    const auto loop = [&](int count) {
      const auto list = fmt::format(
          "{{ repeat: {}, steps: [put: {{ target: 1 - rank, bytes: 100 kB }}, win_fence] }}", count);
      return predict(window_platform(2, transport), steps(2, "win_fence, " + list));
    };
    CHECK(loop(100'000'000).time() == about((loop(8).time() - loop(4).time()) / 4 * 1e8, 1e-3));
    CHECK(loop(100'000'000).number("/bytes_sent") == about(2e13));
  }
}

TEST_CASE("one-sided: calls out of order are refused, and a deadlock names its cause") {
  const auto run = [](std::string_view list) { return predict(window_platform(2), steps(2, list)); };
  check_refused(run("put: { target: 0, bytes: 8 }"), {"w.yaml:", "outside an epoch"});
  check_refused(run("win_fence: { window: a }, put: { target: 0, bytes: 8, window: b }"),
                {"outside an epoch"});
  check_refused(run("win_unlock: { target: 0 }"), {"has not locked"});
  check_refused(run("win_lock_all, win_lock: { target: 0 }"), {"locked already"});
  check_refused(run("win_wait"), {"has not posted"});
  check_refused(run("win_lock: { target: 2 }"), {"outside 0 to 1"});
  for (const auto& [list, cause] :
       {std::pair("win_lock: { target: 0 }, barrier",
                  "rank 1 waits for the lock on the window of rank 0, which rank 0 holds"),
        {"{ when: rank == 0, steps: [win_start: { targets: all }, win_complete] }",
         "for rank 1 (finished) to call win_post"},
        {"{ when: rank == 0, steps: [win_post: { origins: 1 }, win_wait] }",
         "for rank 1 (finished) to call win_complete"},
        {"{ when: rank == 0, steps: [win_fence] }", "rank 1 skipped"}}) {
    const auto output = run(list);
    CHECK(output.status == 1);
    CHECK(output.err == has(cause));
  }
}

TEST_CASE("one-sided: exports keep the calls or say what they lose, and so does the learner") {
  const Sandbox box;
  box.write("p.yaml", window_platform(16));
  box.write(
      "w.yaml",
      steps(4,
            "win_create, win_fence, put: { target: (rank + 1) % ranks, bytes: 1 MB }, win_fence, "
            "win_post: { origins: (rank + 1) % ranks }, win_start: { targets: (rank - 1) % ranks }, "
            "get: { target: (rank - 1) % ranks, bytes: 200 kB }, win_complete, win_wait, "
            "win_lock: { target: 0 }, accumulate: { target: 0, bytes: 30 kB }, win_flush: { target: 0 }, "
            "compare_and_swap: { target: 0 }, win_unlock: { target: 0 }, barrier, win_lock_all, "
            "get_accumulate: { target: 1, bytes: 4 kB, request: r }, wait: { request: r }, compute: { time: "
            "50 us }, "
            "fetch_and_op: { target: 2 }, win_flush_local_all, compute: { time: 50 us }, win_unlock_all, "
            "win_free"));
  const auto original = box.forerun("run p.yaml w.yaml --json");
  for (const std::string file : {"t.trace", "t.otf2"}) {
    CAPTURE(file);
    CHECK(box.forerun("trace export w.yaml -o " + file).err != has("warning"));
    const auto replay = box.forerun(fmt::format("run p.yaml {} --json", file));
    CHECK(replay.time() == about(original.time()));
    CHECK(replay.number("/bytes_sent") == 4 * (1e6 + 200e3 + 30e3 + 24 + 8e3 + 16));
    CHECK(box.forerun(fmt::format("trace show {} --json", file)).text("/one_sided") ==
          box.forerun("trace show w.yaml --json").text("/one_sided"));
  }
  CHECK(box.shell("otf2-print --silent -Werror t.otf2").status == 0);
  CHECK(box.forerun("trace export w.yaml -o t.txt").err == has("a one-sided call"));
  box.forerun("trace export w.yaml --ranks 8 -o u.trace");
  box.forerun("trace export w.yaml --ranks 16 -o v.trace");
  box.forerun("trace scale t.trace u.trace v.trace -o model.yaml");
  CHECK(box.forerun("run p.yaml model.yaml --ranks 4 --json").number("/bytes_sent") ==
        about(original.number("/bytes_sent"), 0.01));
}

}  // namespace
}  // namespace forerun::test
