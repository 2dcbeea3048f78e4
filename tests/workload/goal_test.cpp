#include <fmt/core.h>

#include <algorithm>

#include "core/random.hpp"
#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

// On the plain platform, 1,000 bytes take 3 us once both sides have posted.
double goal_microseconds(const std::string& first, const std::string& second = {}) {
  return microseconds(plain_platform(2),
                      fmt::format("num_ranks 2\nrank 0 {{\n{}\n}}\nrank 1 {{\n{}\n}}\n", first, second));
}

TEST_CASE("a GOAL operation starts when what it requires has ended, or what it irequires has started") {
  const std::string receive = "recv 1000b from 0 tag 4";
  CHECK(goal_microseconds("a: calc 5000\nb: send 1000b to 1 tag 4\nb requires a", receive) == about(8));
  CHECK(goal_microseconds("a: calc 5000\nb: send 1000b to 1 tag 4\nb irequires a", receive) == about(5));
  CHECK(goal_microseconds("a: calc 5000\nb: send 1000b to 1 tag 4\na requires b", receive) == about(8));
  CHECK(goal_microseconds("a: calc 5000\nb: send 1000b to 1 tag 4", "recv 1000b from -1 tag -1") == about(5));
}

TEST_CASE("GOAL compute takes turns on one CPU, and not on two") {
  CHECK(goal_microseconds("calc 1000\ncalc 2000\ncalc 4000") == about(7));
  CHECK(goal_microseconds("calc 1000\ncalc 2000 cpu 1\ncalc 4000 cpu 2 nic 0") == about(4));
}

TEST_CASE("the order of a GOAL rank's lines implies no dependency") {
  const auto side = [](int other) {
    return fmt::format("r: recv 1000b from {0} tag 0\nc: calc 1000\nc requires r\ns: send 1000b to {0} tag 0",
                       other);
  };
  CHECK(goal_microseconds(side(1), side(0)) == about(4));
}

TEST_CASE("a random GOAL graph takes as long as its critical path") {
  Random random(5);
  for (int round = 0; round < 40; ++round) {
    std::string text;
    std::string answers;
    std::vector<double> starts;
    std::vector<double> ends;
    for (int task = 0; task < 30; ++task) {
      double start = 0;
      for (int need = random.below(4); need > 0 && task > 0; --need) {
        const int other = std::max(0, task - 1 - random.below(6));
        const bool needs_end = random.below(4) > 0;
        start = std::max(start, (needs_end ? ends : starts)[other]);
        text += fmt::format("l{} {}requires l{}\n", task, needs_end ? "" : "i", other);
      }
      const int length = 1 + random.below(9);
      starts.push_back(start);
      if (random.below(2) == 0) {
        text += fmt::format("l{0}: calc {1}000 cpu {0}\n", task, length);
        ends.push_back(start + length);
      } else {  // the other rank sends an empty message at a time of its own
        text += fmt::format("l{0}: recv 0b from 1 tag {0}\n", task);
        answers += fmt::format("c{0}: calc {1}000 cpu {0}\ns{0}: send 0b to 0 tag {0}\ns{0} requires c{0}\n",
                               task, 4 * length);
        ends.push_back(std::max(start, 4.0 * length) + 2);
      }
    }
    CAPTURE(text);
    CHECK(goal_microseconds(text, answers) == about(std::ranges::max(ends)));
  }
}

TEST_CASE("a long GOAL schedule needs no more streams than a short one") {
  const auto streams = [](int steps) {
    std::string text = "num_ranks 1\nrank 0 {\nj0: calc 1\n";
    for (int step = 1; step <= steps; ++step) {
      for (const char* branch : {"a", "b", "c"})
        text += fmt::format("{0}{1}: calc 1\n{0}{1} requires j{2}\nj{1} requires {0}{1}\n", branch, step,
                            step - 1);
      text += fmt::format("j{}: calc 1\n", step);
    }
    const Sandbox sandbox;
    sandbox.write("s.goal", text + "}");
    return sandbox.forerun("trace show s.goal --json").number("/streams");
  };
  CHECK(streams(200) == streams(2));
}

TEST_CASE("a GOAL schedule reads the same however it is saved") {
  const std::string clean =
      "// by hand\nnum_ranks 2\nrank 0 {\nl1: send 1000b to 1 /* over\ntwo lines */ tag 0\n}\nRANK 1{ "
      "l1:Recv 1000 B from 0 }\n";
  for (const auto& text : as_people_save(clean))
    CHECK(predict(plain_platform(2), text).time() == about(3e-6));
}

TEST_CASE(
    "a GOAL schedule that is too long to sort in memory keeps its order, wherever its dependencies are "
    "written") {
  std::string tasks;
  std::string needs;
  for (int task = 0; task < 20000; ++task) {
    tasks += fmt::format("a_label_that_is_longer_than_the_part_which_is_kept_{}: calc 1000 cpu {}\n", task,
                         task % 2);
    if (task > 0)
      needs += fmt::format("{0}{1} requires {0}{2}\n", "a_label_that_is_longer_than_the_part_which_is_kept_",
                           task, task - 1);
  }
  CHECK(microseconds(plain_platform(1), "num_ranks 1\nrank 0 {\n" + tasks + needs + "}") == about(20000));
  CHECK(microseconds(plain_platform(1), "num_ranks 1\nrank 0 {\n" + needs + tasks + "}") == about(20000));
}

TEST_CASE("a faulty GOAL schedule is refused, and one that waits for nothing deadlocks") {
  const auto run = [](const std::string& text) {
    return predict(plain_platform(2), "num_ranks 2\nrank 0 {\n" + text);
  };
  check_refused(run("a: send 1b to 2 }"), {"w.yaml:3:15", "a rank below 2"});
  check_refused(run("a: put 1b to 1 }"), {"w.yaml:3:4", "send, recv or calc"});
  check_refused(run("a: calc 1\na requires b }"), {"w.yaml:4:1", "no operation b"});
  check_refused(run("a: calc 1\na: calc 1 }"), {"w.yaml:4:1", "defined twice"});
  check_refused(run("a: calc 1\nb: calc 1\na requires b\nb requires a }"), {"w.yaml:3:4", "cycle"});
  check_refused(run("a: send 1b"), {"cut short"});
  check_refused(run("a: calc 1 }"), {"missing rank 1"});
  check_refused(run("} rank 1 {}"), {"empty"});
  const auto stuck =
      run("a: recv 1b from 1\nb: calc 1\nc: calc 1\nb requires a\nc requires a\nd: calc 1 } rank 1 {}");
  CHECK(stuck.status == 1);
  CHECK(stuck.err == has("rank 0 waits"));
  CHECK(stuck.err == has("for a message from rank 1"));
}

}  // namespace
}  // namespace forerun::test
