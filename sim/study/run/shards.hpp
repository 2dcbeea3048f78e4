// How the simulations of a study are divided among processes that were started separately.
#pragma once

#include <string>

#include "core/launcher.hpp"

namespace forerun::study {

// "3/8". The parts count from 1 or from 0: 8/8 is 0/8.
Share parse_shard(const std::string& text);

}  // namespace forerun::study
