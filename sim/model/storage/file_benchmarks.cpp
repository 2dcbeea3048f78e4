#include "model/storage/file_benchmarks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::model {
namespace {

using Kind = FileBenchmark::Kind;
using Trait = FileBenchmark::Trait;

const std::map<std::string, FileBenchmark, std::less<>>& all_benchmarks() {
  static const auto table = [] {
    std::map<std::string, FileBenchmark, std::less<>> benchmarks;
    using enum Trait;
    std::set<Trait> common;
    const auto add = [&](const std::string& name, Kind kind, std::set<Trait> traits = {}) {
      traits.insert(common.begin(), common.end());
      benchmarks.emplace(name, FileBenchmark{kind, std::move(traits)});
    };
    add("posix.read_cached", Kind::calls, {cached});
    add("posix.write_file", Kind::calls, {writes, no_sync});
    add("hdf5.write", Kind::image, {writes});
    add("hdf5.read_patch", Kind::image);
    add("hdf5.read_patch_cached", Kind::image, {cached});
    add("hdf5.open", Kind::image, {open_only});
    using Verbs = std::map<std::string, std::set<Trait>>;
    for (const auto& [verb, traits] : Verbs{{"read", {}}, {"write", {writes}}}) {
      common = traits;
      add("posix." + verb, Kind::calls);
      add("posix." + verb + "_random", Kind::calls, {random});
      add("posix." + verb + "_shared", Kind::calls, {shared_file});
      add("posix." + verb + "_strided", Kind::calls, {shared_file, strided});
      add("scratch." + verb, Kind::calls, {scratch});
      add("scratch." + verb + "_random", Kind::calls, {scratch, random});
      add("mpiio." + verb + "_3d", Kind::array);
      for (const auto* library : {"hdf5.", "netcdf."}) add(library + verb + "_3d", Kind::array, {hdf5});
    }
    for (const auto& [verb, traits] : Verbs{{"create", {creates}}, {"stat", {}}, {"remove", {removes}}}) {
      common = traits;
      add("posix." + verb, Kind::metadata);
      add("posix." + verb + "_shared", Kind::metadata, {shared_directory});
      add("posix." + verb + "_same", Kind::metadata, {shared_directory, same_file});
    }
    return benchmarks;
  }();
  return table;
}

// Returns enough repeats to make the start-up negligible, but few enough to simulate quickly.
double repeats_for(const FileBenchmark& benchmark, const Measurement& row) {
  constexpr double patches = 8;
  if (benchmark.kind == Kind::array || benchmark.has(Trait::no_sync) || benchmark.has(Trait::open_only))
    return 1;
  if (benchmark.kind == Kind::image) return benchmark.writes() ? 1 : patches;
  const double ranks = row.ranks.value_or(1);
  const double for_size = std::max(32.0, 64e6 / std::max(row.bytes.value_or(Bytes()).value(), 1.0));
  return std::floor(
      std::clamp(std::min(for_size, 4096 / ranks), 8.0,
                 benchmark.kind == Kind::metadata || benchmark.has(Trait::random) ? 256.0 : 2048.0));
}

std::optional<double> read_call_count(const Measurement& row) {
  const auto pos = row.settings.rfind(calls_setting);
  if (pos == std::string::npos) return std::nullopt;
  const auto rest = std::string_view(row.settings).substr(pos + calls_setting.size());
  const auto calls = parse_number(rest.substr(0, rest.find_first_of(" ;")));
  return calls >= 1.0 ? calls : std::nullopt;
}

// Makes each repeat a run of consecutive calls, so that the repeats together have about that many calls.
void join_calls(double calls, double repeats, FileRun& run) {
  const double joined = std::min(std::ceil(calls / repeats), 1e9);
  run.repeats = std::round(calls / joined) * joined;
  run.sample = {fmt::format("params.repeats={}", run.repeats / joined),
                fmt::format("params.joined={}", joined)};
}

// The time of a write without a sync depends on how much of the run's data the cache holds, so a sequential
// run is simulated with all of its data. One that does not state its length moves enough for readahead and
// write-back to settle. Any other long run, or one of over 16 GiB on each rank, is simulated as a sample that
// ends with a sync.
void choose_calls(const FileBenchmark& benchmark, const Measurement& row, FileRun& run) {
  constexpr Bytes far_beyond_caches(16.0 * (1 << 30));
  constexpr Bytes enough_to_settle(256 << 20);
  const double max_repeats = std::clamp(std::floor(2048.0 / row.ranks.value()), 8.0, 256.0);
  const auto calls = read_call_count(row);
  const bool is_sequential = !benchmark.has(Trait::strided) && !benchmark.has(Trait::random);
  if (calls && *calls <= max_repeats && row.bytes.value() * *calls <= far_beyond_caches) {
    run.repeats = *calls;
  } else if (calls && is_sequential && row.bytes.value() * *calls <= far_beyond_caches) {
    join_calls(*calls, max_repeats, run);
  } else if (calls || !benchmark.has(Trait::no_sync)) {
    run.sample = {fmt::format("params.repeats={}", run.repeats)};
    if (is_sequential)
      join_calls(std::max(run.repeats, std::ceil(enough_to_settle / std::max(*row.bytes, Bytes(1)))),
                 std::min(max_repeats, 32.0), run);
    if (calls) run.sample.emplace_back("params.syncs=1");
  }
}

}  // namespace

std::vector<std::string> FileBenchmark::settings() const {
  static const std::map<Trait, std::string> setting_of{
      {Trait::writes, "params.writes=1"},      {Trait::random, "params.scattered=1"},
      {Trait::shared_file, "params.shared=1"}, {Trait::strided, "params.strided=1"},
      {Trait::no_sync, "params.syncs=0"},      {Trait::scratch, "files.data.tier=scratch"},
      {Trait::cached, "caches=warm"},          {Trait::hdf5, "datasets.data.format=hdf5"},
      {Trait::open_only, "params.edge=0"},     {Trait::creates, "params.creates=1"},
      {Trait::removes, "params.removes=1"},    {Trait::shared_directory, "files.data.directory=shared"},
      {Trait::same_file, "params.same=1"}};
  std::vector<std::string> overrides;
  if (kind != Kind::metadata && !writes()) overrides.emplace_back("params.writes=0");
  for (const Trait trait : traits) overrides.push_back(setting_of.at(trait));
  return overrides;
}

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
  const bool has_size = benchmark.kind != Kind::metadata && !benchmark.has(Trait::open_only);
  if (!row.ranks || (has_size && !row.bytes)) throw InputError({}, "this benchmark needs ranks and bytes");
  FileRun run{files.at(static_cast<std::size_t>(benchmark.kind)), benchmark.settings(),
              repeats_for(benchmark, row)};
  run.settings.push_back(fmt::format("params.repeats={}", run.repeats));
  if (has_size) run.settings.push_back(fmt::format("params.bytes={}", row.bytes.value().value()));
  if (row.stripe_count.value_or(0) != 0)
    run.settings.push_back(fmt::format("files.data.stripe.count={}", *row.stripe_count));
  if (row.stripe_size > Bytes())
    run.settings.push_back(fmt::format("files.data.stripe.size={}", row.stripe_size.value().value()));
  if (benchmark.kind == Kind::calls) choose_calls(benchmark, row, run);
  return run;
}

}  // namespace forerun::model
