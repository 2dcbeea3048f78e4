// Typing mistakes that a lenient reader would silently misread.
#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

Output check(const std::string& text) {
  const Sandbox box;
  box.write("p.yaml", text);
  return box.forerun("check p.yaml");
}

Output convert(const std::string& table) {
  const Sandbox box;
  box.write("t.csv", table);
  return box.forerun("calibrate convert t.csv -o out.csv");
}

TEST_CASE("YAML that would silently lose a value is refused") {
  const std::string start = "extends: gpu-cluster\n";
  for (const auto* name : {"\"mine", "'it''s", R"("a\")"})
    check_refused(check(start + "name: " + name + "\nnodes: 7\n"), {"p.yaml:2:7", "never closed"});
  check_refused(check(start + "nodes: ! 7\n"), {"p.yaml:2:8", "tag"});
  check_refused(check(start + "# note\rnodes: 7\n"), {"p.yaml:2", "CR alone"});
  check_refused(check(start + "node: { gpus: 1,000 }\n"), {"p.yaml:2:17", "between thousands"});
  check_refused(check("  " + start + "nodes: 7\n"), {"first key is indented"});
  CHECK(check(start + "name: 'it''s \\'\nnodes: !!int 7\n").out == has("nodes: 7"));
  CHECK(check(start + "name: a (b\nnodes:\n").out == has("platform a (b:"));
}

TEST_CASE("an empty section keeps its inherited values, and null removes them") {
  const std::string start = "extends: gpu-cluster\n";
  CHECK(check(start + "storage:\n#  servers: 2\nnetwork:\n  link:\n").out == check(start).out);
  REQUIRE(check(start).out == has("servers:"));
  for (const auto* none : {"null", "~"}) {
    const auto output = check(start + "storage: " + none);
    CHECK(output.status == 0);
    CHECK(output.out.find("servers:") == std::string::npos);
  }
}

TEST_CASE("a table's mixed decimal marks are refused, and a misspelt column is named") {
  check_refused(convert("benchmark;time_s\na;1.234\nb;0,5\n"), {"t.csv:2:3", "ambiguous"});
  CHECK(convert("benchmark;time_s\na;1.234\nb;0.5\n").status == 0);
  CHECK(convert("benchmark,setting,time_s\na,platform.nodes=2,1\n").err == has("did you mean settings?"));
}

TEST_CASE("a key in braces may start with a digit, unless it continues a number") {
  const std::string start = "extends: gpu-cluster\nnodes: null\nnode_types: ";
  CHECK(check(start + "{ a: { count: 1 }, 2x: null }\n").status == 0);
  check_refused(check(start + "{ a: { count: 1, 2x: null } }\n"), {"unknown key node_types.a.2x"});
  check_refused(check(start + "{ a: { count: 1,200 } }\n"), {"a comma ends the number"});
}

}  // namespace
}  // namespace forerun::test
