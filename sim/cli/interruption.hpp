// Installs a handler so that Ctrl-C ends a run at once and prints how far the run got.
#pragma once

#include "core/units.hpp"

namespace forerun::cli {

void report_interruptions();

// Records the progress that the handler prints.
void note_progress(double fraction, Seconds simulated);

}  // namespace forerun::cli
