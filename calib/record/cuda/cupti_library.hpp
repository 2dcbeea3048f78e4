// Loads CUPTI when the program starts the driver. The recorder does not link CUPTI, because a CUPTI that is
// newer than the driver's major version refuses to work.
#pragma once

#include <cupti.h>

#include <string>

namespace forerun::record {

struct CuptiLibrary {
  // Returns the cause of a failure, or an empty string.
  std::string load();

  decltype(&cuptiGetVersion) get_version = nullptr;
  decltype(&cuptiGetResultString) get_result_string = nullptr;
  decltype(&cuptiGetStreamIdEx) get_stream_id = nullptr;
  decltype(&cuptiSubscribe) subscribe = nullptr;
  decltype(&cuptiEnableDomain) enable_domain = nullptr;
  decltype(&cuptiEnableCallback) enable_callback = nullptr;
  decltype(&cuptiGetCallbackName) get_callback_name = nullptr;
  decltype(&cuptiActivityRegisterTimestampCallback) register_clock = nullptr;
  decltype(&cuptiActivityRegisterCallbacks) register_buffers = nullptr;
  decltype(&cuptiActivityEnable) enable_activity = nullptr;
  decltype(&cuptiActivityGetNextRecord) get_next_record = nullptr;
  decltype(&cuptiActivityGetNumDroppedRecords) count_dropped_records = nullptr;
  decltype(&cuptiActivityFlushAll) flush = nullptr;
};

extern constinit CuptiLibrary cupti;

}  // namespace forerun::record
