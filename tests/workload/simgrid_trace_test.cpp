#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

const std::string ping = "0 init\n0 compute 5000\n0 send 1 7 250 1\n0 finalize\n";
const std::string pong = "1 init\n1 irecv 0 7 250 1\n1 wait 0 1 7\n1 finalize\n";

Output replay(const Sandbox& sandbox, std::string_view files, int nodes = 2) {
  sandbox.write("p.yaml", plain_platform(nodes));
  return sandbox.forerun(fmt::format("run p.yaml {} --json", files));
}

Output replay(std::string_view text, int nodes = 2) {
  const Sandbox sandbox;
  sandbox.write("t.txt", text);
  return replay(sandbox, "t.txt", nodes);
}

// Every rank has these lines between its init and its finalize.
std::string on_each(int ranks, const std::vector<std::string>& lines) {
  std::string text;
  for (int rank = 0; rank < ranks; ++rank) {
    text += fmt::format("{} init\n", rank);
    for (const auto& line : lines) text += fmt::format("{} {}\n", rank, line);
    text += fmt::format("{} finalize\n", rank);
  }
  return text;
}

TEST_CASE("a SimGrid trace may be one file, several, or an index") {
  const Sandbox sandbox;
  sandbox.write("run/ranks/0.txt", ping);
  sandbox.write("run/ranks/1.txt", pong);
  sandbox.write("run/both", pong + ping);
  sandbox.write("run/index", "ranks/0.txt\nranks/1.txt\n");
  sandbox.write("run/moved", "/somewhere/else/ranks/0.txt\n/somewhere/else/ranks/1.txt\n");
  sandbox.write("run/twice", "both\nboth\n");
  sandbox.write("w.yaml", "trace: run/index\n");
  for (const auto* files :
       {"run/both", "run/index", "run/moved", "run/twice", "w.yaml", "run/ranks/0.txt run/ranks/1.txt"}) {
    const auto output = replay(sandbox, files);
    CHECK(output.time() == about(8e-6));  // 5 us of compute, then 250 ints
    CHECK(output.number("/bytes_sent") == 1000);
  }
}

TEST_CASE("a SimGrid trace and its index give one result, however they were saved") {
  for (const auto& saved : as_people_save(ping + pong)) CHECK(replay(saved).out == replay(ping + pong).out);
  CHECK(replay("# by hand\n" + pong + "0 INIT\n0 Compute 5e3\n0 Send 1 7 2.5e2 1\n0 Finalize").time() ==
        about(8e-6));
  const Sandbox sandbox;
  sandbox.write("0.txt", ping);
  sandbox.write("1.txt", pong);
  for (const auto& saved : as_people_save("0.txt\n1.txt\n")) {
    sandbox.write("index", saved);
    CHECK(replay(sandbox, "index").time() == about(8e-6));
  }
}

TEST_CASE("SimGrid's collective lines keep their sizes") {
  const auto us = [](const std::string& line) { return replay(on_each(2, {line})).time() * 1e6; };
  CHECK(us("bcast 125 1 0") == about(3));  // doubles
  CHECK(us("reduce 1000 4000 1") == about(3 + 4));
  CHECK(us("allreduce 1000 0") == about(3));
  CHECK(us("gather 250 250 0 1 1") == about(3));
  CHECK(us("gather 250 0 1 1") == about(3));  // as the tracer writes it away from the root
  CHECK(us("scatter 0 250 0 1 1") == about(3));
  CHECK(us("allgather 1000 1000") == about(3));
  CHECK(us("alltoall 1000 1000") == about(3));
  CHECK(us("gatherv 2000 0 0 0 6 6") == about(4));
  CHECK(us("scatterv 9 3000 0 0 6 6") == about(5));
  CHECK(us("allgatherv 1 1000 4000 6 6") == about(6));
  CHECK(us("alltoallv 0 1000 5000 0 0 0") == about(7));
  CHECK(us("reducescatter 1000 1000 0") == about(4 + 3));
  CHECK(us("scan 1000 0") == about(3));
  CHECK(replay(on_each(2, {"iallreduce 1000 0", "sleep 2e-6", "wait 0 0 -4446", "sleep 1e-6"})).time() ==
        about(4e-6));
}

