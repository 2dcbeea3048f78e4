#include "workload/passes/library.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace forerun::workload {
namespace {

using Format = Dataset::Format;

std::unique_ptr<OpenFile> open_file(const Dataset& dataset, std::int64_t index) {
  return (dataset.format == Format::tiff ? open_tiff
          : dataset.chunk.empty()        ? open_contiguous
                                         : open_chunked)(dataset, index);
}

// MPI-IO sees a chunked dataset as an array of chunks, and each chunk that a rank touches counts in full.
Actions mpi_io_calls(const Dataset& dataset, std::int64_t index, Box box, op::Selection selection) {
  const auto chunk = volume(dataset.chunk) * dataset.element;
  if (!dataset.chunk.empty()) box = chunks_under(box, dataset.chunk);
  const auto shape = dataset.chunk.empty()
                         ? view_of(dataset.shape, box, dataset.element, dataset.address)
                         : view_of(chunk_grid(dataset), box, stored_size(dataset, chunk), dataset.address);
  if (dataset.filter && selection.writes) co_yield filter_compute(dataset, chunk * volume(box.extents), true);
  if (selection.communicator != nullptr) co_yield op::Collective{selection.communicator};
  co_yield op::ViewAccess{dataset.files, index, selection.communicator, shape, selection.writes};
  if (dataset.filter && !selection.writes)
    co_yield filter_compute(dataset, chunk * volume(box.extents), false);
}

}  // namespace

std::int64_t stored_size(const Dataset& dataset, std::int64_t bytes) {
  return dataset.filter
             ? std::max<std::int64_t>(1, std::llround(static_cast<double>(bytes) / dataset.filter->ratio))
             : bytes;
}

Bytes stored_size(const Dataset& dataset) {
  if (dataset.chunk.empty()) return to_bytes(volume(dataset.shape) * dataset.element);
  return to_bytes(stored_size(dataset, volume(dataset.chunk) * dataset.element)) *
         static_cast<double>(volume(chunk_grid(dataset)));
}

op::Compute filter_compute(const Dataset& dataset, std::int64_t bytes, bool writes) {
  const auto& filter = dataset.filter.value();
  if (writes && filter.encode == Bandwidth())
    throw InputError(dataset.where,
                     dataset.name + " is written through a filter, and filter.encode is missing",
                     "measure it with forerun calibrate measure hdf5 --sample FILE");
  return {.time = to_bytes(bytes) / (writes ? filter.encode : filter.decode)};
}

std::vector<Run> hdf5_headers(const Dataset& dataset) {
  if (dataset.format != Format::hdf5) return {};
  const std::int64_t count = dataset.has_latest_index ? 5 : 8;
  const std::int64_t length = dataset.has_latest_index ? 216 : 314;
  std::vector<Run> reads;
  reads.reserve(count);
  for (std::int64_t i = 0; i < count; ++i) reads.push_back({i * 200, length});
  return reads;
}

Actions Library::transfer(const Dataset& dataset, std::int64_t index, Box box, const op::Selection& selection,
                          bool opens) {
  const auto is_of_dataset = [&](const Handle& entry) { return entry.dataset == &dataset; };
  auto handle = std::ranges::find_if(
      handles_, [&](const Handle& entry) { return is_of_dataset(entry) && entry.index == index; });
  if (handle == handles_.end()) {
    if (std::ranges::count_if(handles_, is_of_dataset) >= dataset.open_files) {
      for (auto calls = close(std::ranges::find_if(handles_, is_of_dataset));
           const auto* call = calls.next();)
        co_yield *call;
    }
    handle = handles_.insert(handles_.end(), {&dataset, index, opens, open_file(dataset, index)});
    const bool is_new = selection.writes && !dataset.exists;
    if (opens)
      co_yield op::FileMetadata{.files = dataset.files,
                                .index = index,
                                .action = is_new && !dataset.is_parallel && selection.communicator == nullptr
                                              ? FileAction::create
                                              : FileAction::lookup};
    if (opens && !is_new) {
      for (auto calls = handle->file->open(); const auto* call = calls.next();) co_yield *call;
    }
  }
  handles_.splice(handles_.end(), handles_, handle);
  const bool is_view =
      selection.communicator != nullptr || (dataset.is_parallel && dataset.format == Format::raw);
  if (!is_view && volume(box.extents) == 0) co_return;
  for (auto calls = is_view ? mpi_io_calls(dataset, index, box, selection)
                            : handle->file->transfer(box, selection.writes);
       const auto* call = calls.next();)
    co_yield *call;
}

Actions Library::close(std::list<Handle>::iterator handle) {
  for (auto calls = handle->file->flush(); const auto* call = calls.next();) co_yield *call;
  if (handle->closes)
    co_yield op::FileMetadata{
        .files = handle->dataset->files, .index = handle->index, .action = FileAction::close};
  handles_.erase(handle);
}

Actions Library::flush_all() {
  for (const auto& handle : handles_) {
    for (auto calls = handle.file->flush(); const auto* call = calls.next();) {
      const auto* access = std::get_if<op::FileAccess>(call);
      if (access == nullptr || !access->is_metadata) co_yield *call;
    }
  }
}

Actions Library::close_all() {
  while (!handles_.empty()) {
    for (auto calls = close(handles_.begin()); const auto* call = calls.next();) co_yield *call;
  }
}

}  // namespace forerun::workload
