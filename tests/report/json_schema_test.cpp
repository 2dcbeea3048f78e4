#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

// Returns the schema violations of the files that match a pattern.
std::string faults(const Sandbox& box, std::string_view document, const std::string& pattern) {
  box.write("schema.json", box.forerun(fmt::format("generate {}-schema", document)).out);
  box.write("judge.py", R"(import json, sys, jsonschema, yaml
schema = json.load(open("schema.json"))
jsonschema.Draft7Validator.check_schema(schema)
for name in sys.argv[1:]:
    for fault in jsonschema.Draft7Validator(schema).iter_errors(yaml.safe_load(open(name))):
        print(name, *fault.path, fault.message)
)");
  const auto output = box.shell("/usr/bin/python3 judge.py " + pattern);
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return output.out;
}

TEST_CASE("the JSON Schemas accept every shipped file") {
  const Sandbox box;
  std::filesystem::create_directory_symlink(source_folder(), box.path() / "s");
  CHECK(faults(box, "platform", "s/platforms/*.yaml s/results/measured/{archer2,file-bed}/*fitted.yaml") ==
        "");
  CHECK(faults(box, "workload",
               "s/workloads/*.yaml s/workloads/benchmarks/*.yaml s/results/measured/relion/fitted.yaml") ==
        "");
  CHECK(faults(box, "study", "s/workloads/studies/*.yaml") == "");
}

TEST_CASE("the JSON Schemas find unknown keys and numbers out of range, at any depth") {
  const Sandbox box;
  box.write("p.yaml", "node_types: { big: { count: 1, cpu: { core: 4 }, nics: 0 } }");
  const auto of_platform = faults(box, "platform", "p.yaml");
  CHECK(of_platform == has("node_types big cpu Additional properties are not allowed ('core'"));
  CHECK(of_platform == has("node_types big nics 0 is less than the minimum"));
  box.write("s.yaml", "applications: { a: { steps: [{ repeat: 2, steps: [isend: { too: 1 }] }] } }");
  CHECK(faults(box, "study", "s.yaml") == has("applications a steps 0 steps 0 isend Additional properties"));
}

}  // namespace
}  // namespace forerun::test
