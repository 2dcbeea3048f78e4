// The recorder's datasets and selections. Both functions throw Malformed.
#pragma once

#include "ops/files.hpp"
#include "traces/native/format/decoder.hpp"

namespace forerun::traces::native {

// Without its file. One that no what-if can change, such as a scalar or a virtual one, has no shape.
Dataset dataset_of(const Record& definition);

// `form` starts with the form's number. Of very many boxes, the one that holds them all.
std::vector<std::int64_t> boxes_of(Fields form, const Extents& array);

std::string name_of_filter(Field number);

}  // namespace forerun::traces::native
