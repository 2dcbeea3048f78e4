#include "fit/validate/validation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "config/format_version.hpp"
#include "config/yaml.hpp"
#include "core/addresses.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/statistics.hpp"
#include "model/machine.hpp"
#include "platform/platform.hpp"
#include "workload/jobs.hpp"
#include "workload/transformer/transformer.hpp"

namespace forerun::fit {
namespace {

constexpr Parameter<std::string> platform{"platform", required,
                                          "Platform to validate: a file or the name of a shipped file"};
constexpr Parameter<Node> tables{"tables", required, "Measurement tables or benchmark logs"};
constexpr Parameter<std::string> machine{
    "machine", no_default, "Name of the machine whose rows are used, if the tables cover several machines"};
constexpr Parameter<double> median_limit{"limits.median", no_default,
                                         "Maximum median of the relative errors, as a fraction", Range{0, 2}};
constexpr Parameter<double> p90_limit{"limits.p90", no_default,
                                      "Maximum 90th percentile of the errors, as a fraction", Range{0, 2}};
constexpr Parameter<double> worst_limit{"limits.worst", no_default, "Maximum error of any row, as a fraction",
                                        Range{0, 2}};

constexpr Parameter<double> min_coverage{
    "limits.coverage", no_default,
    "Minimum fraction of the measurements that lie within their predicted intervals", Range{0, 1}};

// A relative difference below this value may be noise, even if the measurements state no spread.
constexpr double min_noise = 0.02;

double noise_level(const Measurement& row) {
  return std::max(min_noise, 2 * row.spread.value_or(0));
}

bool was_fitted_to_its_workload(const Measurement& row, const std::vector<Override>& overrides) {
  if (row.workload.empty()) return false;
  try {
    const Node tree =
        workload::with_model_and_framework(workload::load_workload(row.workload, overrides, row.where));
    return std::ranges::any_of(
        std::array{"fitted_rows", "transformer.framework.fitted_rows"}, [&](const char* key) {
          const Node* fitted = tree.find(key);
          return fitted != nullptr && fitted->text.find(row.fingerprint_of_run()) != std::string::npos;
        });
  } catch (const InputError&) {
    return false;  // The row will fail when it is simulated.
  }
}

Measurements load_measurements(const Case& validation_case, const ValidationOptions& options,
                               std::vector<std::string>& warnings) {
  Measurements rows;
  for (const auto& table : validation_case.tables)
    std::ranges::move(read_measurements(table, options.job, warnings), std::back_inserter(rows));
  skip_unmodelled(rows, warnings);
  const Platform described(validation_case.platform, options.scenario.overrides);
  model::check_platform_keys(described);
  auto fitted = described.fitted_rows();
  for (const auto nodes = described.described_nodes(); const auto& type : nodes.types()) {
    if (type.gpu.costs.is_measured) fitted.merge(rows_of_measured_gpu(type.gpu.costs.nearest_measured));
  }
  for (auto& row : rows) {
    row.is_fitted |=
        fitted.contains(row.fingerprint()) || was_fitted_to_its_workload(row, options.scenario.overrides);
    if (!row.limit) row.limit = options.row_limit;
  }
  return pooled(of_one_machine(std::move(rows), validation_case.machine));
}

std::vector<std::string> check_limits(const Case& validation_case, const Accuracy& accuracy) {
  if (accuracy.points == 0) return {"no row was scored"};
  std::vector<std::string> failures;
  const auto check_limit = [&](const char* what, double error, std::optional<double> limit) {
    if (limit && error > *limit)
      failures.push_back(
          fmt::format("the {} is {:.1f}%, and its limit is {:g}%", what, 100 * error, 100 * *limit));
  };
  check_limit("median error", accuracy.median_error, validation_case.median_limit);
  check_limit("90th percentile of the errors", accuracy.p90_error, validation_case.p90_limit);
  check_limit("worst error", accuracy.worst_error, validation_case.worst_limit);
  if (const auto required_coverage = validation_case.min_coverage;
      required_coverage &&
      static_cast<double>(accuracy.covered) < *required_coverage * static_cast<double>(accuracy.points))
    failures.push_back(fmt::format("the intervals contain {} of {} points, and at least {:g}% are required",
                                   accuracy.covered, accuracy.points, 100 * *required_coverage));
  return failures;
}

}  // namespace

const Schema case_schema{"case",
                         "cases.NAME",
                         "A platform and the measurements that forerun validate compares it with",
                         {platform, tables, machine, median_limit, p90_limit, worst_limit, min_coverage}};

std::vector<Case> read_cases(const std::string& name) {
  Document document{parse_yaml(read_source(name.empty() ? shipped_folder("results") / "measured/cases.yaml"
                                                        : std::filesystem::path(name))),
                    Units::optional};
  const Node* list = document.tree.find("cases");
  if (list == nullptr || !list->is_map() || list->children.empty())
    throw InputError(Location::whole_file(name), "this file has no cases",
                     "name a platform and a table, or a file of cases");
  const Scope scope;
  std::vector<Case> cases;
  for (const auto& entry : list->children) {
    const auto section =
        Section(document, scope).subsection(entry, "cases." + entry.key, scope).expect({&case_schema});
    auto& new_case =
        cases.emplace_back(Case{entry.key,
                                find_input(section.get(platform), "platforms", section.get(tables).where),
                                {},
                                section.get_if_given(machine).value_or(""),
                                section.get_if_given(median_limit),
                                section.get_if_given(p90_limit),
                                section.get_if_given(min_coverage),
                                section.get_if_given(worst_limit),
                                true});
    for (const Node* table : section.find(tables)->items())
      new_case.tables.push_back(resolve_path(table->text, table->where));
  }
  return cases;
}

Comparison::Status Comparison::status() const {
  if (!estimate.time) return Status::failed;
  if (row.is_fitted) return Status::fitted;
  return row.limit && std::abs(error()) > *row.limit ? Status::over_limit : Status::ok;
}

Comparison::Change Comparison::change() const {
  if (!baseline || !estimate.time) return Change::no_baseline;
  const bool prediction = std::abs(*estimate.time / baseline->predicted - 1) > 1e-3;
  const bool measurement = std::abs(row.time / baseline->measured - 1) > noise_level(row);
  if (prediction) return measurement ? Change::both : Change::prediction;
  return measurement ? Change::measurement : Change::neither;
}

std::string failure_of(const Comparison& comparison) {
  if (comparison.status() == Comparison::Status::failed)
    return "it could not run: " + comparison.estimate.failure;
  if (comparison.status() != Comparison::Status::over_limit) return {};
  return fmt::format("its error is {:+.1f}%, and its limit is {:g}%", 100 * comparison.error(),
                     100 * comparison.row.limit.value());
}

Accuracy::Accuracy(std::span<const Comparison> rows) {
  std::vector<double> errors;
  std::map<std::tuple<std::string, std::string, double>, std::vector<const Comparison*>> programs;
  for (const auto& comparison : rows) {
    if (!comparison.is_scored()) continue;
    errors.push_back(comparison.error());
    if (const auto& interval = comparison.estimate.interval) {
      ++intervals;
      covered += interval->low <= comparison.row.time && comparison.row.time <= interval->high ? 1 : 0;
    }
    outside += comparison.estimate.is_outside ? 1 : 0;
    auto& designs = programs[{comparison.case_name, comparison.row.benchmark,
                              comparison.row.bytes.value_or(Bytes()).value()}];
    for (const Comparison* other : designs) {
      const double ratio = comparison.row.time / other->row.time;
      if (other->row.name() == comparison.row.name() ||
          std::abs(std::log(ratio)) <= std::hypot(noise_level(comparison.row), noise_level(other->row)))
        continue;
      ++pairs;
      pairs_in_order += (ratio - 1) * (*comparison.estimate.time / *other->estimate.time - 1) > 0 ? 1 : 0;
    }
    designs.push_back(&comparison);
  }
  points = errors.size();
  if (points == 0) return;
  bias = quantile(errors, 0.5);
  for (double& error : errors) error = std::abs(error);
  median_error = quantile(errors, 0.5);
  p90_error = quantile(errors, 0.9);
  worst_error = quantile(errors, 1);
}

std::vector<std::string> Validation::failures() const {
  std::vector<std::string> messages;
  for (const auto& part : cases) {
    for (const auto& failure : part.failures) messages.push_back(part.definition.name + ": " + failure);
  }
  for (const auto& comparison : rows) {
    if (const auto failure = failure_of(comparison); !failure.empty())
      messages.push_back(
          fmt::format("{} ({}): {}", comparison.row.name(), to_string(comparison.row.where), failure));
  }
  return messages;
}

Validation validate(const std::vector<Case>& cases, const ValidationOptions& options) {
  Validation validation;
  // All tables are read first, so that a faulty table is reported at once.
  std::vector<Measurements> measured;
  measured.reserve(cases.size());
  std::vector<std::string> faults(cases.size());
  for (const auto& validation_case : cases) {
    try {
      measured.push_back(load_measurements(validation_case, options, validation.warnings));
    } catch (const InputError& error) {
      if (!validation_case.is_from_case_file) throw;
      const std::string message = error.what();
      faults[measured.size()] = "it cannot run: " + message.substr(0, message.find('\n'));
      measured.emplace_back();
    }
  }
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (!faults[i].empty()) {
      validation.cases.push_back({cases[i], Accuracy({}), {faults[i]}});
      continue;
    }
    auto scenario = options.scenario;
    scenario.platform = cases[i].platform;
    Predictor predict(scenario);
    predict.on_progress = options.on_progress;
    const auto first = validation.rows.size();
    for (auto& estimate : predict(addresses_of(measured[i])))
      validation.rows.push_back(
          {cases[i].name, measured[i][validation.rows.size() - first], std::move(estimate)});
    const Accuracy accuracy(std::span(validation.rows).subspan(first));
    validation.cases.push_back({cases[i], accuracy, check_limits(cases[i], accuracy)});
  }
  return validation;
}

