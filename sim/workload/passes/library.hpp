// Models the I/O libraries of one thread: turns selections into the file calls that HDF5, libtiff or plain
// reads would make.
#pragma once

#include <list>
#include <map>

#include "workload/passes/open_file.hpp"

namespace forerun::workload {

class Library {
 public:
  Library(Rank rank, int ranks) : rank_(rank), ranks_(ranks) {}

  // `dataset` and `boxes` replace those of the selection. With `opens`, the calls include opening the file
  // and reading its headers. A recording already holds those calls.
  Actions transfer(const Dataset& dataset, std::vector<Box> boxes, op::Selection selection, bool opens);

  // Notes that the dataset has grown to the box. Returns the numbers of its chunks before and after that.
  std::pair<std::int64_t, std::int64_t> note_allocation(const Dataset& dataset, std::int64_t index,
                                                        const Box& box);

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

  Actions open(const Dataset& dataset, op::Selection selection, bool opens);
  Actions allocate(const Dataset& dataset, Box box, op::Selection selection);
  Actions close(std::list<Handle>::iterator handle);

  Rank rank_;
  int ranks_;
  std::map<std::pair<const Dataset*, std::int64_t>, std::int64_t> allocated_chunks_;  // by dataset and file
  std::list<Handle> handles_;  // the least recently used first
};

// Returns the size of the dataset in one file, without headers.
Bytes stored_size(const Dataset& dataset);

// Moves the dataset's start to a multiple of the alignment, as H5Pset_alignment does.
void align_dataset(Dataset& dataset, std::int64_t alignment);

// Throws unless the sizes of the dataset's chunks are known, which a recording does not say if it has a
// filter.
void require_known_filter(const Dataset& dataset, const Location& where);

std::vector<Box> boxes_of(const op::Selection& selection);

// Returns whether an operation that was recorded beneath a selection stays when modelled calls replace the
// recorded ones.
bool outlives_recorded_calls(const Operation::Action& action, bool keeps_compute);

}  // namespace forerun::workload
