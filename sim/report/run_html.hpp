// The HTML report of one run.
#pragma once

#include <string>

#include "result/timeline.hpp"

namespace forerun::report {

// `inputs` is the resolved platform and workload, as YAML.
std::string to_html(const Result& result, const Timeline& timeline, const std::string& inputs);

// The report of a run that deadlocked or ran out of memory, up to the failure.
std::string to_failure_page(const std::string& title, const std::string& cause, const Timeline& timeline,
                            const std::string& inputs);

}  // namespace forerun::report
