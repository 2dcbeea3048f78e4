// Recording a call on a descriptor, for the hooks of POSIX and of stdio.
#pragma once

#include "hook.hpp"

namespace forerun::record {

// For a call that returns how many bytes it moved. Without an offset, it moves the descriptor's own.
void record_transfer(Call& call, Kind kind, int descriptor, Field offset = traces::native::none);

void record_close(Call& call, int descriptor);

// False on a C library that does not allow it.
bool hook_stdio();

}  // namespace forerun::record
