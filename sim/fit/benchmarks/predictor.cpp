#include "fit/benchmarks/predictor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <regex>
#include <sstream>

#include "analysis/interval.hpp"
#include "analysis/predict.hpp"
#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/process_pool.hpp"
#include "core/text.hpp"
#include "model/cpu/cpu_benchmarks.hpp"
#include "model/gpu/gpu_benchmarks.hpp"
#include "model/storage/file_benchmarks.hpp"
#include "model/training/transformer_model.hpp"

namespace forerun::fit {
namespace {

constexpr std::string_view prefix = "mpi.";

// Maps each pattern to the number by which the time of one repeat is divided to get the reported time.
const std::map<std::string, int, std::less<>> patterns{
    {"pingpong", 2}, {"bandwidth", 64}, {"bibandwidth", 64}, {"late_receive", 1}, {"late_exchange", 1},
    {"sendrecv", 1}, {"ring", 2},       {"random_ring", 2},  {"poll", 1}};

// The steps of a pattern that send or receive its data, for its first and for its last ranks. Where all
// ranks run the same steps, the second list is empty.
const std::map<std::string, std::array<std::vector<std::string>, 2>, std::less<>> message_steps{
    {"pingpong", {{{"0.steps.0.send", "0.steps.1.recv"}, {"1.steps.0.recv", "1.steps.1.send"}}}},
    {"bandwidth", {{{"0.steps.0.steps.0.isend"}, {"1.steps.0.steps.0.irecv"}}}},
    {"bibandwidth", {{{"0.steps.0.irecv", "1.steps.0.isend"}, {}}}},
    {"sendrecv", {{{"0.sendrecv"}, {}}}}};

// The parts of an MPI benchmark's name.
struct MpiBenchmark {
  std::string name;                 // without the prefix and the suffix
  std::array<bool, 2> is_on_gpu{};  // for the buffers of the first and of the last ranks
};

MpiBenchmark parse_mpi_benchmark(const std::string& benchmark) {
  const auto name = benchmark.substr(prefix.size());
  for (const auto& [first, last] : {std::pair(true, false), {false, true}, {true, true}}) {
    if (const auto suffix = buffer_suffix(first, last); name.ends_with(suffix))
      return {name.substr(0, name.size() - suffix.size()), {first, last}};
  }
  return {name};
}

std::vector<std::string> benchmark_names() {
  std::vector<std::string> names;
  names.reserve(patterns.size() + collective_kinds);
  for (const auto& [name, count] : patterns) names.push_back(fmt::format("{}{}", prefix, name));
  for (int kind = 0; kind < collective_kinds; ++kind)
    names.push_back(fmt::format("{}{}", prefix, name_of(static_cast<CollectiveKind>(kind))));
  for (int kind = 0; kind < collective_kinds; ++kind) {
    if (const auto name = name_of(static_cast<CollectiveKind>(kind)); name != "barrier")
      names.push_back(fmt::format("{}{}{}", prefix, name, buffer_suffix(true, true)));
  }
  for (const auto& [name, steps] : message_steps) {
    names.push_back(fmt::format("{}{}{}", prefix, name, buffer_suffix(true, true)));
    if (steps.back().empty()) continue;
    for (const bool is_first : {true, false})
      names.push_back(fmt::format("{}{}{}", prefix, name, buffer_suffix(is_first, !is_first)));
  }
  std::ranges::move(model::file_benchmark_names(), std::back_inserter(names));
  std::ranges::move(model::cpu_benchmark_names(), std::back_inserter(names));
  std::ranges::move(model::gpu_benchmark_names(), std::back_inserter(names));
  return names;
}

void add_settings(std::vector<Override>& changes, const std::string& settings) {
  static const std::regex separator(R"((^|[\s;]+)(--set[ =]+)?(?=(platform|workload)\.[\w.-]+=))");
  for (std::sregex_token_iterator part(settings.begin(), settings.end(), separator, -1), end; part != end;
       ++part) {
    if (part->length() > 0) changes.push_back(Override::parse(*part));
  }
}

// OSU's size for a reduce-scatter is the whole vector.
std::string collective_step_yaml(std::string_view collective, bool is_on_gpu) {
  if (collective == "barrier") return "barrier";
  return fmt::format("{}: {{ bytes: {}, buffer: {} }}", collective,
                     collective.starts_with("reduce_scatter") ? "ceil(bytes / ranks)" : "bytes",
                     is_on_gpu ? "gpu" : "host");
}

// `time` is a fraction of the run's time, and gets the same fraction of the run's interval.
Estimate scale_estimate(const Result& result, Seconds time, Seconds startup) {
  Estimate estimate{.time = startup + time, .is_outside = !result.outside.empty()};
  if (const auto& run = result.interval) {
    const double part = time / result.time;
    estimate.interval = {startup + time - (result.time - run->low) * part,
                         startup + time + (run->high - result.time) * part};
  }
  return estimate;
}

// Predicts the rows that have a shape. They need only the platform's GPU, which is read once for all rows
// with the same settings.
class ShapePredictor {
 public:
  explicit ShapePredictor(const Scenario& scenario) : scenario_(scenario) {}

