// Tests for the table of limits in docs/input.md.
#include <fmt/core.h>

#include "support/study.hpp"

namespace forerun::test {
namespace {

std::string repeated(std::string_view part, int times) {
  std::string text;
  while (times-- > 0) text += part;
  return text;
}

TEST_CASE("YAML and XML past a limit are refused") {
  check_input_refused("a: [" + repeated("1,", 1'000'000) + "]", "limit of a million values");
  check_input_refused("a: &a " + std::string(100'000, 'x') + "\nb: [" + repeated("*a,", 700) + "]",
                      "limit of 64 MiB");
  check_input_refused("a: " + repeated("[", 70) + repeated("]", 70), "limit of 64");
  const std::string xml = R"(<?xml version="1.0"?><platform version="4.1">)";
  check_input_refused(xml + repeated("<a>", 4'000'000), "limit of 4 million tags");
  check_input_refused(xml + repeated("<zone>", 70) + repeated("</zone>", 70) + "</platform>", "limit of 64");
  check_refused(Sandbox().forerun("check two-nodes --set platform" + repeated(".a", 70) + "=1"),
                {"limit of 64"});
}

TEST_CASE("a long chain of parameters is not taken for a cycle") {
  std::string text = "ranks: 1\nsteps: [compute: { time: p300 }]\nparams:\n  p0: 1\n";
  for (int at = 1; at <= 300; ++at) text += fmt::format("  p{}: p{}\n", at, at - 1);
  check_input_refused(text, "deeper than the limit");
}

TEST_CASE("a chain of too many files is refused, and a file that is extended twice counts once") {
  const Sandbox box;
  for (int at = 0; at < 300; ++at)
    box.write(fmt::format("{}.yaml", at), fmt::format("extends: [{0}.yaml, {0}.yaml]", at + 1));
  box.write("300.yaml", "extends: gpu-cluster");
  CHECK(box.forerun("check 100.yaml").status == 0);
  check_refused(box.forerun("run 0.yaml stencil"), {"limit of 256 files"});
}

TEST_CASE("a trace's line may be long, but not over the limit") {
  const Sandbox box;
  for (const int blanks : {4083, 4084, 4085, 9000}) {  // These sizes are near the reader's buffer size.
    box.write("t.txt", "0 init\n0 compute" + std::string(blanks, ' ') + "20\n0 compute 1e3\n0 finalize");
    CHECK(box.forerun("run two-nodes t.txt --json").time() == about(1020e-9));
  }
  box.write("t.txt", repeated("0 init\n", 3000));
  std::filesystem::resize_file(box.path() / "t.txt", 65U << 20U);
  check_refused(box.forerun("trace show t.txt"), {"t.txt:3001", "limit of 64 MiB"});
}

TEST_CASE("a profile that decompresses beyond the limit, or has too many ranks, is refused") {
  const Sandbox box;
  box.write("p.json", R"({"traceEvents": [)" + std::string(8U << 20U, ' ') + "]}");
  check_refused(box.shell("gzip p.json && forerun trace show p.json.gz"), {"limit of 200 times"});
  box.write(
      "q.json",
      R"({"distributedInfo": {"world_size": 2e9}, "traceEvents": [{"ph": "X", "cat": "cpu_op", "ts": 1, "dur": 1}]})");
  check_refused(box.forerun("trace show q.json"), {"limit of 16,777,216 ranks"});
}

}  // namespace
}  // namespace forerun::test
