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

std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string to_json(const analysis::Contrast& comparison) {
  return text_of(with_metrics({{"format", scaling_format_version},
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
            {"needs", model.needs},
            {"fallbacks", Json::array()}};
  double irregular = 0;
  for (const auto& part : model.fallbacks) {
    json["fallbacks"].push_back(
        {{"part", part.what}, {"to", part.is_queue ? "queue" : "exchange"}, {"share", part.share}});
    irregular += part.share;
  }
  json.update(
      {{"irregular_messages", irregular}, {"cautions", model.cautions}, {"warnings", scaling.warnings}});
  Json self{{"from_ranks", check.from_ranks}, {"ranks", check.ranks}};
  if (check.failure.empty()) {
    self = with_metrics(self, check.comparison);
    self["trusted_ranks"] = or_null(check.reach(0.05));
  } else {
    self["failure"] = check.failure;
  }
  json["self_check"] = self;
  if (scaling.is_anonymous) json["remains"] = what_remains(scaling);
  return text_of(json);
}

}  // namespace forerun::report
