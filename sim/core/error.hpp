// The two ways in which a command fails.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "core/location.hpp"

namespace forerun::inline core {

// The input is wrong. what() is the whole message: the place, the cause, the line and a hint.
class InputError : public std::runtime_error {
 public:
  static constexpr int exit_status = 2;

  // `line` is the text of the offending line, for a source that does not keep its text.
  InputError(const Location& where, std::string_view cause, std::string_view hint = {},
             std::string_view line = {});

  // One that another process has composed.
  static InputError relayed(const std::string& message) { return InputError(message); }

  // Without the place, the line and the hint.
  std::string cause() const { return cause_.what(); }

 private:
  explicit InputError(const std::string& message) : std::runtime_error(message), cause_(message) {}

  std::runtime_error cause_;  // a text that is copied without throwing
};

// Values that are well written, and do not go together: more ranks than the machine holds, say. In a study
// this rules out one design, where any other input error refuses the whole.
class Conflict : public InputError {
 public:
  using InputError::InputError;
};

// The input is valid, and the simulated program fails: it deadlocks, or does not fit in memory.
class ProgramFailure : public std::runtime_error {
 public:
  static constexpr int exit_status = 1;

  using std::runtime_error::runtime_error;
};

}  // namespace forerun::inline core
