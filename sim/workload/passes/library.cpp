#include "workload/passes/library.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "workload/passes/parallel_hdf5.hpp"

namespace forerun::workload {
namespace {

using Format = Dataset::Format;

std::unique_ptr<OpenFile> open_file(const Dataset& dataset, std::int64_t index) {
  return (dataset.format == Format::tiff ? open_tiff
          : dataset.chunk.empty()        ? open_contiguous
                                         : open_chunked)(dataset, index);
}

}  // namespace

std::int64_t stored_size(const Dataset& dataset, std::int64_t bytes) {
  return dataset.filter
             ? std::max<std::int64_t>(1, std::llround(static_cast<double>(bytes) / dataset.filter->ratio))
             : bytes;
}

Bytes stored_size(const Dataset& dataset) {
  if (dataset.chunk.empty()) return to_bytes(volume(dataset.shape) * dataset.element);
  const auto chunk_bytes = stored_size(dataset, volume(dataset.chunk) * dataset.element);
  return to_bytes(divide_up(chunk_bytes, dataset.alignment) * dataset.alignment) *
         static_cast<double>(volume(chunk_grid(dataset)));
}

void align_dataset(Dataset& dataset, std::int64_t alignment) {
  constexpr int objects_before_data = 5;
  if (dataset.format != Format::hdf5 || alignment == 1) return;
  dataset.alignment = alignment;
  dataset.address =
      std::max<std::int64_t>(divide_up(dataset.address, alignment), objects_before_data) * alignment;
  if (stored_size(dataset) > Bytes(2e17))
    throw InputError(dataset.files->where, "alignment makes a file larger than the limit of 100 PB");
}

void require_known_filter(const Dataset& dataset, const Location& where) {
  if (dataset.filter && dataset.filter->ratio == 0)
    throw InputError(where, "this change needs the ratio and the rates of the filter of " + dataset.name,
                     "give filter under datasets");
}

std::vector<Box> boxes_of(const op::Selection& selection) {
  const auto dimensions = std::ssize(selection.dataset->shape);
  std::vector<Box> boxes;
  for (auto i = selection.boxes.begin(); i != selection.boxes.end(); i += 2 * dimensions)
    boxes.push_back({{i, i + dimensions}, {i + dimensions, i + 2 * dimensions}});
  return boxes;
}

bool outlives_recorded_calls(const Operation::Action& action, bool keeps_compute) {
  return std::holds_alternative<op::Compute>(action)
             ? keeps_compute
             : std::holds_alternative<op::Signal>(action) || std::holds_alternative<op::Await>(action);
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

// Makes the selection's file the most recently used one.
Actions Library::open(const Dataset& dataset, op::Selection selection, bool opens) {
  const auto index = selection.index;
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
}

std::pair<std::int64_t, std::int64_t> Library::note_allocation(const Dataset& dataset, std::int64_t index,
                                                               const Box& box) {
  if (dataset.chunk.empty()) return {};
  const auto chunks = volume(chunks_under(box, dataset.chunk).extents);
  return {std::exchange(allocated_chunks_[{&dataset, index}], chunks), chunks};
}

Actions Library::allocate(const Dataset& dataset, Box box, op::Selection selection) {
  const auto [first, end] = note_allocation(dataset, selection.index, box);
  const auto* members = selection.communicator;
  const auto member =
      members != nullptr ? Member{members->member_of(rank_), members->size()} : Member{rank_, ranks_};
  if (first >= end) co_return;
  for (auto calls = allocate_chunks(dataset, first, end, member, selection); const auto* call = calls.next();)
    co_yield *call;
}

Actions Library::transfer(const Dataset& dataset, std::vector<Box> boxes, op::Selection selection,
                          bool opens) {
  for (auto calls = open(dataset, selection, opens); const auto* call = calls.next();) co_yield *call;
  if (selection.allocates) {
    for (auto calls = allocate(dataset, boxes.front(), selection); const auto* call = calls.next();)
      co_yield *call;
    co_return;
  }
  OpenFile& file = *handles_.back().file;
  file.is_writable = selection.is_file_writable;
  const bool is_view =
      selection.communicator != nullptr || (dataset.is_parallel && dataset.format == Format::raw);
  file.holds_index = (selection.writes || selection.is_file_writable) &&
                     allocated_chunks_.contains({&dataset, selection.index});
  for (const auto& box : boxes) {
    if (volume(box.extents) == 0) continue;
    for (auto calls = is_view ? file.look_up(box) : file.transfer(box, selection.writes);
         const auto* call = calls.next();)
      co_yield *call;
  }
  if (!is_view) co_return;
  for (auto calls = mpi_io_transfer(dataset, std::move(boxes), selection); const auto* call = calls.next();)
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
