// Parses the arguments of one line of a SimGrid trace. They count from 0, after the rank and the action.
#pragma once

#include <string_view>
#include <vector>

#include "core/io/line_reader.hpp"
#include "ops/operation.hpp"
#include "traces/trace_warnings.hpp"

namespace forerun::traces {

// SMPI's constants. Its tracer writes `undefined` for both MPI_ANY_SOURCE and MPI_PROC_NULL.
namespace smpi {
constexpr int undefined = -333;
constexpr int any_tag = -444;
constexpr int any_source = -555;
constexpr int proc_null = -666;
}  // namespace smpi

class SimgridLine {
 public:
  SimgridLine(const WordReader& reader, Bytes default_type, TraceWarnings& trace_warnings)
      : reader_(reader), default_type_(default_type), trace_warnings_(trace_warnings) {}

  int arguments() const { return static_cast<int>(reader_.words().size()) - 2; }
  Location where() const { return reader_.location(1); }
  Location where(int argument) const { return reader_.location(argument + 2); }

  // `form` shows the arguments, for the error.
  void expect(int minimum, int maximum, std::string_view form) const;
  [[noreturn]] void fail(int argument, std::string_view cause, std::string_view hint = {}) const;
  void warn(std::string_view what, std::string_view handling) const {
    trace_warnings_.add(what, handling, where());
  }

  double number(int argument) const;
  double non_negative_number(int argument) const;
  int integer(int argument) const;
  int tag(int argument) const;

  // Returns the size of a count of elements of the type at `type_argument`, which may be past the end of the
  // line.
  Bytes size(int count_argument, int type_argument) const;
  void sizes(int first_argument, int count, int type_argument, std::vector<Bytes>& result) const;

 private:
  Bytes type_size(int argument) const;

  const WordReader& reader_;
  Bytes default_type_;
  TraceWarnings& trace_warnings_;
};

}  // namespace forerun::traces
