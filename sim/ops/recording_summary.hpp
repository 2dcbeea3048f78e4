// What a recording holds besides its operations, summed up, as plain data.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace forerun::inline ops {

// Calls, and the bytes that they moved.
struct Traffic {
  std::int64_t count = 0;
  Bytes bytes;

  void add(Bytes more) {
    ++count;
    bytes += more;
  }
};

struct FileTraffic {
  Traffic reads;
  Traffic writes;
  std::int64_t metadata_calls = 0;
};

struct RecordingSummary {
  // What the program asked a library for, and the file calls that the library made of it.
  struct Layer {
    FileTraffic asked;
    FileTraffic beneath;
  };

  struct Dataset : Layer {
    Bytes element_size;
    std::string layout;
    std::vector<std::int64_t> extents;
    std::vector<std::int64_t> chunk;  // empty unless it is chunked
    std::vector<std::string> filters;
  };

  struct Calls {
    std::int64_t count = 0;
    Seconds time;
  };

  // Summed over the ranks' own threads.
  struct Times {
    Seconds compute;
    Seconds mpi;
    Seconds polling;
    Seconds files;
    Seconds sleep;
    Seconds off_cpu;
  };

  std::map<std::string, std::string> facts;  // of rank 0: its command, its machine and its libraries
  int hosts = 0;
  bool is_partial = false;
  Times times;
  std::map<std::string, Calls> calls;  // by function
  std::map<std::string, std::int64_t> unmodelled;
  std::int64_t failed_polls = 0;
  Seconds spinning;                                // between polls, and taken for waiting
  Seconds compute_between_polls;                   // that then succeeded, of the process with the most
  Seconds compute_outside;                         // of the run
  std::map<std::string, FileTraffic> outside_run;  // by file
  std::map<std::string, Layer> mpi_files;          // by file
  std::map<std::pair<std::string, std::string>, Dataset> datasets;  // by file and name
  Bytes size;
};

}  // namespace forerun::inline ops
