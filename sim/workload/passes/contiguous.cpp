// Models a contiguous array. Serial HDF5 passes each run of a selection through one sieve buffer: a miss
// reads the buffer's size from the missed byte on, up to the dataset's end, and a run longer than the buffer
// goes straight to the file. A write makes the buffer dirty, and a dirty buffer is flushed when it moves. Raw
// files and MPI-IO have no sieve.
#include <algorithm>

#include "workload/passes/open_file.hpp"

namespace forerun::workload {
namespace {

class Contiguous : public OpenFile {
 public:
  Contiguous(const Dataset& dataset, std::int64_t index)
      : OpenFile(dataset, index),
        end_(dataset.address + volume(dataset.shape) * dataset.element),
        sieve_size_(dataset.format == Dataset::Format::hdf5 && !dataset.is_parallel
                        ? std::min(dataset.sieve, end_ - dataset.address)
                        : 0) {}

  Actions open() override {
    for (const Run run : hdf5_headers(dataset())) co_yield header(run, false);
  }

  Actions transfer(Box box, bool writes) override {
    for (auto runs = runs_of(dataset().shape, box, box.extents); const Run* elements = runs.next();) {
      const Run run{dataset().address + elements->offset * dataset().element,
                    elements->length * dataset().element};
      if (!holds(run) && !(writes && extend(run))) {
        const bool is_direct = run.length > sieve_size_;
        if (is_dirty_ && (!is_direct || overlaps(run))) co_yield data(buffered_, true);
        if (!is_direct || overlaps(run)) is_dirty_ = false;
        if (is_direct) {
          if (writes && overlaps(run)) buffered_ = {};
          co_yield data(run, writes);
          continue;
        }
        buffered_ = {run.offset, std::min(sieve_size_, end_ - run.offset)};
        if (!writes || buffered_.length > run.length) co_yield data(buffered_, false);
      }
      is_dirty_ |= writes;
    }
  }

  Actions flush() override {
    if (std::exchange(is_dirty_, false)) co_yield data(buffered_, true);
  }

 private:
  bool holds(Run run) const {
    return run.offset >= buffered_.offset && run.offset + run.length <= buffered_.offset + buffered_.length;
  }
  bool overlaps(Run run) const {
    return run.offset < buffered_.offset + buffered_.length && run.offset + run.length > buffered_.offset;
  }

  // Extends a dirty buffer by an adjacent write, if the buffer has room.
  bool extend(Run run) {
    const bool is_beside =
        run.offset + run.length == buffered_.offset || run.offset == buffered_.offset + buffered_.length;
    if (!is_dirty_ || !is_beside || buffered_.length + run.length > sieve_size_) return false;
    buffered_ = {std::min(buffered_.offset, run.offset), buffered_.length + run.length};
    return true;
  }

  std::int64_t end_;
  std::int64_t sieve_size_;
  Run buffered_{};
  bool is_dirty_ = false;
};

}  // namespace

std::unique_ptr<OpenFile> open_contiguous(const Dataset& dataset, std::int64_t index) {
  return std::make_unique<Contiguous>(dataset, index);
}

}  // namespace forerun::workload
