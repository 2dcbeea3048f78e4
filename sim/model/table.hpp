// Access to the table of models in models.hpp, without the headers of the models themselves.
#pragma once

#include <span>

namespace forerun::model {

struct JobContext;
struct ModelType;

std::span<const ModelType* const> model_types();

// Creates the job's instance of each model, in the order of the table.
void add_job_models(JobContext& job);

}  // namespace forerun::model
