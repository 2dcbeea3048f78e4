// Reads the output of BabelStream.
#include <cmath>
#include <map>

#include "fit/logs/gpu_rows.hpp"
#include "fit/logs/log_lines.hpp"
#include "fit/logs/readers.hpp"

namespace forerun::fit::logs {
namespace {

// Takes a prefix such as "m", "mi", "g" or "gi".
double babelstream_unit(const std::string& prefix) {
  return std::pow(prefix.ends_with('i') ? 1024 : 1000, prefix.starts_with('k')   ? 1
                                                       : prefix.starts_with('m') ? 2
                                                                                 : 3);
}

}  // namespace

// BabelStream prints the rate of a kernel's best run.
void read_babelstream(Log& log) {
  static const std::map<std::string, int> arrays_per_kernel{{"copy", 2},  {"mul", 2}, {"add", 3},
                                                            {"triad", 3}, {"dot", 2}, {"nstream", 4}};
  std::string implementation;
  Bytes array;
  double unit = 0;
  for (LogLines lines(log.source); lines.next();) {
    if (lines.contains("babelstream") && lines.has("(^| )babelstream$")) {
      implementation = "an unnamed implementation";
      array = {};
      unit = 0;
    } else if (implementation.empty()) {
      continue;
    } else if (lines.has("implementation: (.+)")) {
      log.is_recognised = true;
      implementation = lines.word(1);
    } else if (lines.has(R"(array size: ([\d.]+) ([kmg]i?)b)")) {
      array = Bytes(lines.number(1) * babelstream_unit(lines.word(2)));
    } else if (lines.has(R"(function ([kmg]i?)b(?:ytes)?/s)")) {
      unit = babelstream_unit(lines.word(1));
    } else if (lines.contains("validation failed")) {
      log.warn("BabelStream found wrong results, so its times may mean nothing");
    } else if (unit > 0 && lines.has(R"((?:^| )(copy|mul|add|triad|dot|nstream) (\S+) \S+ \S+ \S+$)")) {
      if (implementation == "cuda" || implementation == "hip") {
        add_gpu_row(log, lines.here(), "cuda.memory",
                    Bytes(std::round(array.value())) * arrays_per_kernel.at(lines.word(1)),
                    Bandwidth(lines.number(2) * unit));
      } else {
        log.leave_out(lines.here(), "BabelStream with " + implementation + " need not have run on a GPU");
      }
    }
  }
}

}  // namespace forerun::fit::logs
