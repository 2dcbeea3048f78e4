#include "workload/passes/parallel_hdf5.hpp"

#include <algorithm>

#include "ops/blocks.hpp"
#include "workload/passes/chunk_index.hpp"

namespace forerun::workload {
namespace {

// Beyond this many chunks in a dataset, or rows in a selection of several boxes, views are approximate.
constexpr auto max_exact_blocks = static_cast<std::int64_t>(Blocks::max_count);

Box bounding_box(const std::vector<Box>& boxes) {
  Box bounds = boxes.front();
  for (const auto& box : boxes) {
    for (std::size_t i = 0; i < box.corner.size(); ++i) {
      const auto end = std::max(bounds.corner[i] + bounds.extents[i], box.corner[i] + box.extents[i]);
      bounds.corner[i] = std::min(bounds.corner[i], box.corner[i]);
      bounds.extents[i] = end - bounds.corner[i];
    }
  }
  return bounds;
}

// Yields the part of the box in each chunk, in the order of the file.
Generator<Blocks::Block> blocks_of(const Dataset& dataset, Box box) {
  if (dataset.chunk.empty()) {
    co_yield view_of(dataset.shape, box, dataset.element, dataset.address);
    co_return;
  }
  const ChunkIndex index(dataset);
  const auto grid = chunk_grid(dataset);
  for (auto chunks = points_of(chunks_under(box, dataset.chunk)); const Extents* chunk = chunks.next();) {
    const auto address = index.address_of(position_in(grid, *chunk));
    auto block = Blocks::Block(2, address);
    block[1] = index.stored_chunk_bytes();
    if (!dataset.filter)
      block = view_of(dataset.chunk, part_in(box, dataset.chunk, *chunk), dataset.element, address);
    co_yield block;
  }
}

// The rows of several boxes may alternate in the file, so they are sorted. Returns nothing if there are too
// many.
std::optional<Blocks> sorted_rows(const Dataset& dataset, const std::vector<Box>& boxes) {
  std::vector<Run> rows;
  for (const auto& box : boxes) {
    for (auto blocks = blocks_of(dataset, box); const auto* block = blocks.next();) {
      const Strided pieces(*block);
      for (std::int64_t byte = 0; byte < pieces.bytes(); byte += pieces.piece()) {
        if (std::ssize(rows) == max_exact_blocks) return std::nullopt;
        rows.push_back({pieces.place_of(byte), pieces.piece()});
      }
    }
  }
  std::ranges::sort(rows, {}, &Run::offset);
  Blocks sorted;
  for (std::int64_t end = 0; const auto [offset, length] : rows) {
    const auto begin = std::max(offset, end);
    end = std::max(end, offset + length);
    sorted.add({begin, end - begin});
  }
  return sorted;
}

Blocks selected_blocks(const Dataset& dataset, const std::vector<Box>& boxes) {
  Blocks selected;
  if (boxes.empty()) return selected;
  const Box bounds = bounding_box(boxes);
  if (!dataset.chunk.empty() && volume(chunk_grid(dataset)) > max_exact_blocks) {
    selected.add(view_of(chunk_grid(dataset), chunks_under(bounds, dataset.chunk),
                         ChunkIndex(dataset).stored_chunk_bytes(), dataset.address));
    return selected;
  }
  if (auto rows = boxes.size() > 1 ? sorted_rows(dataset, boxes) : std::nullopt) return std::move(*rows);
  for (auto blocks = blocks_of(dataset, bounds); const auto* block = blocks.next();) selected.add(*block);
  return selected;
}

// The rank's buffer has the shape of the box, and HDF5 takes it apart chunk by chunk.
Bytes memory_piece_of(const Dataset& dataset, const Box& box) {
  if (dataset.chunk.empty() || dataset.filter) return {};
  const auto chunks = chunks_under(box, dataset.chunk).extents;
  auto row = dataset.element;
  for (auto i = chunks.size() - 1; i > 0; --i) {
    row *= box.extents[i];
    if (chunks[i] > 1) return to_bytes(row) / static_cast<double>(chunks[i]);
  }
  return {};
}

Actions view_calls(const Dataset& dataset, op::Selection selection, std::vector<std::int64_t> shape,
                   Bytes memory_piece, bool has_contiguous_type) {
  if (selection.communicator != nullptr) co_yield op::Collective{selection.communicator};
  co_yield op::ViewAccess{dataset.files, selection.index,    selection.communicator,
                          shape,         selection.writes,   {},
                          memory_piece,  has_contiguous_type};
}

}  // namespace

Actions mpi_io_transfer(const Dataset& dataset, std::vector<Box> boxes, op::Selection selection) {
  std::erase_if(boxes, [](const Box& box) { return volume(box.extents) == 0; });
  const auto selected = selected_blocks(dataset, boxes);
  const auto unfiltered_bytes = !dataset.filter
                                    ? 0
                                    : selected.bytes() / ChunkIndex(dataset).stored_chunk_bytes() *
                                          volume(dataset.chunk) * dataset.element;
  const Bytes memory_piece = boxes.empty() ? Bytes() : memory_piece_of(dataset, bounding_box(boxes));
  const bool has_whole_chunks =
      !dataset.chunk.empty() && selected.bytes() % (volume(dataset.chunk) * dataset.element) == 0;
  if (dataset.filter && selection.writes) co_yield filter_compute(dataset, unfiltered_bytes, true);
  for (auto calls = view_calls(dataset, selection, selected.shape(), memory_piece, has_whole_chunks);
       const auto* call = calls.next();)
    co_yield *call;
  if (dataset.filter && !selection.writes) co_yield filter_compute(dataset, unfiltered_bytes, false);
}

// Each rank fills an equal run of chunks from one buffer, and the first ranks each take one of the chunks
// that are left at the end. A filter makes the fill value too small to count.
Actions allocate_chunks(const Dataset& dataset, std::int64_t first, std::int64_t end, Member member,
                        op::Selection selection) {
  const ChunkIndex index(dataset);
  const auto size = index.stored_chunk_bytes();
  if (dataset.is_filled && !dataset.filter) {
    const auto share = (end - first) / member.count;
    const auto own = first + share * member.position;
    const auto extra = first + share * member.count + member.position;
    Blocks filled;
    if (end - first > max_exact_blocks) {
      filled.add({index.address_of(own), share * size});
    } else {
      for (auto chunk = own; chunk < own + share; ++chunk) filled.add({index.address_of(chunk), size});
    }
    if (extra < end) filled.add({index.address_of(extra), size});
    for (auto calls = view_calls(dataset, selection, filled.shape(),
                                 filled.bytes() > size ? to_bytes(size) : Bytes(), false);
         const auto* call = calls.next();)
      co_yield *call;
  }
  for (auto node = (first == 0 ? 0 : index.nodes_for(first)) + member.position; node < index.nodes_for(end);
       node += member.count) {
    const auto [offset, length] = index.node_at(node);
    co_yield op::FileAccess{dataset.files, selection.index, to_bytes(offset), to_bytes(length), true, {},
                            true};
  }
}

}  // namespace forerun::workload
