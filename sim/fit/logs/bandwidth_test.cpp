// Reads the output of the CUDA sample bandwidthTest.
#include <cmath>

#include "fit/logs/gpu_rows.hpp"
#include "fit/logs/log_lines.hpp"
#include "fit/logs/readers.hpp"

namespace forerun::fit::logs {
namespace {

// bandwidthTest sums the rates of devices that it measures one after another, and counts a copy within a
// device twice. It prints only one decimal, so the rate of a small copy has a large rounding error.
void add_copy(Log& log, const LogLines& lines, const std::string& direction, bool is_pageable, Bytes bytes,
              double printed_rate, const std::string& unit, int devices) {
  const double rounding = 0.1 / std::sqrt(12) / printed_rate;
  const bool is_within_device = direction == "d2d";
  const std::string copy_name = is_within_device     ? "copy_within"
                                : direction == "h2d" ? "copy_to_gpu"
                                                     : "copy_to_host";
  add_gpu_row(
      log, lines.here(), "cuda." + copy_name + (is_pageable && !is_within_device ? "_pageable" : ""), bytes,
      Bandwidth(printed_rate * (unit == "g" ? 1e9 : mebibyte.value()) / devices / (is_within_device ? 2 : 1)),
      1, rounding > 0.01 ? std::optional(rounding) : std::nullopt);
}

}  // namespace

void read_bandwidth_test(Log& log) {
  std::string direction;
  std::string unit;  // empty outside a table
  bool is_pageable = false;
  int devices = 1;
  for (LogLines lines(log.source); lines.next();) {
    if (lines.contains("bandwidthtest-") &&
        lines.has(
            R"(bandwidthtest-(h2d|d2h|d2d)(\S*), bandwidth = ([\d.]+) ([gm])b/s, .* size = (\d+) bytes, )"
            R"(numdevsused = (\d+))")) {
      log.is_recognised = true;
      add_copy(log, lines, lines.word(1), lines.word(2).starts_with("-page"), Bytes(lines.number(5)),
               lines.number(3), lines.word(4), lines.count(6));
    } else if (lines.contains("device(s)") &&
               lines.has(R"(([hd])\w+ to ([hd])\w+ bandwidth, (\d+) device)")) {
      log.is_recognised = true;
      direction = lines.word(1) + "2" + lines.word(2);
      devices = lines.count(3);
      is_pageable = false;
    } else if (direction.empty()) {
      continue;
    } else if (lines.contains("memory transfers")) {
      is_pageable = lines.contains("pageable");
    } else if (lines.has(R"(transfer size \(bytes\) bandwidth ?\(([gm])b/s\))")) {
      unit = lines.word(1);
    } else if (!unit.empty() && lines.has(R"((?:^|[:\]] )(\d+) (\d+\.\d+)$)")) {
      add_copy(log, lines, direction, is_pageable, Bytes(lines.number(1)), lines.number(2), unit, devices);
    } else if (lines.contains("result = ") || lines.line.starts_with('#')) {
      direction = unit = "";
    }
  }
}

}  // namespace forerun::fit::logs
