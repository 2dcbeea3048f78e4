// One run as a page.
#pragma once

#include <string>

#include "result/timeline.hpp"

namespace forerun::report {

// `inputs` is the resolved platform and workload, as YAML.
std::string to_page(const Result& result, const Timeline& timeline, const std::string& inputs);

// Of a run that deadlocks or runs out of memory, as far as it got.
std::string to_failure_page(const std::string& title, const std::string& cause, const Timeline& timeline,
                            const std::string& inputs);

}  // namespace forerun::report
