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
        most_(dataset.format == Dataset::Format::hdf5 && !dataset.is_parallel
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
        const bool is_direct = run.length > most_;
        if (is_dirty_ && (!is_direct || overlaps(run))) co_yield data(held_, true);
        if (!is_direct || overlaps(run)) is_dirty_ = false;
        if (is_direct) {
          if (writes && overlaps(run)) held_ = {};
          co_yield data(run, writes);
          continue;
        }
        held_ = {run.offset, std::min(most_, end_ - run.offset)};
        if (!writes || held_.length > run.length) co_yield data(held_, false);
      }
      is_dirty_ |= writes;
    }
  }

  Actions flush() override {
    if (std::exchange(is_dirty_, false)) co_yield data(held_, true);
  }

 private:
  bool holds(Run run) const {
    return run.offset >= held_.offset && run.offset + run.length <= held_.offset + held_.length;
  }
  bool overlaps(Run run) const {
    return run.offset < held_.offset + held_.length && run.offset + run.length > held_.offset;
  }

  // Extends a dirty buffer by an adjacent write, if the buffer has room.
  bool extend(Run run) {
    const bool is_beside =
        run.offset + run.length == held_.offset || run.offset == held_.offset + held_.length;
    if (!is_dirty_ || !is_beside || held_.length + run.length > most_) return false;
    held_ = {std::min(held_.offset, run.offset), held_.length + run.length};
    return true;
  }

  std::int64_t end_;
  std::int64_t most_;
  Run held_{};
  bool is_dirty_ = false;
};

}  // namespace

std::unique_ptr<OpenFile> open_contiguous(const Dataset& dataset, std::int64_t index) {
  return std::make_unique<Contiguous>(dataset, index);
}

}  // namespace forerun::workload
