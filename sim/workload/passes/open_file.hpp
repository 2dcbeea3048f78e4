// A file that a library has open, with what the library keeps of it in memory.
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

  // The calls on its headers when it is opened, those for a box, and those that closing it makes.
  virtual Actions open() = 0;
  virtual Actions transfer(Box box, bool writes) = 0;
  virtual Actions flush() = 0;

 protected:
  op::FileAccess data(Run bytes, bool writes) const {
    return {dataset_.files, index_, bytes_of(bytes.offset), bytes_of(bytes.length), writes};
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

// What that many bytes of a chunk take in the file, and the time that its filter needs for them.
std::int64_t stored_size(const Dataset& dataset, std::int64_t bytes);
op::Compute filtering(const Dataset& dataset, std::int64_t bytes, bool writes);

std::unique_ptr<OpenFile> open_contiguous(const Dataset& dataset, std::int64_t index);
std::unique_ptr<OpenFile> open_chunked(const Dataset& dataset, std::int64_t index);
std::unique_ptr<OpenFile> open_tiff(const Dataset& dataset, std::int64_t index);

// The small reads of the superblock, the root group and the dataset's header.
std::vector<Run> hdf5_headers(const Dataset& dataset);

}  // namespace forerun::workload
