// The table of models. Only table.cpp and the engine's dispatch include it.
#pragma once

#include <boost/mp11/algorithm.hpp>

#include "model/cpu/cpu_model.hpp"
#include "model/delay/delay_model.hpp"
#include "model/gpu/gpu_model.hpp"
#include "model/mpi/mpi_model.hpp"
#include "model/mpiio/mpi_io_model.hpp"
#include "model/nccl/nccl_model.hpp"
#include "model/one_sided/one_sided_model.hpp"
#include "model/storage/storage_model.hpp"
#include "model/training/training_model.hpp"
#include "model/training/transformer_model.hpp"

namespace forerun::model {

// A model may use the models before it.
using Models = boost::mp11::mp_list<  //
    CpuModel,                         //
    GpuModel,                         //
    NcclModel,                        //
    MpiModel,                         //
    OneSidedModel,                    //
    DelayModel,                       //
    TrainingModel,                    //
    TransformerModel,                 //
    StorageModel,                     //
    MpiIoModel>;

template <class Candidate, class Op>
concept Handles = requires(Candidate& model, Thread& thread, const Op& operation) {
  model.run(thread, operation);
};

template <class Op>
struct HandlerOf {
  template <class Candidate>
  using fn = std::bool_constant<Handles<Candidate, Op>>;
};

// Passes an operation to the one model that has a `run` for it.
template <class Op>
bool run_in_model(JobContext& job, Thread& thread, const Op& operation) {
  using Handlers = boost::mp11::mp_copy_if_q<Models, HandlerOf<Op>>;
  static_assert(boost::mp11::mp_size<Handlers>::value == 1, "exactly one model must handle each operation");
  using Handler = boost::mp11::mp_front<Handlers>;
  return static_cast<Handler&>(*job.models[boost::mp11::mp_find<Models, Handler>::value])
      .run(thread, operation);
}

// Lets the models that have a `prefetch_thread` fetch their state for a thread, in stages 0 and 1.
inline void prefetch_in_models(const JobContext& job, const Thread& thread, int stage) {
  boost::mp11::mp_for_each<boost::mp11::mp_iota<boost::mp11::mp_size<Models>>>([&](auto index) {
    using Candidate = boost::mp11::mp_at_c<Models, index>;
    if constexpr (requires { &Candidate::prefetch_thread; })
      static_cast<const Candidate&>(*job.models[index]).prefetch_thread(thread, stage);
  });
}

}  // namespace forerun::model
