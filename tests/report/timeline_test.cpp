#include <map>
#include <nlohmann/json.hpp>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

struct Trace {
  double time = 0;
  std::size_t bytes = 0;
  std::map<std::string, std::vector<nlohmann::json>> slices;  // by the name of their track
  std::map<std::string, double> peaks;                        // of counters, by the name of their group
};

Trace trace_of(const std::string& arguments) {
  const Sandbox sandbox;
  Trace trace{sandbox.forerun("run gpu-cluster stencil --json --timeline t.json " + arguments).time()};
  CHECK(trace.time == sandbox.forerun("run gpu-cluster stencil --json " + arguments).time());
  const auto text = read_file(sandbox.path() / "t.json");
  trace.bytes = text.size();
  std::map<int, std::string> names;
  const auto json = nlohmann::json::parse(text);
  for (const auto& event : json.at("traceEvents")) {
    const int owner = event.value("tid", event.at("pid").get<int>());
    if (event.at("ph") == "M") names[owner] = event.at("args").at("name");
    if (event.at("ph") == "X") trace.slices[names.at(owner)].push_back(event);
    if (event.at("ph") == "C") {
      auto& peak = trace.peaks[names.at(owner)];
      peak = std::max(peak, event.at("args").at("% busy").get<double>());
    }
  }
  return trace;
}

// Viewers drop slices that overlap on a track.
void check_tiles_the_run(const std::vector<nlohmann::json>& slices, double time) {
  double end = 0;
  double covered = 0;
  bool overlaps = false;
  for (const auto& slice : slices) {
    overlaps |= slice.at("ts").get<double>() < end - 1e-4;
    covered += slice.at("dur").get<double>();
    end = slice.at("ts").get<double>() + slice.at("dur").get<double>();
  }
  CHECK_FALSE(overlaps);
  CHECK(covered == about(time * 1e6, 0.02));
}

TEST_CASE("a timeline shows ranks, GPUs, links and storage, and changes no prediction") {
  auto trace =
      trace_of("--ranks 8 --set workload.params.iterations=100 --set platform.storage.client.cache=0B");
  CHECK(trace.slices.size() == 8 + 8);
  const auto& first = trace.slices.at("rank 0 on node 0");
  check_tiles_the_run(first, trace.time);
  CHECK(std::ranges::count_if(first, [](const auto& slice) { return slice.at("name") == "allreduce"; }) ==
        100);
  CHECK(trace.peaks["Links"] > 0);
  CHECK(trace.peaks["Storage"] > 90);
}

TEST_CASE("a timeline is bounded in ranks and in length, and still covers the whole run") {
  const auto wide = trace_of("--set workload.params.iterations=2");
  CHECK(wide.slices.size() <= 64 + 64);
  const auto lengthy = trace_of("--ranks 4 --set workload.params.iterations=20000");
  CHECK(lengthy.bytes < 25e6);
  check_tiles_the_run(lengthy.slices.at("rank 0 on node 0"), lengthy.time);
}

}  // namespace
}  // namespace forerun::test
