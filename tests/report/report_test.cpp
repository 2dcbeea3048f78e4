#include <sstream>

#include "report/progress.hpp"
#include "report/terminal.hpp"
#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

TEST_CASE("the answer comes first, then the cause, then what to try") {
  Result result{.platform = "pod",
                .workload = "app",
                .time = Seconds(10),
                .ranks = 2048,
                .nodes = {512, 512, 1024},
                .cores = {2048, 4096, 8192},
                .notes = {{"A note.", 0.5}, {"A detail.", 0.01}}};
  result.breakdown[Category::compute] = Seconds(2.5);
  result.breakdown[Category::io] = Seconds(7.5);
  result.bottlenecks = {{{"a.path", "storage", "targets are full", set_option("a.path", 2)}, Seconds(7)}};
  result.advice = {set_option("a.path", 2), Seconds(6)};
  CHECK(report::to_text(result, false, false) ==
        "app on pod: 2,048 ranks on 512 nodes\n\n"
        "  Predicted time     10 s\n\n"
        "  Compute           2.5 s   25%  █████\n"
        "  File I/O          7.5 s   75%  ███████████████\n\n"
        "  Bottleneck  storage: targets are full (70% of the run).\n"
        "  Try         --set a.path=2    # tried: 6 s\n"
        "  Uses        512 of 1,024 nodes and 2,048 of 8,192 cores.\n"
        "  Note        A note.\n"
        "  More        --verbose lists 1 more assumption with little effect on this prediction.\n");
  CHECK(report::to_text(result, false, true) == has("A note.\n  Note        A detail.\n"));
  CHECK(report::to_text(result, true, false) == has("\x1b["));
  result.bottlenecks.front().busy = Seconds(1);
  CHECK(report::to_text(result, false, false) == has("No single resource dominates"));
}

TEST_CASE("a long run shows progress, and a short one does not") {
  for (const bool is_terminal : {true, false}) {
    std::ostringstream out;
    report::ProgressBar bar(out, is_terminal);
    bar.update(0.01, Seconds(1), Seconds(0.5));
    CHECK(out.str().empty());
    bar.update(0.25, Seconds(3), Seconds(60));
    CHECK(out.str() == has(" 25%, 3 s simulated, about 180 s left"));
    CHECK((out.str().find('\x1b') != std::string::npos) == is_terminal);
  }
}

}  // namespace
}  // namespace forerun::test
