#include "report/signatures.hpp"

namespace forerun::report {
namespace {

bool contains_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// User-supplied text is escaped in a report, so it cannot imitate these tags.
bool is_report_with(std::string_view text, std::string_view tag) {
  return text.starts_with("<!DOCTYPE html>") && contains_text(text, "<footer>Predicted by forerun ") &&
         contains_text(text, tag);
}

}  // namespace

bool is_run_report(std::string_view text) {
  return is_report_with(text, "<h2>Predicted time: ") || is_report_with(text, "<h2>The run fails</h2>");
}

bool is_timeline(std::string_view text) {
  return text.starts_with(R"({"displayTimeUnit":"ns","traceEvents":[
{"ph":"M","name":"process_name","pid":1,"args":{"name":"Ranks)");
}

bool is_validation_report(std::string_view text) {
  return is_report_with(text, "<h2>Predicted against measured</h2>");
}

bool is_validation_junit(std::string_view text) {
  return text.starts_with("<?xml") && contains_text(text, "<testsuites>") &&
         contains_text(text, R"(name="all rows")");
}

bool is_study_report(std::string_view text) {
  return is_report_with(text, "<h2>All designs</h2>");
}

bool is_study_table(std::string_view text) {
  return contains_text(text.substr(0, text.find('\n')), "time_s,cost,score,status,reason,pareto,");
}

bool is_study_batch_script(std::string_view text) {
  return text.starts_with("#!/bin/sh\n# As a task of an array, runs one shard of the study.");
}

}  // namespace forerun::report
