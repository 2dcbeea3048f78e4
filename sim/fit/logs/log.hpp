// One file of benchmark output: its text, the rows that the readers take from it, and the rows left out.
#pragma once

#include <set>

#include "fit/logs/logs.hpp"

namespace forerun::fit::logs {

constexpr Seconds microsecond(1e-6);
constexpr Bytes kibibyte(1 << 10);
constexpr Bytes mebibyte(1 << 20);
constexpr Bytes gibibyte(1 << 30);

class Log {
 public:
  Log(const Source* text, const JobSize& job_options);

  // Returns whether the text contains `part`, which must be in lower case and have single spaces.
  bool mentions(std::string_view part) const { return plain_text_.find(part) != std::string::npos; }

  std::string lower_case_file_name() const;

  void warn(std::string text) { warnings_.insert(std::move(text)); }

  // Counts results that give no row. `reason` is a clause such as "the validation failed".
  void leave_out(const Location& where, const std::string& reason, std::int64_t count = 1);

  // Returns the warnings, and a line for each reason for which rows were left out.
  std::vector<std::string> messages() const;

  // Returns the hint for a log that gave no row.
  std::string why_empty() const;

  const Source* source;
  JobSize job;  // from the options, and otherwise from the file's name
  bool is_recognised = false;
  Measurements rows;

 private:
  struct Omission {
    std::string reason;
    Location first;
    std::int64_t count = 0;
  };

  std::string plain_text_;
  std::set<std::string> warnings_;
  std::vector<Omission> omissions_;
};

// Returns the reason for leaving out a test that forerun does not model.
std::string no_counterpart_reason(std::string_view test);

// Returns the reason for leaving out a row in which `cell` should be a number.
std::string non_number_reason(std::string_view cell);

}  // namespace forerun::fit::logs
