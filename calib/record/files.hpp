// Distinguishes the program's own files from system files, and gives each of the program's files an id in the
// trace.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

#include "journal.hpp"

namespace forerun::record {

// Returns the absolute path for `path`, relative to the descriptor of a folder. The result is empty for a
// system file.
std::string own_path(int folder, const char* path);

class Files {
 public:
  // Paths under `base` are stored relative to it.
  Files(Journal& journal, const std::string& base) : journal_(journal), base_(base + "/") {}

  Field id_of(const std::string& path);

  // Within an MPI call, only the files that the program has opened through MPI-IO are recorded.
  bool may_record(const std::string& path);
  void open_in_mpi(const std::string& path);
  void close_in_mpi(const std::string& path);
  bool is_open_in_mpi(const std::string& path);

  void open(int descriptor, const std::string& path);
  void close(int descriptor);

  // Returns the id of the file behind a descriptor, or `native::none` for a file that is not recorded.
  Field id_of(int descriptor);
  static constexpr Field not_a_file = -2;  // a pipe, a socket or a device

 private:
  // Descriptors are also opened and closed where no hook sees it, so each use checks that it is the same
  // file.
  struct Open {
    std::array<std::uint64_t, 3> identity;
    std::string path;
  };

  Journal& journal_;
  std::string base_;
  std::recursive_mutex mutex_;
  std::unordered_map<std::string, Field> ids_;
  std::map<int, Open> open_;
  std::multiset<std::string> open_in_mpi_;
};

}  // namespace forerun::record
