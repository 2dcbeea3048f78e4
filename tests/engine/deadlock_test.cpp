#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

std::string report(int ranks, std::string_view lines, std::string_view options = {}) {
  const auto output =
      predict(plain_platform(ranks), fmt::format("ranks: {}\nsteps:\n{}", ranks, lines), options);
  CHECK(output.status == 1);
  CHECK(output.out.empty());
  CHECK(output.err == has("deadlock"));
  return output.err;
}

TEST_CASE("a receive with no send says who waits for whom, and where") {
  CHECK(report(2, "- compute: { time: 1 ms }\n- { when: rank == 1, recv: { from: 0, tag: 7 } }") ==
        "error: deadlock after 1 ms\n"
        "  rank 1 waits at w.yaml:4:22 for a message from rank 0 (finished) (tag 7)\n");
}

TEST_CASE("sends that wait for each other are all named") {
  const auto text = report(3, "- send: { to: (rank + 1) % 3, bytes: 1 MB }\n- recv: { from: any }");
  CHECK(text == has("rank 0 waits at w.yaml:3:3 for rank 1 to receive"));
  CHECK(text == has("rank 2 waits at w.yaml:3:3 for rank 0 to receive"));
}

TEST_CASE("a message with the wrong tag is pointed out, and so is where a request was posted") {
  const auto text = report(
      2, "- isend: { to: 1 - rank, bytes: 0, tag: 1 }\n- irecv: { from: 1 - rank, tag: 2 }\n- waitall");
  CHECK(text == has("(tag 2; one came with tag 1), posted at w.yaml:4:3"));
}

TEST_CASE("a skipped collective names the rank that skipped") {
  CHECK(report(64, "- { when: rank != 41, allreduce: { bytes: 8 } }") ==
        has("rank 41 skipped the allreduce at w.yaml:3:23"));
  for (const int rank : {0, 2}) {  // whether it is the first to arrive or not
    CHECK(report(4, fmt::format("- {{ when: rank != {}, allreduce: {{ bytes: 8 }} }}\n- barrier", rank)) ==
          has(fmt::format("\n  rank {} skipped the allreduce at w.yaml:3:22 (collective 1 of its "
                          "communicator), and called barrier",
                          rank)));
  }
  CHECK(report(4, "- repeat: 9\n  as: i\n  steps: [{ when: rank != 3 or i != 4, barrier: {} }]") ==
        has("rank 3 skipped the barrier"));
}

TEST_CASE("a skipped broadcast fails even where eager sends would hide it") {
  CHECK(report(2, "- { when: rank == 0, bcast: { bytes: 8 } }", "--set platform.mpi.eager_limit=1kB") ==
        has("rank 1 skipped the bcast"));
}

TEST_CASE("ranks that disagree on a root are told so") {
  CHECK(report(3, "- bcast: { bytes: 8, root: rank == 2 }") == has("and called bcast with root 1"));
}

TEST_CASE("the report of a large deadlock stays short") {
  const auto text = report(500, "- recv: { from: (rank + 1) % ranks }");
  CHECK(text == has("rank 287 and 212 more ranks wait as well"));
  CHECK(text.size() < 6000);
}

}  // namespace
}  // namespace forerun::test
