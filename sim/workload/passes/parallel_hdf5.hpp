// Models the MPI-IO calls of parallel HDF5 1.10.
#pragma once

#include "workload/passes/open_file.hpp"

namespace forerun::workload {

// One call moves exactly the selected bytes of all chunks. With a filter it moves each touched chunk whole.
Actions mpi_io_transfer(const Dataset& dataset, std::vector<Box> boxes, op::Selection selection);

// A rank's position among the ranks that have the file open.
struct Member {
  std::int64_t position;
  std::int64_t count;
};

// The ranks share the work of filling the chunks with the numbers from `first` up to `end`, and of writing
// their index.
Actions allocate_chunks(const Dataset& dataset, std::int64_t first, std::int64_t end, Member member,
                        op::Selection selection);

}  // namespace forerun::workload
