#include "traces/spool.hpp"

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

TEST_CASE("a spool gives each thread its own operations back, across many blocks") {
  constexpr int count = 2000;
  traces::Spool spool;
  std::vector<traces::Spool::Position> positions;
  for (int i = 0; i < count; ++i) {
    positions.push_back(spool.append_rewritable(0, {op::Delay{Seconds(i)}}));
    const std::vector<Label> labels(i % 700, i);  // some are longer than a block
    spool.append(2, {op::Wait{labels}});
  }
  for (const int i : {0, count - 1}) {
    spool.rewrite(0, positions[i], {op::Kernel{.time = Seconds(1)}});  // of a larger type
    spool.rewrite(0, positions[i], {op::Delay{Seconds(-1)}});
  }
  for (int i = 0; i < count; ++i) spool.append(1, {op::Delay{Seconds(i)}});
  spool.clear(1);

  const auto delays = spool.open(0);
  const auto waits = spool.open(2);
  Operation operation;
  for (int i = 0; i < count; ++i) {
    REQUIRE(delays->next({}, operation));
    REQUIRE(std::get<op::Delay>(operation.action).time == Seconds(i == 0 || i == count - 1 ? -1 : i));
    REQUIRE(waits->next({}, operation));
    const auto labels = std::get<op::Wait>(operation.action).requests;
    REQUIRE(std::vector(labels.begin(), labels.end()) == std::vector<Label>(i % 700, i));
  }
  CHECK_FALSE(delays->next({}, operation));
  CHECK_FALSE(spool.open(1)->next({}, operation));
  CHECK(waits->progress() == 1);
}

}  // namespace
}  // namespace forerun::test
