#pragma once

#include "handlers.hpp"

namespace forerun::record {

// Appends how a datatype was built, in numbers that are the same for every MPI: its constructor, size, lower
// bound and extent; how many integers, addresses and types the constructor took; and then those.
void append_datatype(std::vector<Field>& fields, MPI_Datatype type);

bool is_derived(MPI_Datatype type);

}  // namespace forerun::record
