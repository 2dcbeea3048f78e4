// CUPTI reports the program's calls as they are made, and later the GPU's activities for those calls. The
// trace reader joins the two by their correlation ids.
#pragma once

#include "cupti_library.hpp"
#include "process.hpp"
#include "thread.hpp"

namespace forerun::record {

void CUPTIAPI on_call(void* unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* details);
bool is_quick_query(std::string_view name);
Field number_of_stream(void* stream);

CUptiResult trace_activities();
void flush_activities();

}  // namespace forerun::record
