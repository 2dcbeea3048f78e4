#include "report/json_values.hpp"
#include "report/trace/scaling.hpp"

namespace forerun::report {
namespace {

constexpr int scaling_format_version = 1;

Json with_metrics(Json json, const analysis::Contrast& comparison) {
  json["platform"] = comparison.platform;
  json["largest_difference"] = std::abs(comparison.worst().difference);
  for (const auto& metric : comparison.metrics) {
    Json row{{"name", metric.name}};
    if (metric.kind != analysis::Metric::Kind::distance) row.update({{"a", metric.a}, {"b", metric.b}});
    row["difference"] = metric.difference;
    json["metrics"].push_back(row);
  }
  return json;
}

std::string dump_json(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string to_json(const analysis::Contrast& comparison) {
  return dump_json(with_metrics({{"format", scaling_format_version},
                                 {"workloads", comparison.names},
                                 {"ranks", comparison.ranks},
                                 {"warnings", comparison.warnings}},
                                comparison));
}

std::string to_json(const analysis::Scaling& scaling, const std::string& path) {
  const auto& [model, check] = std::tie(scaling.model, scaling.check);
  Json json{{"format", scaling_format_version},
            {"model", path},
            {"ranks", scaling.ranks},
            {"params", scaling.params},
            {"layout", model.grid},
            {"steps", model.steps},
            {"method", model.is_by_site ? "sites" : "rules"},
            {"needs", Json::array()},
            {"fallbacks", Json::array()}};
  for (const auto& [need, condition] : model.draft.needs) json["needs"].push_back(need);
  double irregular = 0;
  for (const auto& part : model.fallbacks) {
    json["fallbacks"].push_back({{"part", part.what}, {"to", part.pattern}, {"share", part.share}});
    irregular += part.share;
  }
  json.update(
      {{"irregular_messages", irregular}, {"cautions", model.cautions}, {"warnings", scaling.warnings}});
  json["training_errors"] = scaling.reproduction.failure.empty() ? Json(scaling.reproduction.errors) : Json();
  Json self_check{{"from_ranks", check.from_ranks},
                  {"ranks", check.ranks},
                  {"passed", check.has_passed()},
                  {"interval_ranks", check.interval_ranks()},
                  {"record_next", check.next_sizes()}};
  if (check.failure.empty()) {
    self_check = with_metrics(self_check, check.comparison);
    for (auto& row : self_check["metrics"]) {
      const double error = check.errors.at(row["name"]);
      row.update(
          {{"interval", error}, {"passed", check.has_passed() && error <= analysis::SelfCheck::max_error}});
    }
    self_check["trusted_ranks"] = or_null(check.trusted_ranks());
  } else {
    self_check["failure"] = check.failure;
  }
  json["self_check"] = self_check;
  if (scaling.is_anonymous) json["remains"] = what_remains(scaling);
  return dump_json(json);
}

}  // namespace forerun::report
