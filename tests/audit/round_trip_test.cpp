#include <fmt/core.h>

#include "audit/audit.hpp"
#include "core/io/files.hpp"

namespace forerun::test {
namespace {

// Runs commands in one folder, and reports those that fail.
class RoundTrips {
 public:
  explicit RoundTrips(Findings& findings) : findings_(findings) {}

  const Sandbox& box() const { return box_; }

  // Returns what the reader printed, or nothing if either command failed.
  std::optional<Output> check(const std::string& subject, const std::string& writer,
                              const std::string& reader) {
    findings_.count("files read back");
    const auto written = box_.shell("forerun " + writer);
    auto read = written.status == 0 ? box_.shell("forerun " + reader) : written;
    if (read.status == 0) return read;
    findings_.fault(subject, read.err);
    return std::nullopt;
  }

  void require_same_time(const std::string& subject, const std::optional<Output>& copy,
                         const Output& original) {
    if (copy && std::abs(copy->time() / original.time() - 1) > 1e-6)
      findings_.fault(subject,
                      fmt::format("it takes {} s, and the original {} s", copy->time(), original.time()));
  }

 private:
  Findings& findings_;
  Sandbox box_;
};

void check_resolved_inputs(RoundTrips& trips) {
  trips.box().write("work.yaml", steps(2, "compute: { flops: 1e9 }, allreduce: { bytes: 1e6 }"));
  for (const auto& platform : audited_platforms()) {
    const auto subject = "check " + std::filesystem::path(platform).stem().string();
    trips.require_same_time(
        subject, trips.check(subject, "check " + platform + " > copy.yaml", "run copy.yaml work.yaml --json"),
        trips.box().forerun("run " + platform + " work.yaml --json"));
  }
  for (const auto& workload : shipped_names("workloads"))
    trips.check("check " + workload, "check " + workload + " > copy.yaml", "check copy.yaml");
}

void check_exports(RoundTrips& trips) {
  const auto platform = (source_folder() / "tests/audit/every-key.yaml").string();
  const Bench bench(platform);
  for (const auto& [probe, result] : bench.probes()) {
    if (probe.nodes > 16) continue;
    const auto file = std::filesystem::absolute(probe.file).string();
    for (const std::string format : {"trace", "otf2", "ti"}) {
      const auto subject = fmt::format("export {} of {}", format, probe.name);
      const auto copy = trips.check(
          subject, fmt::format("trace export {} --platform {} --force -o copy.{}", file, platform, format),
          fmt::format("run {} copy.{} --json", platform, format));
      if (format == "trace")
        trips.require_same_time(subject, copy,
                                trips.box().forerun(fmt::format("run {} {} --json", platform, file)));
    }
  }
}

void check_calibration(RoundTrips& trips) {
  const auto bed = (source_folder() / "results/measured/file-bed").string();
  trips.check("convert", "calibrate convert " + bed + "/two-benchmarks.csv -o table.csv",
              "calibrate convert table.csv -o again.csv");
  trips.check("convert of runs", "calibrate convert " + bed + "/two-runs.csv -o runs/table.csv",
              "validate " + bed + "/two-fitted.yaml runs/table.csv");
  trips.check("fit", "calibrate fit " + bed + "/two-hardware.yaml table.csv -o fits/fitted.yaml",
              "check fits/fitted.yaml");
  const auto validation = "validate " + bed + "/two-hardware.yaml table.csv";
  trips.check("baseline", validation + " --json > baseline.json", validation + " --baseline baseline.json");
  const auto pages = validation + " --report validation.html --junit validation.xml";
  trips.check("reports of validate", pages, pages);
}

void check_models_and_studies(RoundTrips& trips) {
  trips.box().write(
      "ring.yaml",
      steps(4, "{ repeat: 3, steps: [compute: { time: 1 ms }, halo: { dims: 1, bytes: 1e4 }] }"));
  for (const int ranks : {4, 8, 16})
    trips.box().forerun(fmt::format("trace export ring.yaml --ranks {0} -o ring-{0}.trace", ranks));
  trips.check("scale", "trace scale ring-4.trace ring-8.trace ring-16.trace -o model.yaml",
              "run gpu-cluster model.yaml --ranks 64");
  trips.check("import", "trace import ring-4.trace -o imported.trace", "run gpu-cluster imported.trace");
  const std::string run = "run gpu-cluster ring.yaml --report run.html --timeline run.json";
  trips.check("reports of run", run, run);
  trips.box().write("study.yaml",
                    "platform: gpu-cluster\nworkload: ring.yaml\nsweep: { platform.node.nics: [1, 2] }\n");
  trips.check("sweep", "sweep study.yaml -o study", "sweep study.yaml -o study");
  trips.check("check of a study", "check study.yaml > copy.yaml", "sweep copy.yaml --dry-run");
}

TEST_CASE("audit: whatever a command writes, forerun can read back") {
  audit("round trips", [](Findings& findings) {
    RoundTrips trips(findings);
    check_resolved_inputs(trips);
    check_exports(trips);
    check_calibration(trips);
    check_models_and_studies(trips);
  });
}

}  // namespace
}  // namespace forerun::test
