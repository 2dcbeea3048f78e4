// The vocabulary with which an operation declares its fields. The native trace format, `trace show --dump`,
// the spool, loop detection and the plain YAML steps are all derived from these declarations.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

namespace forerun::inline ops {

struct OperationType {
  // The number and the name of the operation's record in native traces. Stored traces depend on both, so they
  // never change. An operation without a number is never stored.
  std::optional<int> record;
  std::string_view record_name;
  // The name in timelines and messages.
  std::string_view title = record_name;
  // False if a stretch of a trace that contains the operation must not be fast-forwarded.
  bool may_repeat = true;
  // If this help text is given, the operation is also a YAML step, with one key for each field.
  std::string_view step_help;
};

// How one member of an operation is stored. Fields are stored in the order of their declarations, so a new
// field goes last and is optional.
struct OperationField {
  enum class Role : std::uint8_t {
    value,
    peer,         // a rank of the job, or one of the special values from `low` up
    position,     // a place in a file or a loop, which may differ between the periods of a loop
    file_index,   // selects a file of the set that the previous field names
    gpu_flag,     // a bool that is stored as a bit of the next field
    next_record,  // a bool that selects the record with the next number, which has this field's name
    call_time,    // the duration of a recorded call, which the record's timing holds
  };

  std::string_view name;
  std::int64_t low = 0;  // for a communicator, -1 allows a null pointer
  std::int64_t high = std::numeric_limits<std::int64_t>::max();
  Role role = Role::value;
  bool is_optional = false;  // older traces lack the field, and the member then keeps its default
  std::string_view help;     // for the key of a YAML step
};

// The type of a field that only the recorder fills in. It is written as 0.
struct RecorderOnly {};

namespace field {

constexpr OperationField optional(OperationField field) {
  field.is_optional = true;
  return field;
}

template <class Enum>
constexpr OperationField choice(std::string_view name, Enum last) {
  return {name, 0, static_cast<std::int64_t>(last)};
}

constexpr OperationField label(std::string_view name) {
  return {name, std::numeric_limits<std::int64_t>::min()};
}

constexpr OperationField with_role(OperationField::Role role, std::string_view name = {},
                                   std::int64_t low = 0) {
  return {name, low, std::int64_t{1} << 62, role};
}

}  // namespace field

}  // namespace forerun::inline ops
