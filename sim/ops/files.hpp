// Files and the arrays in them, as plain data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/location.hpp"
#include "core/units.hpp"

namespace forerun::inline ops {

// The striping of a file from the end of the previous component. 0 selects the file system's default.
struct Component {
  Bytes end = Bytes::infinite();
  Bytes stripe_size;
  int stripe_count = 0;
  std::string pool;  // The empty name selects the file system's main targets.
};

// The hints of MPI-IO. 0 selects the library's default.
struct IoHints {
  enum class Use : std::uint8_t { automatic, enable, disable };

  enum class Library : std::uint8_t { unknown, romio, ompio };
  static constexpr int every_rank = -1;

  int aggregators = 0;
  Bytes buffer;
  Bytes read_sieve;
  Bytes write_sieve;
  Use gathers_reads = Use::automatic;
  Use gathers_writes = Use::automatic;
  Use sieves_reads = Use::automatic;
  Use sieves_writes = Use::automatic;
  int per_node = 0;                     // the most aggregators on one node, or `every_rank`
  int per_target = 0;                   // the most aggregators that write to one Lustre target
  Library recorded = Library::unknown;  // the library under which a recorded program ran
  bool is_threaded = false;  // The program uses MPI_THREAD_MULTIPLE, with which OMPIO never sieves a write.

  bool operator==(const IoHints&) const = default;

  bool needs_romio() const {
    const auto is_given = [](Use use) { return use != Use::automatic; };
    return read_sieve > Bytes() || write_sieve > Bytes() || is_given(gathers_reads) ||
           is_given(gathers_writes) || is_given(sieves_reads) || is_given(sieves_writes) || per_node != 0 ||
           per_target != 0;
  }
};

// What a Darshan log says about a set of files, beyond their calls.
struct LoggedFiles {
  bool has_stripes = false;        // The set's stripes are those of the log, and no user chose them.
  int targets = 0;                 // the number of targets of the logged file system, or 0 if it is unknown
  std::vector<int> first_targets;  // for each file, its first target, or -1
  // The bytes of collective calls, divided by the time that MPI-IO spent on them outside its file calls.
  Bandwidth exchange_rate = Bandwidth::infinite();
};

// Changes to the way in which a program uses a set of files. The workload applies them to the operations.
struct AccessChanges {
  std::optional<bool> is_collective;
  std::optional<bool> is_shared;
  std::int64_t alignment = 1;
};

// Files that share a name and a layout. An index selects one of them, so a million files need no memory.
struct FileSet {
  enum class Tier : std::uint8_t { file_system, scratch, burst_buffer };
  enum class Caching : std::uint8_t { cold, warm, direct };
  enum class Staging : std::uint8_t { none, files, share, patches };
  // One directory for all ranks, one for each rank, or one that is striped over all metadata servers.
  enum class Directory : std::uint8_t { shared, own, striped };

  std::string name;
  Bytes stripe_size;               // 0 selects the file system's default.
  int stripe_count = 0;            // 0 selects the file system's default.
  bool is_shared = false;          // All ranks use the same file, instead of one each.
  std::vector<std::string> paths;  // the recorded path of each file
  static constexpr int all_targets = -1;

  std::vector<Component> components;  // A progressive layout replaces the stripes above.
  Tier tier = Tier::file_system;
  Caching caching = Caching::cold;
  Staging staging = Staging::none;
  Directory directory = Directory::shared;
  IoHints hints;
  std::int64_t count = 1;
  Bytes size;                // the size of each file, or 0 if it is unknown
  std::vector<Bytes> sizes;  // the furthest offset that a recording reached in each file
  Location where;            // the place of the set's settings in the workload
  std::string pool;          // the pool of targets for components that name none
  LoggedFiles logged;
  std::string stripe_path;  // such as "workload.files.state.stripe"; empty if the workload has no such entry
  IoHints own_hints;  // the hints that a recorded program sets itself, which its environment cannot override
  std::optional<IoHints> earlier_hints;  // If the workload gives hints, these are the hints without them.
  AccessChanges access;

  Bytes size_of(std::int64_t index) const {
    return size == Bytes() && index < std::ssize(sizes) ? sizes[index] : size;
  }
  const std::string& title() const { return paths.empty() ? name : paths.front(); }
  bool is_copied_whole() const { return staging == Staging::files || staging == Staging::share; }
};

using Extents = std::vector<std::int64_t>;  // with the slowest-varying dimension first

struct Dataset {
  enum class Format : std::uint8_t { hdf5, tiff, raw };

  struct Filter {
    std::string name;
    double ratio = 0;  // the compression ratio, or 0 if it is unknown
    Bandwidth decode;  // in uncompressed bytes
    Bandwidth encode;
  };

  std::string name;
  const FileSet* files = nullptr;
  std::int64_t index = 0;  // the index of the dataset's file, in a recording
  Format format = Format::hdf5;
  Extents shape;
  std::int64_t element = 1;
  Extents chunk;  // the extents of a chunk, tile or strip; empty for a contiguous dataset
  bool has_strips = false;
  std::optional<Filter> filter;
  std::int64_t address = 2048;  // the offset of the data in the file

  // The settings of the I/O library.
  std::int64_t sieve = 64 << 10;
  std::int64_t cache_bytes = 1 << 20;
  std::int64_t cache_slots = 521;
  bool has_latest_index = false;
  bool is_parallel = false;  // opened through MPI-IO
  bool exists = false;       // The dataset exists before the first write.
  int open_files = 1;        // the number of files that a thread keeps open
  Location where;
  std::int64_t alignment = 1;  // Every object in the file starts at a multiple of this offset.
  bool is_filled = true;       // HDF5 writes the fill value to each chunk that it allocates.
};

}  // namespace forerun::inline ops
