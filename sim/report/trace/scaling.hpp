// The output of `trace compare` and `trace scale`.
#pragma once

#include "analysis/scaling.hpp"

namespace forerun::report {

std::string to_text(const analysis::Contrast& comparison);
std::string to_json(const analysis::Contrast& comparison);

// `path` is where the model was written.
std::string to_text(const analysis::Scaling& scaling, const std::string& path);
std::string to_json(const analysis::Scaling& scaling, const std::string& path);

// Lists the information that an anonymised model still contains.
std::vector<std::string> what_remains(const analysis::Scaling& scaling);

}  // namespace forerun::report
