#include <algorithm>
#include <iostream>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

TEST_CASE("without a device or the Toolkit, the CUDA benchmark says so and writes nothing") {
  const Sandbox sandbox;
  const auto output = sandbox.shell("CUDA_VISIBLE_DEVICES=-1 forerun calibrate measure cuda -o gpu.csv");
  check_refused(output, {output.err == has("was not built") ? "CUDA Toolkit" : "there is no CUDA device"});
  CHECK(!std::filesystem::exists(sandbox.path() / "gpu.csv"));
}

TEST_CASE(
    "on a mock of CUDA, the benchmark writes every row, skips peer copies on one GPU and checks its "
    "results") {
  const Sandbox sandbox;
  if (sandbox.shell("command -v test-bench-cuda").status != 0) {
    std::cout << "SKIPPED: the CUDA Toolkit is missing\n";
    return;
  }
  const auto measure = [&](const std::string& variable, const std::string& table) {
    return sandbox.shell(
        variable +
        " forerun calibrate measure cuda --time 0.1 --program \"$(command -v test-bench-cuda)\" -o " + table);
  };
  CHECK(measure("MOCK_GPUS=2", "two.csv").status == 0);
  const auto table = read_file(sandbox.path() / "two.csv");
  for (const std::string name :
       {"launch", "launch_queued", "copy_to_gpu", "copy_to_host", "copy_to_gpu_pageable",
        "copy_to_host_pageable", "copy_both_ways", "copy_peer", "copy_peer_both_ways", "copy_within",
        "memory", "arithmetic_fp64", "arithmetic_fp32", "arithmetic_tf32", "arithmetic_fp16", "allocate",
        "overlap"})
    CHECK(table == has("\ncuda." + name + ",1,1,"));
  CHECK(table == has("cuda.arithmetic_fp32,1,1,3145728,"));  // 48 blocks of 256 threads, 16 rounds of 8 FMAs
  CHECK(sandbox.forerun("validate gpu-cluster two.csv --json").number("/points") ==
        std::ranges::count(table, '\n') - 1);

  CHECK(measure("", "one.csv").err ==
        has("Waived cuda.copy_peer and cuda.copy_peer_both_ways: there is only one GPU"));
  CHECK(read_file(sandbox.path() / "one.csv").find("peer") == std::string::npos);
  check_refused(measure("MOCK_BROKEN_KERNEL=tf32", "bad.csv"), {"cuda.arithmetic_tf32 gave a wrong result"});
  check_refused(measure("MOCK_BROKEN_KERNEL=increment", "bad.csv"), {"cuda.memory gave a wrong result"});
  CHECK(!std::filesystem::exists(sandbox.path() / "bad.csv"));
}

}  // namespace
}  // namespace forerun::test
