#include <dlfcn.h>

#include <bit>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "mock.hpp"

namespace {

// This state is never destroyed, because the last flush happens at exit.
struct Cupti {
  CUpti_CallbackFunc subscriber = nullptr;
  void* user_data = nullptr;
  std::set<CUpti_CallbackDomain> domains;
  std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> disabled;
  std::set<CUpti_ActivityKind> kinds;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  std::vector<std::string> records;
  std::size_t dropped = 0;
  std::uint32_t calls = 0;
  bool has_started = false;
}& cupti = *new Cupti;

void start_driver() {
  if (std::exchange(cupti.has_started, true)) return;
  const char* path = std::getenv("CUDA_INJECTION64_PATH");
  if (void* library = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr)
    std::bit_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
  CUpti_ActivityDevice5 device{
      .kind = CUPTI_ACTIVITY_KIND_DEVICE, .name = "NVIDIA A100-SXM4-40GB", .isCudaVisible = 1};
  mock::report(&device, sizeof device);
}

}  // namespace

namespace mock {

std::uint64_t now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// The call that starts the driver has been entered before anyone could subscribe.
Traced::Traced(CUpti_CallbackId id, const char* name, const void* parameters, CUpti_CallbackDomain domain)
    : domain_(domain),
      id_(id),
      data_{CUPTI_API_ENTER, name,         parameters, &result, nullptr, std::bit_cast<CUcontext>(&cupti), 1,
            &shared_,        ++cupti.calls} {
  call_back();
  start_driver();
}

Traced::~Traced() {
  data_.callbackSite = CUPTI_API_EXIT;
  call_back();
}

void Traced::call_back() {
  if (cupti.domains.contains(domain_) && !cupti.disabled.contains({domain_, id_}))
    cupti.subscriber(cupti.user_data, domain_, id_, &data_);
}

void report(const void* record, std::size_t size) {
  if (cupti.kinds.contains(static_cast<const CUpti_Activity*>(record)->kind))
    cupti.records.emplace_back(static_cast<const char*>(record), size);
}

}  // namespace mock

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*subscriber*/, CUpti_CallbackFunc callback,
                           void* userdata) {
  if (std::getenv("MOCK_OTHER_PROFILER") != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  cupti.subscriber = callback;
  cupti.user_data = userdata;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(std::uint32_t /*enable*/, CUpti_SubscriberHandle /*subscriber*/,
                              CUpti_CallbackDomain domain) {
  cupti.domains.insert(domain);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t cbid, const char** name) {
  if (domain != CUPTI_CB_DOMAIN_RUNTIME_API || cbid != CUPTI_RUNTIME_TRACE_CBID_cudaGetDeviceCount_v3020)
    return CUPTI_ERROR_INVALID_PARAMETER;
  *name = "cudaGetDeviceCount_v3020";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t enable, CUpti_SubscriberHandle /*subscriber*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid) {
  if (enable == 0) cupti.disabled.emplace(domain, cbid);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  cupti.kinds.insert(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc /*clock*/) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  cupti.request = request;
  cupti.complete = complete;
  return CUPTI_SUCCESS;
}

// Each buffer holds one record. With MOCK_DROPS_KERNELS, there is no room for the records of kernels.
// With MOCK_SLOW_FLUSH, a flush takes a second of CPU time.
CUptiResult cuptiActivityFlushAll(std::uint32_t /*flag*/) {
  const std::clock_t start = std::clock();
  while (std::getenv("MOCK_SLOW_FLUSH") != nullptr && std::clock() - start < CLOCKS_PER_SEC) continue;
  for (const auto& record : std::exchange(cupti.records, {})) {
    if (std::getenv("MOCK_DROPS_KERNELS") != nullptr &&
        std::bit_cast<const CUpti_Activity*>(record.data())->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      ++cupti.dropped;
      continue;
    }
    std::uint8_t* buffer = nullptr;
    std::size_t size = 0;
    std::size_t max_records = 0;
    cupti.request(&buffer, &size, &max_records);
    record.copy(std::bit_cast<char*>(buffer), size);
    cupti.complete(nullptr, 0, buffer, size, record.size());
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t /*size*/, CUpti_Activity** record) {
  if (*record != nullptr) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = std::bit_cast<CUpti_Activity*>(buffer);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, std::uint32_t /*stream*/,
                                              std::size_t* dropped) {
  *dropped = std::exchange(cupti.dropped, 0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  *version = CUPTI_API_VERSION;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** name) {
  *name = "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED";  // the mock's only error
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetStreamIdEx(CUcontext /*context*/, CUstream stream, std::uint8_t /*per_thread*/,
                               std::uint32_t* id) {
  *id = mock::id_of(stream);
  return CUPTI_SUCCESS;
}
