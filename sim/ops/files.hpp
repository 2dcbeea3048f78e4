// Files and the arrays in them, as plain data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/location.hpp"
#include "core/units.hpp"

namespace forerun::inline ops {

// How a file is striped from where the component before it ends. 0 stands for the file system's choice.
struct Component {
  Bytes end = Bytes::infinite();
  Bytes stripe_size;
  int stripe_count = 0;
};

// Those of MPI-IO. 0 stands for the library's choice.
struct IoHints {
  enum class Use : std::uint8_t { automatic, enable, disable };

  int aggregators = 0;
  Bytes buffer;
  Bytes read_sieve;
  Bytes write_sieve;
  Use gathers_reads = Use::automatic;
  Use gathers_writes = Use::automatic;
  Use sieves_reads = Use::automatic;
  Use sieves_writes = Use::automatic;
};

// Files that share a name and a layout. One of them is picked by an index, so that a million cost no memory.
struct FileSet {
  enum class Tier : std::uint8_t { file_system, scratch, burst_buffer };
  enum class Caching : std::uint8_t { cold, warm, direct };
  enum class Staging : std::uint8_t { none, files, share, patches };

  std::string name;
  Bytes stripe_size;               // 0 for the file system's
  int stripe_count = 0;            // 0 for the file system's
  bool is_shared = false;          // one file for the job, not one for each rank
  std::vector<std::string> paths;  // by index, where they were recorded
  static constexpr int all_targets = -1;

  std::vector<Component> components;  // a progressive layout, in place of the stripes above
  Tier tier = Tier::file_system;
  Caching caching = Caching::cold;
  Staging staging = Staging::none;
  bool has_own_directories = false;  // one for each rank
  IoHints hints;
  std::int64_t count = 1;
  Bytes size;                // of each; 0 where it is not known
  std::vector<Bytes> sizes;  // by index, as far as a recording reached
  Location where;            // of its settings

  Bytes size_of(std::int64_t index) const {
    return size == Bytes() && index < std::ssize(sizes) ? sizes[index] : size;
  }
  const std::string& title() const { return paths.empty() ? name : paths.front(); }
  bool is_copied_whole() const { return staging == Staging::files || staging == Staging::share; }
};

using Extents = std::vector<std::int64_t>;  // the slowest dimension first

struct Dataset {
  enum class Format : std::uint8_t { hdf5, tiff, raw };

  struct Filter {
    std::string name;
    double ratio = 0;  // 0 where it is not known
    Bandwidth decode;  // of the bytes that come out
    Bandwidth encode;
  };

  std::string name;
  const FileSet* files = nullptr;
  std::int64_t index = 0;  // of its file, in a recording
  Format format = Format::hdf5;
  Extents shape;
  std::int64_t element = 1;
  Extents chunk;  // a tile or a strip too; empty when it is contiguous
  bool has_strips = false;
  std::optional<Filter> filter;
  std::int64_t address = 2048;  // of the data in the file

  // How the library is set.
  std::int64_t sieve = 64 << 10;
  std::int64_t cache_bytes = 1 << 20;
  std::int64_t cache_slots = 521;
  bool has_latest_index = false;
  bool is_parallel = false;  // opened through MPI-IO
  bool exists = false;       // before the first write
  int open_files = 1;        // that a thread keeps open
  Location where;
};

}  // namespace forerun::inline ops
