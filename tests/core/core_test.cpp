#include "core/arithmetic.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

TEST_CASE("quantities combine by dimension") {
  const Seconds time = Bytes(4e6) / Bandwidth(2e6);
  CHECK(time == Seconds(2));
  static_assert(std::is_same_v<decltype(FlopRate() * Seconds()), Flops>);
}

TEST_CASE("quantities print with three digits and a prefix") {
  CHECK(to_string(Seconds(28.44)) == "28.4 s");
  CHECK(to_string(Seconds(600e-9)) == "600 ns");
  CHECK(to_string(Seconds(0.0009997)) == "1 ms");
  CHECK(to_string(Seconds(86400)) == "86400 s");
  CHECK(to_string(Bytes(1 << 20)) == "1 MiB");
  CHECK(to_string(Bytes(1010)) == "1010 B");
  CHECK(to_string(Bandwidth(25e9)) == "25 GB/s");
}

TEST_CASE("a grid is as even as its rank count allows") {
  CHECK(balanced_grid(256, 3) == std::vector{8, 8, 4});
  CHECK(balanced_grid(1000, 3) == std::vector{10, 10, 10});
  CHECK(balanced_grid(72, 2) == std::vector{9, 8});
  CHECK(balanced_grid(7, 3) == std::vector{7, 1, 1});
  CHECK(balanced_grid(1, 2) == std::vector{1, 1});
}

TEST_CASE("jitter has mean 1 and the deviation asked for") {
  constexpr int draws = 20000;
  Random random(7);
  double sum = 0;
  double squares = 0;
  for (int draw = 0; draw < draws; ++draw) {
    const double factor = random.factor(0.2);
    sum += factor;
    squares += (factor - 1) * (factor - 1);
  }
  CHECK(sum / draws == about(1, 0.01));
  CHECK(std::sqrt(squares / draws) == about(0.2, 0.03));
}

TEST_CASE("a wrong name gets the nearest right one, or else the choices") {
  CHECK(suggest("bandwith", {"latency", "bandwidth"}) == "did you mean bandwidth?");
  CHECK(suggest("x", {"latency", "bandwidth"}) == "expected latency or bandwidth");
  CHECK(format_count(8192, "rank") == "8,192 ranks");
}

}  // namespace
}  // namespace forerun::test
