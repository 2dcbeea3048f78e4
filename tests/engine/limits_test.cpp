#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

TEST_CASE("a run that cannot fit in memory is refused before it starts, with its need" * caps_memory()) {
  const Sandbox box;
  const std::string limited =
      "ulimit -v 1000000; forerun run gpu-cluster stencil --set workload.params.iterations=1 ";
  check_refused(
      box.shell(limited + "--set platform.nodes=262144 --ranks 1048576"),
      {"needs more memory than is available: about 3.", " GiB, but the available memory is 977 MiB"});
  CHECK(box.shell(limited + "--set platform.nodes=512 --ranks 2048").status == 0);
}

TEST_CASE("Ctrl-C stops a run, which says how far it got") {
  const Sandbox box;
  const auto output = box.shell(
      "timeout --preserve-status -s INT -k 60 3 forerun run gpu-cluster stencil --set "
      "workload.params.iterations=1e9");
  CHECK(output.status == 130);
  CHECK(output.out.empty());
  CHECK(output.err == has("interrupted at about 0% of the run, after "));
}

}  // namespace
}  // namespace forerun::test
