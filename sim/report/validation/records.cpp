// Writes a validation for other programs, as JSON and as JUnit XML.

#include <pugixml.hpp>
#include <sstream>

#include "report/json_values.hpp"
#include "report/validation/outputs.hpp"

namespace forerun::report {
namespace {

constexpr int format_version = 1;

Json accuracy_json(const fit::Accuracy& accuracy) {
  const auto if_scored = [&](double value) { return accuracy.points > 0 ? Json(value) : Json(); };
  return {{"points", accuracy.points},
          {"median_error", if_scored(accuracy.median_error)},
          {"p90_error", if_scored(accuracy.p90_error)},
          {"worst_error", if_scored(accuracy.worst_error)},
          {"bias", if_scored(accuracy.bias)},
          {"pairs", accuracy.pairs},
          {"pairs_in_order", accuracy.pairs_in_order},
          {"coverage", accuracy.intervals > 0 ? Json(static_cast<double>(accuracy.covered) /
                                                     static_cast<double>(accuracy.intervals))
                                              : Json()},
          {"outside_calibration", accuracy.outside}};
}

Json comparison_json(const fit::Comparison& comparison) {
  const auto& row = comparison.row;
  const auto& interval = comparison.estimate.interval;
  Json json{{"case", comparison.case_name},
            {"name", row.name()},
            {"benchmark", row.benchmark},
            {"nodes", or_null(row.nodes)},
            {"ranks", or_null(row.ranks)},
            {"bytes", or_null(row.bytes)},
            {"date", row.date},
            {"repeats", row.repeats},
            {"spread", or_null(row.spread)},
            {"measured_s", row.time.value()},
            {"predicted_s", or_null(comparison.estimate.time)},
            {"error", comparison.estimate.time ? Json(comparison.error()) : Json()},
            {"interval_s", interval ? Json{interval->low.value(), interval->high.value()} : Json()},
            {"outside_calibration", comparison.estimate.is_outside},
            {"limit", or_null(row.limit)},
            {"status", name_of(comparison.status())},
            {"reason", fit::failure_of(comparison)}};
  if (comparison.baseline)
    json["baseline"] = {{"measured_s", comparison.baseline->measured.value()},
                        {"predicted_s", comparison.baseline->predicted.value()},
                        {"moved", name_of(comparison.change())}};
  return json;
}

using Status = fit::Comparison::Status;

void add_test(pugi::xml_node suite, const std::string& name, Status status, const std::string& message) {
  const auto count = [&](const char* attribute) {
    suite.attribute(attribute) = suite.attribute(attribute).as_int() + 1;
  };
  auto test = suite.append_child("testcase");
  test.append_attribute("classname") = suite.attribute("name").value();
  test.append_attribute("name") = printable(name).c_str();
  count("tests");
  if (status == Status::ok) return;
  const auto [element, counter] = status == Status::fitted       ? std::pair("skipped", "skipped")
                                  : status == Status::over_limit ? std::pair("failure", "failures")
                                                                 : std::pair("error", "errors");
  test.append_child(element).append_attribute("message") = printable(message).c_str();
  count(counter);
}

}  // namespace

std::string to_json(const fit::Validation& validation) {
  Json json{{"format", format_version}};
  json.update(accuracy_json(fit::Accuracy(validation.rows)));
  json["failures"] = validation.failures();
  json["warnings"] = validation.warnings;
  for (const auto& part : validation.cases)
    json["cases"][part.definition.name] = accuracy_json(part.accuracy);
  for (const auto& comparison : validation.rows) json["rows"].push_back(comparison_json(comparison));
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string to_junit(const fit::Validation& validation) {
  pugi::xml_document document;
  auto suites = document.append_child("testsuites");
  for (const auto& [definition, accuracy, failures] : validation.cases) {
    auto suite = suites.append_child("testsuite");
    suite.append_attribute("name") = printable(definition.name).c_str();
    for (const char* count : {"tests", "failures", "errors", "skipped"}) suite.append_attribute(count) = 0;
    add_test(suite, "all rows", failures.empty() ? Status::ok : Status::over_limit,
             failures.empty() ? "" : failures.front());
    for (const auto& comparison : validation.rows) {
      if (comparison.case_name != definition.name) continue;
      add_test(suite, comparison.row.name() + (comparison.row.date.empty() ? "" : ", " + comparison.row.date),
               comparison.status(),
               comparison.status() == Status::fitted ? "the platform was fitted to this row"
                                                     : fit::failure_of(comparison));
    }
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace forerun::report
