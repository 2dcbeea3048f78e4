// Models the I/O libraries of one thread: turns selections into the file calls that HDF5, libtiff or plain
// reads would make.
#pragma once

#include <list>

#include "workload/passes/open_file.hpp"

namespace forerun::workload {

class Library {
 public:
  // With `opens`, the calls include opening the file and reading its headers. A recording already holds those
  // calls.
  Actions transfer(const Dataset& dataset, std::int64_t index, Box box, const op::Selection& selection,
                   bool opens);

  // Writes the data that the caches hold.
  Actions flush_all();
  Actions close_all();

 private:
  struct Handle {
    const Dataset* dataset;
    std::int64_t index;
    bool closes;
    std::unique_ptr<OpenFile> file;
  };

  Actions close(std::list<Handle>::iterator handle);

  std::list<Handle> handles_;  // the least recently used first
};

// Returns the size of the dataset in one file, without headers.
Bytes stored_size(const Dataset& dataset);

}  // namespace forerun::workload