  Estimate operator()(const Measurement& row) {
    try {
      if (settings_ != row.settings) read_gpu(row.settings);
    } catch (const InputError& error) {
      return {.failure = error.cause()};
    }
    const Seconds time = model::time_of_shaped_benchmark(row, gpu_);
    Estimate estimate{.time = row.startup + time};
    if (error_) estimate.interval = {row.startup + time / (1 + *error_), row.startup + time * (1 + *error_)};
    return estimate;
  }

 private:
  void read_gpu(const std::string& settings) {
    auto overrides = scenario_.overrides;
    add_settings(overrides, settings);
    const Platform platform(scenario_.platform, overrides);
    const auto nodes = platform.described_nodes();
    const NodeType* type = nodes.first_with_gpus();
    if (type == nullptr) throw InputError({}, "this benchmark needs a platform with GPUs");
    gpu_ = type->gpu;
    error_ = analysis::error_of_gpu_work(platform, gpu_);
    settings_ = settings;
  }

  const Scenario& scenario_;
  std::optional<std::string> settings_;
  GpuSpec gpu_;
  std::optional<double> error_;
};

std::shared_ptr<Program> read_log(const Measurement& row, traces::Recordings& recordings) {
  return recordings.read(Node::scalar(row.workload, row.where));
}

Estimate predict(const Measurement& row, Scenario scenario, traces::Recordings& recordings) {
  auto& changes = scenario.overrides;
  const auto set = [&](std::string_view key, const auto& value) {
    changes.push_back(Override::parse(fmt::format("workload.{}={}", key, value)));
  };
  if (row.nodes) set("nodes", *row.nodes);
  if (row.ranks) set("ranks", *row.ranks);
  if (const auto* benchmark = model::file_benchmark_of(row)) {
    const auto run = model::run_for(*benchmark, row);
    for (const auto& setting : run.settings) changes.push_back(Override::parse("workload." + setting));
    add_settings(changes, row.settings);
    for (const auto& setting : run.sample) changes.push_back(Override::parse("workload." + setting));
    scenario.workload = shipped_folder("workloads") / "benchmarks" / run.workload;
    const auto result = analysis::predict(scenario, recordings);
    return scale_estimate(result, result.time / run.repeats, row.startup);
  }
  add_settings(changes, row.settings);
  if (!row.workload.empty()) {
    scenario.workload = find_input(row.workload, "workloads", row.where);
    const auto result = analysis::predict(scenario, recordings);
    if (model::is_log(row))
      return scale_estimate(result, result.time - read_log(row, recordings)->facts().logged_compute,
                            row.startup);
    const Seconds step(result.jobs.size() <= 1 ? result.statistics[model::statistic::transformer_step] : 0);
    return scale_estimate(result, step > Seconds() ? step : result.time, row.startup);
  }
  if (const auto* step = model::cpu_benchmark_step(row)) {
    if (!row.bytes) throw InputError({}, "this benchmark needs bytes");
    scenario.workload = shipped_folder("workloads") / "benchmarks" / "cpu.yaml";
    set("params.bytes", row.bytes->value());
    set("steps.0.compute", *step);
    if (row.ranks) set("ranks_per_node", divide_up(*row.ranks, row.nodes.value_or(1)));
    changes.push_back(Override::parse("platform.node.cpu.as_recorded=null"));
    const auto result = analysis::predict(scenario, recordings);
    return {.time = row.startup + result.time};
  }
  if (const auto* benchmark = model::gpu_benchmark_of(row)) {
    if (benchmark->has_size && !row.bytes) throw InputError({}, "this benchmark needs bytes");
    if (model::is_nccl_benchmark(row) && row.ranks.value_or(1) < 2)
      throw InputError({}, "this benchmark needs two ranks");
    scenario.workload = shipped_folder("workloads") / "benchmarks" / "gpu.yaml";
    set("params.bytes", row.bytes.value_or(Bytes()).value());
    set("params.repeats", benchmark->repeats);
    if (benchmark->excludes_launches)
      changes.push_back(Override::parse("platform.node.gpu.launch_overhead=0 s"));
    set("steps.0.steps", "[" + benchmark->steps + "]");
    const auto result = analysis::predict(scenario, recordings);
    return scale_estimate(result, result.time / benchmark->repeats, row.startup);
  }
  if (!is_benchmark(row.benchmark))
    throw InputError({}, fmt::format("forerun has no benchmark {}; {}; a whole run needs the column workload",
                                     row.benchmark, suggest(row.benchmark, benchmark_names())));
  if (!row.nodes || !row.ranks || (!row.bytes && row.benchmark != "mpi.barrier"))
    throw InputError({}, "a benchmark needs nodes, ranks and bytes");

  const auto [name, is_on_gpu] = parse_mpi_benchmark(row.benchmark);
  const auto pattern = patterns.find(name);
  const bool is_collective = pattern == patterns.end();
  if (!is_collective && *row.ranks < 2) throw InputError({}, "this benchmark needs two ranks");
  // With many ranks, a simulation is slow and one call already sends many messages in a row, so one repeat is
  // enough.
  constexpr int max_ranks_for_repeats = 32;
  const int repeats = *row.ranks <= max_ranks_for_repeats ? 4 : 1;
  scenario.workload =
      shipped_folder("workloads") / "benchmarks" / ((is_collective ? "collective" : name) + ".yaml");
  set("params.bytes", row.bytes.value_or(Bytes()).value());
  set("params.repeats", repeats);
  if (is_collective) set("steps.0.steps", "[" + collective_step_yaml(name, is_on_gpu.front()) + "]");
  // OSU and IMB reduce floats. The setting comes first, so that the row or the user can change it.
  if (name.find("reduce") != std::string::npos)
    changes.insert(changes.begin(), Override::parse("platform.mpi.element_size=4 B"));
  for (std::size_t side = 0; side < is_on_gpu.size(); ++side) {
    if (is_collective || !is_on_gpu[side]) continue;
    for (const auto& step : message_steps.at(name)[side]) set("steps.0.steps." + step + ".buffer", "gpu");
  }
  const auto result = analysis::predict(scenario, recordings);
  const Seconds total_time =
      is_collective ? result.time - result.breakdown[Category::idle] : result.time / pattern->second;
  return scale_estimate(result, total_time / repeats, row.startup);
}

// Predicts one row, and encodes the result as one line for the parent process.
std::string predict_and_encode(const Measurement& row, const Scenario& scenario,
                               traces::Recordings& recordings) {
  const auto first_line = [](const std::string& cause) {
    return "! " + cause.substr(0, cause.find('\n')) + "\n";
  };
  try {
    const auto estimate = predict(row, scenario, recordings);
    const auto [low, high] = estimate.interval.value_or(Interval());
    return fmt::format("{} {} {} {:d}\n", estimate.time.value().value(), low.value(), high.value(),
                       estimate.is_outside);
  } catch (const InputError& error) {
    return first_line(error.cause());
  } catch (const ProgramFailure& failure) {
    return first_line(failure.what());
  }
}

Estimate decode_estimate(const std::string& line) {
  if (line.starts_with("! ")) return {.failure = line.substr(2)};
  double time = 0;
  double low = 0;
  double high = 0;
  Estimate estimate;
  std::istringstream(line) >> time >> low >> high >> estimate.is_outside;
  estimate.time = Seconds(time);
  if (high > 0) estimate.interval = {Seconds(low), Seconds(high)};
  return estimate;
}

}  // namespace

bool is_benchmark(const std::string& name) {
  static const auto names = benchmark_names();
  return std::ranges::count(names, name) > 0;
}

std::string_view buffer_suffix(bool is_first_on_gpu, bool is_last_on_gpu) {
  if (is_first_on_gpu == is_last_on_gpu) return is_first_on_gpu ? "_gpu" : "";
  return is_first_on_gpu ? "_gpu_to_host" : "_host_to_gpu";
}

std::optional<CollectiveKind> collective_of(const Measurement& row) {
  for (int kind = 0; kind < collective_kinds && row.workload.empty() && row.benchmark.starts_with(prefix);
       ++kind) {
    if (row.benchmark.substr(prefix.size()) == name_of(static_cast<CollectiveKind>(kind)))
      return static_cast<CollectiveKind>(kind);
  }
  return std::nullopt;
}

std::vector<Estimate> Predictor::operator()(std::span<const Measurement* const> rows,
                                            const std::vector<Override>& changes) {
  auto scenario = base_;
  scenario.overrides.insert(scenario.overrides.end(), changes.begin(), changes.end());
  std::vector<const Measurement*> simulated_rows;
  std::ranges::copy_if(rows, std::back_inserter(simulated_rows),
                       [](const Measurement* row) { return !row->shape.is_known(); });
  auto simulated = simulate(simulated_rows, scenario);
  auto next = simulated.begin();
  ShapePredictor predict_shape(scenario);
  std::vector<Estimate> estimates;
  for (const Measurement* row : rows)
    estimates.push_back(row->shape.is_known() ? predict_shape(*row) : std::move(*next++));
  return estimates;
}

std::vector<Estimate> Predictor::simulate(std::span<const Measurement* const> rows,
                                          const Scenario& scenario) {
  if (rows.empty()) return {};
  std::vector<Estimate> estimates(rows.size());
  // The children share the logs that this process has read.
  for (const Measurement* row : rows) {
    if (model::is_log(*row)) read_log(*row, recordings_);
  }
  std::size_t done = 0;
  ProcessPool pool(base_.processes);
  pool.on_wait = [&] { on_progress(done, rows.size()); };
  // Starting a process costs more than most benchmarks, so benchmarks share processes where SimGrid allows
  // it.
  const bool may_share_processes = !base_.exact &&
                                   !Platform(scenario.platform, scenario.overrides).simgrid_xml() &&
                                   std::ranges::all_of(rows, [](const Measurement* row) {
                                     return model::file_benchmark_of(*row) != nullptr || model::is_log(*row)
                                                ? row->settings.find("platform.") == std::string::npos
                                                : row->workload.empty() && row->settings.empty();
                                   });
  constexpr std::size_t max_batch_size = 128;
  const auto batches =
      may_share_processes
          ? std::min(rows.size(), base_.processes * divide_up(rows.size(), base_.processes * max_batch_size))
          : rows.size();
  for (std::size_t first = 0; first < batches; ++first) {
    const auto body = [&] {
      std::string lines;
      for (auto i = first; i < rows.size(); i += batches)
        lines += predict_and_encode(*rows[i], scenario, recordings_);
      return lines;
    };
    pool.start(body, [&, first](const ChildResult& end) {
      std::istringstream lines(end.text);
      std::string line;
      for (auto i = first; i < rows.size(); i += batches, ++done) {
        estimates[i] = end.cause == ChildResult::Cause::returned && std::getline(lines, line)
                           ? decode_estimate(line)
                           : Estimate{.failure = end.text.substr(0, end.text.find('\n'))};
      }
    });
  }
  pool.finish();
  return estimates;
}

}  // namespace forerun::fit
