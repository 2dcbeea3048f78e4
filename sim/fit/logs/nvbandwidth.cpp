// Reads the output of NVIDIA's nvbandwidth.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "fit/logs/gpu_rows.hpp"
#include "fit/logs/log_lines.hpp"
#include "fit/logs/readers.hpp"

namespace forerun::fit::logs {
namespace {

// forerun models the tests that use the copy engines for one pair of devices, as cudaMemcpy does. A
// bidirectional test reports the rate of one direction. The other copy tests keep their names. Returns an
// empty string for a test that is not a copy within a node.
std::string benchmark_of_nvbandwidth(const std::string& test) {
  static const std::map<std::string, std::string> benchmarks{
      {"host_to_device_memcpy_ce", "copy_to_gpu"},
      {"host_to_all_memcpy_ce", "copy_to_gpu"},
      {"device_to_host_memcpy_ce", "copy_to_host"},
      {"all_to_host_memcpy_ce", "copy_to_host"},
      {"host_to_device_bidirectional_memcpy_ce", "copy_both_ways"},
      {"device_to_host_bidirectional_memcpy_ce", "copy_both_ways"},
      {"host_to_all_bidirectional_memcpy_ce", "copy_both_ways"},
      {"all_to_host_bidirectional_memcpy_ce", "copy_both_ways"},
      {"device_to_device_memcpy_read_ce", "copy_peer"},
      {"device_to_device_memcpy_write_ce", "copy_peer"},
      {"device_to_device_bidirectional_memcpy_read_ce", "copy_peer_both_ways"},
      {"device_to_device_bidirectional_memcpy_write_ce", "copy_peer_both_ways"},
      {"device_local_copy", "copy_within"}};
  if (benchmarks.contains(test)) return "cuda." + benchmarks.at(test);
  if (test.starts_with("multinode") || test.find("latency") != std::string::npos) return "";
  return fmt::format("{}{}", nvbandwidth_prefix, test);
}

// Reads a line of a matrix, which has the row's number and then one cell per GPU.
void read_matrix_row(Log& log, const LogLines& lines, const std::string& test, Bytes size) {
  const auto cells = words_of(lines.word(1));
  const int gpus = test.find("all_") != std::string::npos ? static_cast<int>(cells.size()) : 1;
  for (const auto& cell : cells)
    add_gpu_row(log, lines.here(), benchmark_of_nvbandwidth(test), size,
                Bandwidth(parse_number(cell).value_or(0) * 1e9), gpus);
}

}  // namespace

void read_nvbandwidth(Log& log) {
  std::optional<Bytes> size_in_command;
  std::optional<Bytes> buffer_size;
  Bytes default_size = mebibyte * 512;
  std::string test;
  bool is_in_matrix = false;
  std::vector<std::string> unsupported_tests;
  for (LogLines lines(log.source); lines.next();) {
    if (lines.contains("\"nvbandwidth\""))
      throw InputError(lines.here(), "nvbandwidth's JSON is not read", "run it without --json");
    if (lines.contains("nvbandwidth") && lines.has(R"(nvbandwidth .*(?:-b|--buffersize)[ =]?(\d+))")) {
      size_in_command = mebibyte * lines.number(1);
    } else if (lines.contains("nvbandwidth version")) {
      buffer_size = std::exchange(size_in_command, std::nullopt);
      default_size = mebibyte * (lines.has(R"(v0\.[0-4]\b)") ? 64 : 512);
    } else if (lines.contains("running ") &&
               lines.has(R"(running (?:benchmark )?(\w+(?:_ce|_sm|_tma|_copy))\.$)")) {
      log.is_recognised = true;
      test = lines.word(1);
      is_in_matrix = false;
      if (benchmark_of_nvbandwidth(test).empty() && std::ranges::count(unsupported_tests, test) == 0)
        unsupported_tests.push_back(test);
    } else if (lines.contains("bandwidth (gb/s)")) {
      // For bidirectional copies, a matrix of totals repeats the matrices before it.
      is_in_matrix = !benchmark_of_nvbandwidth(test).empty() && lines.contains("memcpy") &&
                     (!lines.contains("total") || lines.contains("all gpus"));
    } else if (lines.contains("sum ") || lines.contains("waived")) {
      is_in_matrix = false;
    } else if (is_in_matrix && lines.has(R"((?:^|[:\]] )\d+((?: (?:\d+\.\d+|n/a))+)$)")) {
      read_matrix_row(log, lines, test, buffer_size.value_or(default_size));
      if (!buffer_size)
        log.warn(
            fmt::format("nvbandwidth does not print the size of its copies, so it is assumed to be {}; to "
                        "override this, put a line such as `nvbandwidth -b 128` above the output",
                        to_string(default_size)));
    }
  }
  if (!unsupported_tests.empty())
    log.warn("these tests of nvbandwidth have no counterpart in forerun, and are left out: " +
             join_words(unsupported_tests));
}

}  // namespace forerun::fit::logs
