// The exceptions that end a command: invalid input, and a failure of the simulated program.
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

  // Wraps a complete message that another process has composed.
  static InputError relayed(const std::string& message) { return InputError(message); }

  // Returns the cause alone, without the place, the line and the hint.
  std::string cause() const { return cause_.what(); }

 private:
  explicit InputError(const std::string& message) : std::runtime_error(message), cause_(message) {}

  std::runtime_error cause_;  // Unlike a string, this is copied without throwing.
};

// Values that are valid one by one but conflict with each other, such as more ranks than the machine holds.
// In a study, a Conflict rules out one design, whereas any other InputError rejects the whole study.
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
