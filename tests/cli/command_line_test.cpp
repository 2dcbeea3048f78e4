#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

TEST_CASE("the shipped stencil has the counts that its file implies") {
  const auto output = Sandbox().forerun("run gpu-cluster stencil --ranks 32 --json");
  CHECK(output.number("/format") == 1);
  CHECK(output.number("/ranks") == 32);
  CHECK(output.number("/messages") == 32 * 6 * 200);
  CHECK(output.number("/bytes_sent") == 32.0 * 6 * 200 * 8 * 512 * 512);
  CHECK(output.number("/io/data_writes") == 32 * 2);
  CHECK(output.number("/io/data_bytes_written") == 32 * 2 * 0x1p30);
  CHECK(output.err.empty());
  const auto direct = Sandbox().forerun(
      "run gpu-cluster stencil --json --set platform.storage.client.cache=0B --set "
      "platform.storage.locks.sharing=0");
  CHECK(direct.number("/breakdown_s/io") == about(256 * 2 * 0x1p30 / (16 * 4e9), 0.01));
  CHECK(direct.text("/limited_by") == "platform.storage.target.write");
}

TEST_CASE("small runs work under a limit of 1 GB on virtual memory" * caps_memory()) {
  for (const auto* path : {"", "--exact"}) {
    const auto command =
        fmt::format("ulimit -v 1048576 && forerun run gpu-cluster stencil --ranks 8 --json {}", path);
    CHECK(Sandbox().shell(command).time() > 0);
  }
}

TEST_CASE("a run that outgrows its memory says so" * caps_memory()) {
  check_refused(
      Sandbox().shell(
          "ulimit -v 1048576 && forerun run gpu-cluster stencil --ranks 4e6 --set platform.nodes=1e6"),
      {"needs more memory"});
}

TEST_CASE("a wrong command line exits 2") {
  const Sandbox sandbox;
  check_refused(sandbox.forerun(""), {"run", "check", "models"});
  check_refused(sandbox.forerun("chek x"), {"did you mean check?"});
  check_refused(sandbox.forerun("run gpu-cluster"), {"WORKLOAD"});
  check_refused(sandbox.forerun("run gpu-cluster stencil --fast"), {"--fast"});
  check_refused(sandbox.forerun("run gpu-cluster stencil --seed -1"), {"--seed"});
  check_refused(sandbox.forerun("run gpu-cluster stencil --ranks 0"), {"--ranks 0", "at least 1"});
  check_refused(sandbox.forerun("run gpu-clutser stencil"), {"gpu-clutser is neither a file", "gpu-cluster"});
  sandbox.write("w.yaml", steps(1, "barrier"));
  check_refused(sandbox.forerun("run w.yaml gpu-cluster"), {"the platform comes first"});
  CHECK(sandbox.forerun("--help").status == 0);
}

TEST_CASE("output that cannot be written is an error") {
  check_refused(Sandbox().shell("forerun models > /dev/full"), {"cannot write"});
}

TEST_CASE("there is no colour in a pipe") {
  CHECK(Sandbox().forerun("run gpu-cluster stencil --ranks 4").out != has("\x1b"));
}

TEST_CASE("models lists each model with its parameters, units and defaults") {
  const Sandbox sandbox;
  CHECK(sandbox.forerun("models").out == has("dragonfly"));
  CHECK(sandbox.forerun("models node").out == has("a bandwidth (GB/s, Gb/s) above 0; default 100 GB/s"));
  CHECK(sandbox.forerun("models mpi").out == has("rabenseifner"));
  CHECK(sandbox.forerun("models storage").out == has("target.iops"));
  CHECK(sandbox.forerun("models isend").out == has("persistent"));
  check_refused(sandbox.forerun("models fattree"), {"did you mean fat-tree?"});
}

TEST_CASE("every command, option and argument has a help text") {
  const auto man_page = Sandbox().forerun("generate man").out;
  REQUIRE(man_page == has("forerun calibrate convert"));
  CHECK(man_page != has("\n\\&\n"));
}

}  // namespace
}  // namespace forerun::test
