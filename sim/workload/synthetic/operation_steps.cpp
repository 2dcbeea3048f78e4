// The steps that are derived from operations: an operation with `step_help` is a step whose keys are its
// fields.
#include <deque>

#include "workload/synthetic/step.hpp"

namespace forerun::workload::synthetic {
namespace {

template <class T>
Parameter<T> parameter_of(const OperationField& field) {
  return {field.name, required, field.help};
}

// An expression gives each field its value, so the fields must be quantities, or doubles.
template <class Op>
CompiledStep compile_operation(const Section& step, Context& /*context*/) {
  std::vector<std::function<double()>> values;
  const Op defaults;
  for_each_field(defaults, [&]<class T>(const OperationField& field, const T& /*member*/) {
    values.emplace_back([formula = step.formula(parameter_of<T>(field))] { return formula() / T(1); });
  });
  return single([values](RankState& /*state*/) {
    Op operation;
    auto value = values.begin();
    for_each_field(operation, [&]<class T>(const OperationField& /*field*/, T& member) {
      member = static_cast<T>((*value++)());
    });
    return operation;
  });
}

}  // namespace

std::vector<StepKind> operation_steps() {
  static std::deque<Schema> schemas;
  std::vector<StepKind> kinds;
  for_each_operation_type([&]<class Op>(const Op& defaults) {
    if constexpr (!Op::type.step_help.empty()) {
      auto& schema = schemas.emplace_back(Schema{Op::type.record_name, "step", Op::type.step_help});
      for_each_field(defaults, [&]<class T>(const OperationField& field, const T& /*member*/) {
        schema.parameters.push_back(parameter_of<T>(field));
      });
      kinds.push_back({std::string(schema.name), &schema, compile_operation<Op>});
    }
  });
  return kinds;
}

}  // namespace forerun::workload::synthetic
