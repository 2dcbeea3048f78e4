// These tests run the two commands of calib/gpu on the mock of CUDA, and without PyTorch.
#include <fmt/core.h>

#include <iostream>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

// Python's option -S hides any PyTorch that is installed.
Output run_script(const Sandbox& box, const std::string& command) {
  return box.shell(fmt::format("python3 -S '{}'/calib/gpu/{}", source_folder().string(), command));
}

TEST_CASE("the results of a GPU machine survive a failed stage, and become cases that validate") {
  const Sandbox box;
  if (box.shell("test-bench-cuda 0.01 | grep -q cuda.gemm").status != 0) {
    std::cout << "SKIPPED: the CUDA Toolkit or cuBLAS is missing\n";
    return;
  }
  box.shell(R"sh(built=$(dirname "$(command -v test-pipeline)"); mkdir -p mocks/bin mocks/lib/forerun
                 ln -s "$built"/../lib/forerun/libforerun-record*.so mocks/lib/forerun
                 ln -s "$built/test-bench-cuda" mocks/lib/forerun/bench-cuda
                 ln -s "$built/test-pipeline" mocks/bin/gpu-pipeline)sh");
  const auto collected = run_script(box, "collect.py results --build mocks --quick");
  CHECK(collected.status == 1);
  CHECK(collected.out == has("failed; see"));
  CHECK(read_file(box.path() / "results/logs/training.log") == has("No module named 'torch'"));
  CHECK(box.forerun("trace show results/pipeline-small.trace --json").number("/kernels") == 20 * 20);
  CHECK(run_script(box, "collect.py results").err == has("is not an empty folder"));

  const auto made = run_script(box, "make_cases.py results");
  REQUIRE_MESSAGE(made.status == 0, made.err);
  CHECK(made.err == has("The case training-profiled is left out"));
  CHECK(read_file(box.path() / "results/cases/hardware.yaml") == has("sms: 2\n"));
  const auto validated = box.forerun("validate results/cases/cases.yaml --json");
  CHECK(validated.text("/failures") == "[]");
  CHECK(validated.number("/cases/pipeline-steps/points") == 3);
  CHECK(validated.number("/cases/pipeline-recorded/points") == 3);
  CHECK(validated.number("/cases/kernels/points") > 10);
}

TEST_CASE("a stage on a GPU machine is stopped at its budget") {
  const Sandbox box;
  box.write("slow.py", R"(from pathlib import Path
from collect import Collection
Path("logs").mkdir()
job = Collection(Path("."), Path("."), True)
def slow():
    job.run("sh", "-c", "echo begun >&2; sleep 60")
print(job.attempt(slow, 1))
)");
  const auto output = box.shell(
      fmt::format("PYTHONPATH='{}/calib/gpu' timeout 30 python3 -B slow.py", source_folder().string()));
  CHECK(output.out == has("stopped at its budget; see logs/slow.log\nFalse"));
  CHECK(read_file(box.path() / "logs/slow.log") == has("\nbegun\n"));
}

}  // namespace
}  // namespace forerun::test
