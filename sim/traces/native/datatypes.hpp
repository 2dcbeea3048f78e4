// Decodes the MPI datatypes of a recording, which docs/trace-format.md defines.
#pragma once

#include <optional>

#include "ops/blocks.hpp"
#include "traces/native/format/decoder.hpp"

namespace forerun::traces::native {

struct Datatype {
  Blocks blocks;  // the bytes of one element, in the order in which MPI transfers them
  Field extent = 0;

  bool is_contiguous() const { return blocks.bytes() == extent && blocks.pieces() == 1; }
};

// Returns nothing for a type that has too many blocks, or that was not decomposed. Throws Malformed.
std::optional<Datatype> decode_datatype(Fields fields);

// Returns the shape of the `View` that an access selects, or nothing if no `View` can describe it. The file
// type repeats from `displacement` on, and the access starts at its selected byte with the number `first`.
std::optional<std::vector<Field>> shape_of_access(const Datatype& file_type, Field displacement, Field first,
                                                  Field bytes);

}  // namespace forerun::traces::native
