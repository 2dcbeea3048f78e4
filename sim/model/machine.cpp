#include "model/machine.hpp"

#include "model/table.hpp"

namespace forerun::model {
namespace {

// SimGrid XML platforms use smpirun's resolution of a nanosecond. That keeps ranks in step that would
// otherwise drift apart, which changes an alltoall by up to 2%.
Seconds resolution_of(const Platform& platform) {
  return Seconds(platform.simgrid_xml() ? 1e-9 : 1e-11);
}

}  // namespace

void check_platform_keys(const Platform& platform) {
  constexpr std::string_view prefix = "platform.";
  std::map<std::string_view, Schema> sections{{"storage", storage_wiring_schema}};
  for (const ModelType* type : model_types()) {
    for (const Schema* schema : type->platform_schemas) {
      const auto name = schema->place.substr(prefix.size());
      if (name.find('.') != std::string_view::npos) continue;
      std::ranges::copy(schema->parameters, std::back_inserter(sections[name].parameters));
    }
  }
  Schema top;
  for (const auto& [name, keys] : sections) top.parameters.push_back(Parameter<Node>{name, no_default, ""});
  platform.top().expect({&platform_schema, &nodes_schema, &top});
  for (const auto& [name, keys] : sections) platform.top().child(name).expect({&keys});
}

Machine::Machine(const Platform& description, Solver solver)
    : platform(description), engine(solver, resolution_of(platform)) {
  check_platform_keys(platform);
  network = make_network(platform, engine.links());
  for (const ModelType* type : model_types()) {
    if (auto shared = type->make_shared != nullptr ? type->make_shared(*this) : nullptr)
      models.push_back(std::move(shared));
  }
}

}  // namespace forerun::model
