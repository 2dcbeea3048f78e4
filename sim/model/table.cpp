#include "model/table.hpp"

#include "model/models.hpp"

namespace forerun::model {
namespace {

template <class... All>
constexpr std::array<const ModelType*, sizeof...(All)> types_of(boost::mp11::mp_list<All...> /*table*/) {
  return {&All::type...};
}

template <class... All>
void add_models(JobContext& job, boost::mp11::mp_list<All...> /*table*/) {
  (job.models.push_back(std::make_unique<All>(job)), ...);
}

}  // namespace

std::span<const ModelType* const> model_types() {
  static constexpr auto types = types_of(Models());
  return types;
}

void add_job_models(JobContext& job) {
  add_models(job, Models());
}

}  // namespace forerun::model
