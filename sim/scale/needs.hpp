// Rehearses a draft on many numbers of ranks, awkward ones among them, and settles which of them it takes.
#pragma once

#include "scale/drafting.hpp"

namespace forerun::scale {

// Buffers the sends that need it, and writes the draft's needs. Where no simple need keeps it from failing,
// the channels that fail become irregular, or if there are none, collectives lose their conditions.
void settle_needs(Drafted& drafted, const Evidence& evidence);

}  // namespace forerun::scale
