// The samples stay as they are for as long as forerun reads version 1; see docs/formats.md.
#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

class Samples : public Sandbox {
 public:
  Samples() { std::filesystem::copy(source_folder() / "tests/cli/samples", path()); }
};

// The workload computes for 1 s, and then sends 1 MB at 1 GB/s.
TEST_CASE("a platform, a workload and a study of version 1 still open") {
  const Samples box;
  CHECK(box.forerun("run platform-1.yaml workload-1.yaml --json").time() == about(1.001));
  CHECK(box.forerun("sweep study-1.yaml -o out --json").number("/rows/1/time_s") == about(1.0005));
}

TEST_CASE("a table and a baseline of version 1 still open") {
  const auto output =
      Samples().forerun("validate platform-1.yaml table-1.csv --baseline baseline-1.json --json");
  CHECK(output.number("/rows/0/measured_s") == about(1e-3));
  CHECK(output.number("/rows/1/baseline/measured_s") == about(1.1));
}

TEST_CASE("a newer version is refused as such") {
  const Samples box;
  box.write("new.yaml", "format: 2\nunheard_of: 1\n");
  box.write("new.csv", "# forerun format 2;;\nbenchmark;time_s\nmpi.barrier;1\n");
  box.write("new.json", R"({"format": 2})");
  for (const char* command :
       {"run new.yaml workload-1.yaml", "run platform-1.yaml new.yaml", "sweep new.yaml --dry-run",
        "validate platform-1.yaml new.csv", "validate platform-1.yaml table-1.csv --baseline new.json"})
    check_refused(box.forerun(command), {"format 2", "newer forerun"});
}

TEST_CASE("a recording that is imported with settings keeps them") {
  const Sandbox box;
  const auto recording = (source_folder() / "workloads/traces/lammps.trace").string();
  REQUIRE(
      box.forerun(fmt::format("trace import {} --set workload.ranks_per_node=2 -o copy", recording)).status ==
      0);
  const auto copy = box.forerun("run gpu-cluster copy --json");
  CHECK(copy.number("/nodes/used") == 4);
  CHECK(copy.time() ==
        about(box.forerun(fmt::format("run gpu-cluster {} --ranks-per-node 2 --json", recording)).time()));
}

TEST_CASE("forerun models separates a long key from its description") {
  for (const char* model : {"recorded-on", "gpu-settings"}) {
    const auto lines = Sandbox().shell(
        fmt::format("forerun models {} | grep '^  [a-z]' | grep -vc '^  [a-z_.0-9]*  '", model));
    CHECK(lines.out == "0\n");
    CHECK(lines.err.empty());
  }
}

}  // namespace
}  // namespace forerun::test
