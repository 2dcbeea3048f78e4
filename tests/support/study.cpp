#include "support/study.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

namespace forerun::test {

StudyBox::StudyBox() {
  write("p.yaml", plain_platform(4, "topology: star", R"(
storage:
  servers: 1
  targets_per_server: 1
  target: { read: 100 MB/s, write: 100 MB/s, latency: 0, jitter: 0 }
  stripe: { size: 1 MiB, count: all }
  metadata: { rate: 1e9 op/s, latency: 0, per_object: 0 }
  client: { cache: 0 B, overhead: 0 }
)"));
  write("solve.yaml",
        steps(1, "compute: { flops: n * 1e9 / ranks, jitter: jitter }", "params: { n: 12, jitter: 0 }"));
  write("dump.yaml", steps(2, "write: { file: f, bytes: 100 MB }"));
}

Output StudyBox::sweep(const std::string& study, std::string_view options) const {
  const bool names_platform = study.starts_with("platform:");
  write("s.yaml", study + (names_platform ? "\n" : "\nplatform: p.yaml\n"));
  return forerun(fmt::format("sweep s.yaml -o out {}", options));
}

Texts column(const Output& output, const std::string& field) {
  Texts values;
  for (const auto& row : nlohmann::json::parse(output.text("/rows"))) {
    const auto value = row.value(field, nlohmann::json());
    values.push_back(value.is_string() ? value.get<std::string>() : value.dump());
  }
  return values;
}

std::vector<double> numbers(const Output& output, const std::string& field) {
  std::vector<double> values;
  for (const auto& text : column(output, field)) values.push_back(text == "null" ? 0 : std::stod(text));
  return values;
}

void check_numbers(const Output& output, const std::string& field, const std::vector<double>& expected) {
  CAPTURE(field);
  const auto values = numbers(output, field);
  REQUIRE(values.size() == expected.size());
  for (std::size_t at = 0; at < values.size(); ++at) CHECK(values[at] == about(expected[at], 1e-3));
}

void check_input_refused(const std::string& text, const std::string& cause, const std::string& command) {
  const Sandbox box;
  box.write("input", text);
  check_refused(box.forerun(command), {cause});
}

bool skips_without_root() {
  if (geteuid() != 0) MESSAGE("SKIPPED: this test needs root");
  return geteuid() != 0;
}

}  // namespace forerun::test
