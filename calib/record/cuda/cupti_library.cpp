#include "cupti_library.hpp"

#include <dlfcn.h>

#include <bit>

namespace forerun::record {
namespace {

constexpr int oldest_major = 12;

int driver_major() {
  int version = CUDA_VERSION;
  void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (void* ask = dlsym(driver != nullptr ? driver : RTLD_DEFAULT, "cuDriverGetVersion"))
    std::bit_cast<decltype(&cuDriverGetVersion)>(ask)(&version);
  return version / 1000;
}

std::string name_of(int major) {
  return "libcupti.so." + std::to_string(major);
}

// A CUPTI that the program has loaded comes first, because two of them cannot trace one process. Otherwise
// the newest that the driver supports is taken, from the loader's path or from the Toolkit of the build.
void* open_cupti(int newest_major) {
  if (dlsym(RTLD_DEFAULT, "cuptiSubscribe") != nullptr) return dlopen(nullptr, RTLD_LAZY);
  for (const int mode : {RTLD_LAZY | RTLD_NOLOAD, RTLD_LAZY}) {
    for (int major = newest_major; major >= oldest_major; --major) {
      for (const char* folder : {"", CUPTI_FOLDER "/"}) {
        if (void* library = dlopen((folder + name_of(major)).c_str(), mode)) return library;
      }
    }
  }
  return nullptr;
}

}  // namespace

constinit CuptiLibrary cupti;

std::string CuptiLibrary::load() {
  const int major = driver_major();
  const auto driver = "the driver is for CUDA " + std::to_string(major);
  if (major < oldest_major) return driver + ", and the recorder needs " + std::to_string(oldest_major);
  void* const library = open_cupti(major);
  if (library == nullptr)
    return driver + ", and " + name_of(major) + " is not found; add its folder to LD_LIBRARY_PATH";
  std::string cause;
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = std::bit_cast<Function>(dlsym(library, name));
    if (function == nullptr) cause = std::string("CUPTI lacks ") + name;
  };
  find(get_version, "cuptiGetVersion");
  find(get_result_string, "cuptiGetResultString");
  find(get_stream_id, "cuptiGetStreamIdEx");
  find(subscribe, "cuptiSubscribe");
  find(enable_domain, "cuptiEnableDomain");
  find(enable_callback, "cuptiEnableCallback");
  find(get_callback_name, "cuptiGetCallbackName");
  find(register_clock, "cuptiActivityRegisterTimestampCallback");
  find(register_buffers, "cuptiActivityRegisterCallbacks");
  find(enable_activity, "cuptiActivityEnable");
  find(get_next_record, "cuptiActivityGetNextRecord");
  find(count_dropped_records, "cuptiActivityGetNumDroppedRecords");
  find(flush, "cuptiActivityFlushAll");
  return cause;
}

}  // namespace forerun::record
