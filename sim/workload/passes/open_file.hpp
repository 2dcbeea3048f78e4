// The interface to a file that an I/O library has open, with the library's buffers for that file.
#pragma once

#include <memory>

#include "ops/box.hpp"
#include "ops/operation.hpp"

namespace forerun::workload {

using Actions = Generator<Operation::Action>;

class OpenFile {
 public:
  OpenFile(const Dataset& dataset, std::int64_t index) : dataset_(dataset), index_(index) {}
  virtual ~OpenFile() = default;

  // These yield the calls that read the headers on opening, that transfer a box, and that flush on closing.
  virtual Actions open() = 0;
  virtual Actions transfer(Box box, bool writes) = 0;
  virtual Actions flush() = 0;

  // Yields the calls that find a box's place in the file, for a transfer that MPI-IO carries out.
  virtual Actions look_up(Box /*box*/) { co_return; }

  bool is_writable = false;  // MPI-IO has the file open for writing.
  bool holds_index = false;  // The library has allocated the chunks, and still has their index in memory.

 protected:
  op::FileAccess data(Run bytes, bool writes) const {
    return {dataset_.files, index_, to_bytes(bytes.offset), to_bytes(bytes.length), writes};
  }

  op::FileAccess header(Run bytes, bool writes) const {
    auto call = data(bytes, writes);
    call.is_metadata = true;
    return call;
  }

  const Dataset& dataset() const { return dataset_; }

 private:
  const Dataset& dataset_;
  std::int64_t index_;
};

// These return the size in the file of that many bytes of a chunk, and the compute that the filter needs for
// them.
std::int64_t stored_size(const Dataset& dataset, std::int64_t bytes);
op::Compute filter_compute(const Dataset& dataset, std::int64_t bytes, bool writes);

std::unique_ptr<OpenFile> open_contiguous(const Dataset& dataset, std::int64_t index);
std::unique_ptr<OpenFile> open_chunked(const Dataset& dataset, std::int64_t index);
std::unique_ptr<OpenFile> open_tiff(const Dataset& dataset, std::int64_t index);

// Returns the small reads of the superblock, the root group and the dataset's header.
std::vector<Run> hdf5_headers(const Dataset& dataset);

}  // namespace forerun::workload
