#include "fit/benchmarks/file_benchmarks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::fit {
namespace {

using Kind = FileBenchmark::Kind;

const std::map<std::string, FileBenchmark, std::less<>>& all_benchmarks() {
  static const auto table = [] {
    std::map<std::string, FileBenchmark, std::less<>> all;
    const auto add = [&](const std::string& name, Kind kind, std::string settings) {
      all.emplace(name, FileBenchmark{kind, std::move(settings)});
    };
    for (const std::string verb : {"read", "write"}) {
      const std::string way = verb == "write" ? "params.writes=1 " : "params.writes=0 ";
      add("posix." + verb, Kind::calls, way);
      add("posix." + verb + "_random", Kind::calls, way + "params.scattered=1");
      add("posix." + verb + "_shared", Kind::calls, way + "params.shared=1");
      add("posix." + verb + "_strided", Kind::calls, way + "params.shared=1 params.strided=1");
      add("scratch." + verb, Kind::calls, way + "files.data.tier=scratch");
      add("scratch." + verb + "_random", Kind::calls, way + "files.data.tier=scratch params.scattered=1");
      add("mpiio." + verb + "_3d", Kind::array, way);
      for (const auto* library : {"hdf5.", "netcdf."})
        add(library + verb + "_3d", Kind::array, way + "datasets.data.format=hdf5");
    }
    add("posix.read_cached", Kind::calls, "caches=warm");
    add("posix.write_file", Kind::calls, "params.writes=1 params.syncs=0");
    for (const auto& [verb, way] : {std::pair<std::string, std::string>("create", "params.creates=1 "),
                                    {"stat", ""},
                                    {"remove", "params.removes=1 "}}) {
      add("posix." + verb, Kind::metadata, way);
      add("posix." + verb + "_shared", Kind::metadata, way + "files.data.directory=shared");
      add("posix." + verb + "_same", Kind::metadata, way + "files.data.directory=shared params.same=1");
    }
    add("hdf5.write", Kind::image, "params.writes=1");
    add("hdf5.read_patch", Kind::image, "");
    add("hdf5.read_patch_cached", Kind::image, "caches=warm");
    add("hdf5.open", Kind::image, "params.edge=0");
    return all;
  }();
  return table;
}

// Returns enough repeats to make the start-up negligible, but few enough to simulate quickly.
double repeats_for(const FileBenchmark& benchmark, const Measurement& row) {
  constexpr double patches = 8;
  if (benchmark.kind == Kind::array || benchmark.has("syncs=0") || benchmark.has("edge=0")) return 1;
  if (benchmark.kind == Kind::image) return benchmark.writes() ? 1 : patches;
  const double ranks = row.ranks.value_or(1);
  const double for_size = std::max(32.0, 64e6 / std::max(row.bytes.value_or(Bytes()).value(), 1.0));
  return std::floor(
      std::clamp(std::min(for_size, 4096 / ranks), 8.0,
                 benchmark.kind == Kind::metadata || benchmark.has("scattered") ? 256.0 : 2048.0));
}

std::optional<double> stated_calls(const Measurement& row) {
  const auto at = row.settings.rfind(calls_setting);
  if (at == std::string::npos) return std::nullopt;
  const auto rest = std::string_view(row.settings).substr(at + calls_setting.size());
  const auto calls = parse_number(rest.substr(0, rest.find_first_of(" ;")));
  return calls >= 1.0 ? calls : std::nullopt;
}

// The time of a write without a sync depends on how much of the run's data the cache holds. A long
// sequential run is therefore simulated with all of its data, in fewer and larger calls, which the cache
// would join anyway. Any other long run, or one of over 16 GiB on each rank, is simulated as the usual
// sample, which ends with a sync.
void follow_stated_calls(const FileBenchmark& benchmark, const Measurement& row, double calls, FileRun& run) {
  const double most_calls = std::clamp(std::floor(16384.0 / row.ranks.value_or(1)), 8.0, 2048.0);
  constexpr Bytes far_beyond_caches(16.0 * (1 << 30));
  const bool outlasts_cache = row.bytes.value() * calls > far_beyond_caches;
  if (calls <= most_calls && !outlasts_cache) {
    run.repeats = calls;
  } else if (outlasts_cache || benchmark.has("strided") || benchmark.has("scattered")) {
    run.sample = {fmt::format("params.repeats={}", run.repeats), "params.syncs=1"};
  } else {
    const double joined = std::ceil(calls / most_calls);
    run.repeats = std::round(calls / joined) * joined;
    run.sample = {fmt::format("params.repeats={}", run.repeats / joined),
                  fmt::format("params.bytes={}", (row.bytes.value() * joined).value())};
  }
}

}  // namespace

std::vector<std::string> file_benchmark_names() {
  std::vector<std::string> names;
  for (const auto& [name, benchmark] : all_benchmarks()) names.push_back(name);
  return names;
}

const FileBenchmark* file_benchmark_of(const Measurement& row) {
  const auto found = all_benchmarks().find(row.benchmark);
  return found == all_benchmarks().end() || !row.workload.empty() ? nullptr : &found->second;
}

FileRun run_for(const FileBenchmark& benchmark, const Measurement& row) {
  constexpr std::array files{"file_calls.yaml", "file_metadata.yaml", "array.yaml", "image.yaml"};
  const bool has_size = benchmark.kind != Kind::metadata && !benchmark.has("edge=0");
  if (!row.ranks || (has_size && !row.bytes)) throw InputError({}, "this benchmark needs ranks and bytes");
  FileRun run{files.at(static_cast<std::size_t>(benchmark.kind)), {}, repeats_for(benchmark, row)};
  std::vector<std::string_view> words;
  split_words(benchmark.settings, words);
  run.settings.assign(words.begin(), words.end());
  run.settings.push_back(fmt::format("params.repeats={}", run.repeats));
  if (has_size) run.settings.push_back(fmt::format("params.bytes={}", row.bytes.value().value()));
  if (row.stripe_count.value_or(0) != 0)
    run.settings.push_back(fmt::format("files.data.stripe.count={}", *row.stripe_count));
  if (row.stripe_size > Bytes())
    run.settings.push_back(fmt::format("files.data.stripe.size={}", row.stripe_size.value().value()));
  if (const auto calls = stated_calls(row); calls && benchmark.kind == Kind::calls)
    follow_stated_calls(benchmark, row, *calls, run);
  return run;
}

}  // namespace forerun::fit
