// Decodes the recorder's dataset and selection records. The functions throw Malformed for a damaged record.
#pragma once

#include "ops/files.hpp"
#include "traces/native/format/decoder.hpp"

namespace forerun::traces::native {

// Returns the dataset without its file. A dataset that no what-if can change, such as a scalar or virtual
// one, has no shape.
Dataset decode_dataset(const Record& definition);

// Returns the boxes of a selection. `form` starts with the number of the selection's form. Very many boxes
// are replaced by their bounding box.
std::vector<std::int64_t> decode_boxes(Fields form, const Extents& array);

std::string name_of_filter(Field number);

}  // namespace forerun::traces::native
