// Inputs that scripts/fuzz has found, each reduced to its cause.
#include "support/study.hpp"
#include "traces/native/format/block.hpp"
#include "traces/native/format/encoder.hpp"
#include "traces/native/selections.hpp"

namespace forerun::test {
namespace {

TEST_CASE("a stray comma in YAML is refused at its place") {
  check_input_refused("{ nodes: 2 }\n,\n", "input:2:1: error: not valid YAML: stray character");
}

TEST_CASE("a GOAL label that consists only of digits is refused") {
  check_input_refused("num_ranks 1\nrank 0 {\na: calc 1\na requires 7\n}\n", "input:4", "trace show input");
}

TEST_CASE("a recorded selection whose stride overflows lies outside its dataset") {
  // The fields are the regular form's tag, start, stride, count and block.
  const std::vector<traces::native::Field> three_blocks{1, 0, 0x7FFF'FFFF'FFFF'FFFF, 3, 2};
  CHECK(traces::native::decode_boxes(three_blocks, {10}) == std::vector<std::int64_t>{0, 2, 10, 0, 10, 0});
}

TEST_CASE("a recorded process with the largest possible start time is refused") {
  traces::native::Encoder encoder(1);
  const std::vector<traces::native::Field> fields{1, 0, 0x7FFF'FFFF'FFFF'FFFF, -1, -1, -1, -1};
  encoder.add({.kind = traces::native::Kind::process, .fields = fields, .text = "host"});
  check_input_refused(
      std::string(encoder.seal(traces::native::BlockHeader::whole_trace | traces::native::BlockHeader::last)),
      "out of range", "trace show input");
}

}  // namespace
}  // namespace forerun::test
