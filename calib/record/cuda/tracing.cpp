#include "tracing.hpp"

#include <unistd.h>

#include <cstdlib>

namespace forerun::record {
namespace {

// Frameworks make several queries for each launch, and CUPTI's report of one takes ten times as long as the
// query. This must be done before the program's calls begin: if a callback is turned off during its call,
// CUPTI takes all later calls of that thread for nested ones, and gives them one correlation id.
void ignore_quick_queries(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain) {
  constexpr CUpti_CallbackId max_id = 2048;
  for (CUpti_CallbackId id = 1; id < max_id; ++id) {
    const char* name = nullptr;
    if (cupti.get_callback_name(domain, id, &name) == CUPTI_SUCCESS && name != nullptr &&
        is_quick_query(name))
      cupti.enable_callback(0, subscriber, domain, id);
  }
}

CUptiResult trace_calls() {
  CUpti_SubscriberHandle subscriber = nullptr;
  CUptiResult result = cupti.subscribe(&subscriber, on_call, nullptr);
  for (const auto domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API}) {
    if (result == CUPTI_SUCCESS) result = cupti.enable_domain(1, subscriber, domain);
    if (result == CUPTI_SUCCESS) ignore_quick_queries(subscriber, domain);
  }
  return result;
}

// A forked child has none of CUPTI's threads to wait for.
void flush_at_exit() {
  static const pid_t owner = getpid();
  std::atexit([] {
    if (getpid() == owner) flush_activities();
  });
}

}  // namespace
}  // namespace forerun::record

void forerun_trace_cuda(std::string& cause) {
  using namespace forerun::record;
  cause = cupti.load();
  if (!cause.empty()) return;
  CUptiResult result = trace_calls();
  if (result == CUPTI_SUCCESS) result = trace_activities();
  if (result != CUPTI_SUCCESS) {
    const char* name = "unknown error";
    cupti.get_result_string(result, &name);
    cause = std::string("CUPTI says ") + name;
    return;
  }
  flush_at_exit();
  std::uint32_t version = 0;
  cupti.get_version(&version);
  const Busy busy;
  process->journal.add_fact("cupti", std::to_string(version));
  process->gpu.number_of_stream = number_of_stream;
}
