#include "config/expression.hpp"

#include "core/error.hpp"
#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

double value_of(const std::string& text, const Scope& scope = {}) {
  return Expression(Node::scalar(text), scope)();
}

std::string error_of(const std::string& text, const Scope& scope = {}) {
  try {
    value_of(text, scope);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST_CASE("interpolate follows a power law between its points, and beyond them") {
  CHECK(value_of("interpolate(4, 2, 8, 8, 128)") == about(32));
  CHECK(value_of("interpolate(16, 1, 5, 2, 8, 8, 128)") == about(512));
  CHECK(std::isnan(value_of("interpolate(5, 8, 1, 2, 2)")));
}

TEST_CASE("units become base units") {
  CHECK(value_of("200 Gb/s") == about(25e9));
  CHECK(value_of("200Gbps") == about(25e9));
  CHECK(value_of("200 gbit/s") == about(25e9));
  CHECK(value_of("200 GB/s") == about(200e9));
  CHECK(value_of("200 MBytes/sec") == about(200e6));
  CHECK(value_of("1.5 KiB") == 1536);
  CHECK(value_of("2 kB") == 2000);
  CHECK(value_of("600 ns") == about(600e-9));
  CHECK(value_of("3 µs") == about(3e-6));
  CHECK(value_of("60 TFLOPS") == about(60e12));
  CHECK(value_of("4e4 op/s") == 40000);
  CHECK(value_of("1 GB / 2 s") == about(5e8));
}

TEST_CASE("a unit that may be bits or bytes is refused") {
  CHECK(error_of("200 gb/s") == has("ambiguous"));
  CHECK(error_of("80 Gb") == has("ambiguous"));
}

TEST_CASE("operators and functions have their usual meaning") {
  CHECK(value_of("2 + 3 * 2^3") == 26);
  CHECK(value_of("010") == 10);
  CHECK(value_of("(0 - 1) % 4") == 3);
  CHECK(value_of("floor(log2(8))") == 3);
  CHECK(value_of("1 < 2 and not(2 < 1) or false") == 1);
  CHECK(value_of("if(0, 5, min(7, 6))") == 6);
  CHECK(value_of("xor(5, 1)") == 4);
  CHECK(value_of("hash(1, 2)") != value_of("hash(2, 1)"));
}

TEST_CASE("a definition may use a variable, and is read again when that changes") {
  double rank = 0;
  const Node left = Node::scalar("(rank - 1) % 8");
  Scope scope;
  scope.define("rank", &rank);
  scope.define("left", &left);
  const Expression twice(Node::scalar("2 * left"), scope);
  CHECK(twice() == 14);
  rank = 3;
  CHECK(twice() == 4);
}

TEST_CASE("a bad expression says what is wrong") {
  const Node loop = Node::scalar("size + 1");
  Scope scope;
  scope.define("size", &loop);
  CHECK(error_of("size", scope) == has("in terms of itself"));
  CHECK(error_of("sise", scope) == has("did you mean size?"));
  CHECK(error_of("(1 + 2") == has("parenthesis"));
  CHECK(error_of("1 = 1") == has("write =="));
  CHECK(error_of("1,5") == has("comma"));
  CHECK(error_of("1e999") == has("not a usable number"));
}

}  // namespace
}  // namespace forerun::test
