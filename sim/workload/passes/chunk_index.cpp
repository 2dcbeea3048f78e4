#include "workload/passes/chunk_index.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "workload/passes/open_file.hpp"

namespace forerun::workload {
namespace {

// A node of the B-tree holds 64 children, and is left with 57 when chunks are added in order.
constexpr std::int64_t max_children = 64;
constexpr std::int64_t usual_children = 57;
constexpr std::int64_t entries_in_page = 1024;
constexpr std::int64_t address_bytes = 8;
constexpr std::int64_t checksum_bytes = 4;
constexpr std::int64_t node_header_bytes = 24;

// The headers of a file with one dataset leave part of their first block free. Contiguous data starts after
// that block, but the root of a B-tree starts in it. Parallel HDF5 creates the root before the dataset's
// name.
std::int64_t root_address(const Dataset& dataset) {
  if (dataset.has_latest_index || dataset.alignment > 1) return dataset.address;
  return std::max<std::int64_t>(dataset.address - (dataset.is_parallel ? 976 : 648), 0);
}

// The last node of a level splits when its 65th child is added.
std::int64_t parents_of(std::int64_t children) {
  return 1 + divide_up(std::max<std::int64_t>(children - max_children, 0), usual_children);
}

std::int64_t tree_nodes(std::int64_t children) {
  return children <= max_children ? 1 : parents_of(children) + tree_nodes(parents_of(children));
}

}  // namespace

ChunkIndex::ChunkIndex(const Dataset& dataset)
    : dataset_(dataset),
      chunks_(volume(chunk_grid(dataset))),
      stored_chunk_bytes_(stored_size(dataset, volume(dataset.chunk) * dataset.element)),
      node_bytes_(dataset.has_latest_index
                      ? std::min(chunks_, entries_in_page) * address_bytes + checksum_bytes
                      : node_header_bytes + max_children * address_bytes +
                            (max_children + 1) * (16 + 8 * std::ssize(dataset.shape))),
      chunks_per_leaf_(dataset.has_latest_index ? entries_in_page : usual_children),
      root_address_(root_address(dataset)) {}

std::int64_t ChunkIndex::aligned(std::int64_t bytes) const {
  return divide_up(bytes, dataset_.alignment) * dataset_.alignment;
}

// In the latest file format, unfiltered chunks that are all allocated at once need no index.
std::int64_t ChunkIndex::nodes_for(std::int64_t chunks) const {
  if (!dataset_.has_latest_index) return tree_nodes(chunks);
  return dataset_.is_parallel && !dataset_.filter
             ? 0
             : std::max<std::int64_t>(divide_up(chunks, entries_in_page), 1);
}

// A B-tree gets a new node after the chunk that overflows a node, and an array gets a page before its chunks.
std::int64_t ChunkIndex::address_of(std::int64_t chunk) const {
  return root_address_ + chunk * aligned(stored_chunk_bytes_) +
         nodes_for(chunk + (dataset_.has_latest_index ? 1 : 0)) * aligned(node_bytes_);
}

// An inner node is given the place of a leaf.
Run ChunkIndex::node_at(std::int64_t node) const {
  const auto next_chunk = dataset_.has_latest_index || node == 0
                              ? node * chunks_per_leaf_
                              : max_children + 1 + (node - 1) * usual_children;
  return {std::max<std::int64_t>(address_of(std::min(next_chunk, chunks_)) - aligned(node_bytes_), 0),
          node_bytes_};
}

// The index of the latest file format is an array with two small headers and then pages.
std::vector<Run> ChunkIndex::unread_nodes(std::int64_t chunk) {
  std::vector<Run> path;
  auto node = chunk;
  std::int64_t level = 0;
  for (std::int64_t count = chunks_, leaves = 1;; ++level, leaves *= chunks_per_leaf_) {
    const bool is_root = dataset_.has_latest_index ? level == 1 : count <= max_children;
    count = dataset_.has_latest_index ? divide_up(count, entries_in_page) : parents_of(count);
    node = is_root ? 0 : std::min(node / chunks_per_leaf_, count - 1);
    if (!nodes_read_.insert(node * 16 + level).second) break;
    if (is_root && dataset_.has_latest_index) {
      path.insert(path.begin(), {{dataset_.address - 48, 28}, {dataset_.address - 20, 20}});
    } else {
      path.insert(path.begin(), node_at(node * leaves));
    }
    if (is_root) break;
  }
  return path;
}

}  // namespace forerun::workload
