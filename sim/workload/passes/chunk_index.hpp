// Models where the chunks of an HDF5 dataset and the nodes of their index lie in the file. Chunks are assumed
// to have equal sizes and to lie in grid order, as in a file that was written in one pass. Parallel HDF5
// always allocates them in that order.
#pragma once

#include <unordered_set>

#include "ops/box.hpp"

namespace forerun::workload {

class ChunkIndex {
 public:
  explicit ChunkIndex(const Dataset& dataset);

  std::int64_t address_of(std::int64_t chunk) const;
  std::int64_t stored_chunk_bytes() const { return stored_chunk_bytes_; }
  std::int64_t node_bytes() const { return node_bytes_; }

  // The number of nodes in an index of that many chunks.
  std::int64_t nodes_for(std::int64_t chunks) const;
  Run node_at(std::int64_t node) const;

  // Returns the nodes on the path to a chunk that no earlier call has returned, from the root down.
  std::vector<Run> unread_nodes(std::int64_t chunk);

 private:
  std::int64_t aligned(std::int64_t bytes) const;

  const Dataset& dataset_;
  std::int64_t chunks_;
  std::int64_t stored_chunk_bytes_;
  std::int64_t node_bytes_;
  std::int64_t chunks_per_leaf_;
  std::int64_t root_address_;
  std::unordered_set<std::int64_t> nodes_read_;
};

}  // namespace forerun::workload
