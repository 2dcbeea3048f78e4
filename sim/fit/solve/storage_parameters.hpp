// The parameters of storage that a fit may change.
#pragma once

#include "fit/solve/free_parameters.hpp"
#include "platform/platform.hpp"

namespace forerun::fit {

// Adds nothing for a platform without storage.
void add_storage_unknowns(FreeParameters& all, const Platform& platform, const Measurements& rows);

}  // namespace forerun::fit