// If the baseline has several dates for a row, the latest date is used.
void add_baseline(Validation& validation, const std::filesystem::path& file) {
  std::map<std::pair<std::string, std::string>, std::pair<std::string, Comparison::Earlier>> earlier;
  const bool has_cases = validation.cases.size() > 1;
  const Source* source = read_source(file);
  try {
    const auto json = nlohmann::json::parse(source->text);
    require_known_format(json.value("format", nlohmann::json(1)).dump(), Location::whole_file(file));
    for (const auto& row : json.at("rows")) {
      if (row.at("predicted_s").is_null()) continue;
      auto& [date, times] = earlier[{has_cases ? row.at("case").get<std::string>() : "", row.at("name")}];
      if (row.at("date") < date) continue;
      date = row.at("date");
      times = {Seconds(row.at("measured_s").get<double>()), Seconds(row.at("predicted_s").get<double>())};
    }
  } catch (const nlohmann::json::parse_error& error) {
    throw InputError(
        Location::at_offset(source, error.byte - 1), "the baseline is not valid JSON at this point",
        "a baseline is the unedited output of forerun validate --json; JSON allows no trailing comma");
  } catch (const nlohmann::json::exception&) {
    throw InputError(Location::whole_file(file), "this is not the output of forerun validate --json");
  }
  for (auto& comparison : validation.rows) {
    if (const auto found = earlier.find({has_cases ? comparison.case_name : "", comparison.row.name()});
        found != earlier.end())
      comparison.baseline = found->second.second;
  }
}

}  // namespace forerun::fit
