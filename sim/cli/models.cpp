// The command models.
#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "analysis/inspect.hpp"
#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/text.hpp"
#include "report/reference.hpp"
#include "workload/synthetic/synthetic.hpp"
#include "workload/transformer/architecture.hpp"
#include "workload/transformer/framework.hpp"

namespace forerun::cli {

void models(const std::string& name) {
  auto schemas = analysis::all_schemas();
  std::ranges::copy(study::study_schemas(), std::back_inserter(schemas));
  schemas.push_back(&fit::case_schema);
  if (name.empty()) {
    std::cout << report::list_models(schemas)
              << fmt::format(
                     "\nShipped platforms: {}\nShipped workloads: {}\nShipped studies: {}\n"
                     "Shipped transformers: {}\nShipped frameworks: {}\n\n"
                     "forerun models NAME lists a model's parameters.\n",
                     join_words(shipped_names("platforms")), join_words(shipped_names("workloads")),
                     join_words(shipped_names(study::shipped_studies)),
                     join_words(shipped_names(workload::transformer::shipped_models)),
                     join_words(shipped_names(workload::transformer::shipped_frameworks)));
    return;
  }

  // A model is found by its own name, by the name of its section, or by the name of any step that it
  // describes.
  const auto lower_name = lower_case(name);
  const bool is_model = std::ranges::count(schemas, lower_name, &Schema::name) > 0;
  std::vector<std::string> model_names;
  std::string text;
  for (const Schema* schema : schemas) {
    model_names.emplace_back(schema->name);
    const bool is_within = !is_model && (schema->place.ends_with("." + lower_name) ||
                                         schema == workload::schema_of_step(lower_name));
    if (schema->name == lower_name || is_within)
      text += (text.empty() ? "" : "\n") + report::describe_model(*schema);
  }
  if (text.empty())
    throw InputError({}, fmt::format("there is no model {}", name), suggest(name, model_names));
  std::cout << text;
  if (lower_name != "mpi" && lower_name != "collective-rule") return;
  std::cout << "\nAlgorithms\n";
  for (const auto& [collective, names] : analysis::all_algorithms()) {
    std::cout << fmt::format("  {:<26}{}\n", collective, join_words(names, "or"));
  }
}

}  // namespace forerun::cli
