// What `trace compare` and `trace scale` print.
#pragma once

#include "analysis/scaling.hpp"

namespace forerun {

std::string to_text(const Contrast& comparison);
std::string to_json(const Contrast& comparison);

// `path` is where the model was written.
std::string to_text(const Scaling& scaling, const std::string& path);
std::string to_json(const Scaling& scaling, const std::string& path);

// What an anonymous model still tells its reader.
std::vector<std::string> what_remains(const Scaling& scaling);

}  // namespace forerun
