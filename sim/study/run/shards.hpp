// Parses the shard with which separately started processes divide the simulations of a study.
#pragma once

#include <string>

#include "core/launcher.hpp"

namespace forerun::study {

// Parses a text such as "3/8". Shards may be numbered from 1 or from 0, so 8/8 is the same as 0/8.
Share parse_shard(const std::string& text);

}  // namespace forerun::study