TEST_CASE("waitall takes null, finished and recycled requests") {
  const auto output = replay(
      "0 init\n0 waitall\n"
      "0 isend 1 0 1000\n0 sleep 1e-5\n0 test 0 1 0\n0 wait 0 1 0\n0 waitall 1\n"
      "0 isend 1 0 1000\n0 isend -333 0 1000\n0 waitall 2\n0 waitall 2\n0 finalize\n"
      "1 init\n1 recv 0 0 1000\n1 recv -333 -444 1000\n1 finalize\n");
  CHECK(output.time() == about(13e-6));
  CHECK(output.number("/messages") == 2);
}

TEST_CASE(
    "a receive that SimGrid's tracer left without a source is a wildcard only if a message is left for it") {
  const auto output = replay(
      "0 init\n0 send 1 5 1000\n0 finalize\n1 init\n1 irecv -333 4 9\n1 irecv -333 5 1000\n1 waitall\n1 "
      "finalize\n");
  CHECK(output.time() == about(3e-6));
  CHECK(output.err == has("1 receive that no message is left for"));
}

TEST_CASE("a wait for a request that is not open gets a warning") {
  CHECK(replay(ping + "1 init\n1 irecv 0 7 1\n1 wait 0 1 8\n1 finalize\n").err ==
        has("a wait (1 time, first at t.txt:7:3) names no open request"));
}

TEST_CASE("an operation that is not supported is named, with file, line and count") {
  const auto output = replay(on_each(2, {"Win_fence", "compute 1000", "Win_fence"}));
  CHECK(output.err == has("warning: Win_fence (4 times, first at t.txt:2:3) is not modelled"));
  CHECK(output.text("/warnings/0") == has("Win_fence"));
  CHECK(replay(on_each(2, {"compute 1", "Rput 0 0 8 1", "wait 0 0 -6665"})).err ==
        has("warning: Rput (2 times"));
  check_refused(replay(on_each(2, {"compute 1", "teleport 4"})),
                {"t.txt:3:3", "unknown action teleport (2 times)"});
}

TEST_CASE("an empty, cut or damaged SimGrid trace exits 2") {
  check_refused(replay(""), {"t.txt", "empty"});
  check_refused(replay(ping + "1 init\n1 irecv 0 7 250 1\n"), {"t.txt:6:3", "rank 1 ends without finalize"});
  check_refused(replay(ping + "1 init\n1 irecv 0"), {"t.txt:6:", "too few arguments"});
  check_refused(replay(ping), {"t.txt:3:8", "there is no rank 1"});
  check_refused(replay("0 init\r0 finalize\r"), {"CR alone"});
  check_refused(replay(pong), {"no lines for rank 0"});
  check_refused(replay(on_each(1, {"compute lots"})), {"t.txt:2:11", "lots is not a number"});
  check_refused(replay(on_each(1, {"compute -1"})), {"t.txt:2:11"});
  check_refused(replay(on_each(2, {"bcast 1 2"})), {"there is no rank 2"});
  check_refused(replay(on_each(3, {"alltoallv 2 1 1 2 1 1"}), 3), {"the trace's 3 ranks"});
  check_refused(replay("gone.txt\n"), {"t.txt:1:1", "cannot read gone.txt"});
}

TEST_CASE("a job's output in a text trace is refused with its line and a remedy") {
  const std::string output = "srun: job 17 queued and waiting for resources\n";
  check_refused(replay(output + ping + pong),
                {"t.txt", "SimGrid trace starts on line 2", "remove the lines"});
  check_refused(replay(ping + output + pong), {"t.txt:5:1", "must start with a rank", "remove it"});
  check_refused(replay(output + output + "num_ranks 1\nrank 0 { calc 1 }\n"),
                {"GOAL schedule starts on line 3"});
}

TEST_CASE("many rank files need few descriptors") {
  constexpr int ranks = 300;
  const Sandbox sandbox;
  sandbox.write("p.yaml", plain_platform(ranks));
  std::string index;
  for (int rank = 0; rank < ranks; ++rank) {
    std::string text = fmt::format("{} init\n", rank);
    for (int line = 0; line < 200; ++line) text += fmt::format("{} compute 1000\n", rank);
    sandbox.write(std::to_string(rank) + ".txt", text + fmt::format("{} finalize\n", rank));
    index += fmt::format("{}.txt\n", rank);
  }
  sandbox.write("index", index);
  CHECK(sandbox.shell("ulimit -n 16 && forerun run p.yaml index --json").time() == about(200e-6));
}

}  // namespace
}  // namespace forerun::test
