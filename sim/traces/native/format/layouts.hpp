// The names and the fields of each kind of record. Those of operations come from the operations'
// declarations.
#pragma once

#include <string_view>
#include <vector>

#include "traces/native/format/record.hpp"

namespace forerun::traces::native {

struct RecordLayout {
  struct FieldName {
    std::string_view name;
    bool is_amount;  // It is encoded by `to_field`.
  };

  std::string_view name;
  std::vector<FieldName> fields;
  std::size_t required_fields = 0;
  bool ends_in_list = false;  // The last field takes any number of values.
};

// Returns null for a number that no kind of record has.
const RecordLayout* layout_of(Field kind);

}  // namespace forerun::traces::native
