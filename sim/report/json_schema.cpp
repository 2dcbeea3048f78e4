#include "report/json_schema.hpp"

#include <fmt/core.h>

#include <array>

#include "core/text.hpp"
#include "report/json_values.hpp"
#include "report/reference.hpp"
#include "workload/synthetic/script.hpp"

namespace forerun::report {
namespace {

// In each pair, the first place also takes the keys of the second.
constexpr std::array<std::pair<std::string_view, std::string_view>, 6> shared_keys{{
    {"platform.node_types.NAME", "platform.node"},
    {"workload.datasets.NAME", "workload.files.NAME"},
    {"workload.jobs.NAME", "workload"},
    {"study", "study.offers.NAME"},
    {"study.reference", "study.offers.NAME"},
    {"study.applications.NAME", "workload"},
}};

constexpr std::array lists_of_steps{"workload.steps",
                                    "workload.training.load",
                                    "workload.training.step",
                                    "workload.training.after_epoch",
                                    "step.steps",
                                    "step.else"};

// Returns the schema at a dotted path, in which NAME matches any key. A map accepts only its declared keys.
Json& schema_at(Json& top, std::string_view path) {
  const auto dot = path.find('.');
  const std::string key(path.substr(0, dot));
  if (key != "NAME") top["additionalProperties"] = false;
  Json& child = key == "NAME" ? top["additionalProperties"] : top["properties"][key];
  return dot == std::string_view::npos ? child : schema_at(child, path.substr(dot + 1));
}

void declare(Json& place, const Schema& model) {
  for (const auto& parameter : model.parameters) {
    Json& value = schema_at(place, parameter.name);
    value["description"] = fmt::format("{} ({})", parameter.help, describe_values(parameter));
    if (parameter.type == Declaration::Type::number || parameter.type == Declaration::Type::whole) {
      value[parameter.range.excludes_low ? "exclusiveMinimum" : "minimum"] = parameter.range.low;
      value["maximum"] = parameter.range.high;
    }
    // The choices are examples and not an enum, because input is case-insensitive.
    std::vector<std::string_view> choices;
    split_words(parameter.type == Declaration::Type::flag ? "true false" : parameter.choices, choices);
    if (!choices.empty()) value["examples"] = choices;
  }
}

}  // namespace

std::string to_json_schema(const std::string& document, const std::vector<const Schema*>& models) {
  Json root;
  for (const Schema* model : models) {
    // Ranges are skipped because a swept value may be any map. The models of steps are placed by name below.
    if (model->place.ends_with("PATH") || (model->place == "step" && model->name != "queue")) continue;
    const auto place = model->place == "workload.steps" ? "step"
                       : model->place == "step"         ? "step.queue"
                                                        : model->place;
    declare(schema_at(root, place), *model);
  }
  for (const auto& kind : workload::synthetic::step_kinds()) {
    Json& action = schema_at(root, "step." + kind.name);
    action = {{"description", kind.schema->summary}};
    declare(action, *kind.schema);
  }
  const Json step{{"$ref", "#/definitions/step"}};
  for (const auto* list : lists_of_steps) schema_at(root, list)["items"] = step;
  for (const auto& [target, source] : shared_keys) {
    const Json shared_properties = schema_at(root, source)["properties"];
    for (const auto& [key, value] : shared_properties.items()) {
      if (Json& property = schema_at(schema_at(root, target), key); property.is_null()) property = value;
    }
  }

  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"title", "A " + document + " of forerun"},
              {"type", "object"}};
  schema.update(schema_at(root, document));
  if (document != "platform") schema["definitions"]["step"] = schema_at(root, "step");
  return schema.dump(1) + "\n";
}

}  // namespace forerun::report
