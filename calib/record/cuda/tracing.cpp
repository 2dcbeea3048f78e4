#include "tracing.hpp"

#include <unistd.h>

#include <cstdlib>

namespace forerun::record {
namespace {

CUptiResult trace_calls() {
  CUpti_SubscriberHandle subscriber = nullptr;
  CUptiResult result = cuptiSubscribe(&subscriber, on_call, nullptr);
  for (const auto domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API}) {
    if (result == CUPTI_SUCCESS) result = cuptiEnableDomain(1, subscriber, domain);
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

const char* forerun_trace_cuda() {
  using namespace forerun::record;
  CUptiResult result = trace_calls();
  if (result == CUPTI_SUCCESS) result = trace_activities();
  if (result != CUPTI_SUCCESS) {
    const char* name = "unknown error";
    cuptiGetResultString(result, &name);
    return name;
  }
  flush_at_exit();
  const Busy busy;
  process->journal.add_fact("cupti", std::to_string(CUPTI_API_VERSION));
  process->gpu.number_of_stream = number_of_stream;
  return nullptr;
}
