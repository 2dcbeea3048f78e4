// Records a call on a descriptor, for the hooks of POSIX and of stdio.
#pragma once

#include "hook.hpp"

namespace forerun::record {

// Records a call that returns how many bytes it transferred. Without an offset, the call uses the
// descriptor's file position.
void record_transfer(Call& call, Kind kind, int descriptor, Field offset = traces::native::none);

void record_close(Call& call, int descriptor);

// Returns false if the C library does not allow the hooks.
bool hook_stdio();

}  // namespace forerun::record
