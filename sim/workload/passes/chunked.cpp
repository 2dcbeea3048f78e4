// Models a chunked HDF5 dataset. A chunk is transferred whole if it is filtered or fits the cache. Otherwise
// each contiguous run of the selection is a separate call. Looking up a chunk reads the index nodes that were
// not read before. Chunks are assumed to have equal sizes and to lie in grid order, as in a file that was
// written in one pass.
#include <unordered_set>

#include "core/arithmetic.hpp"
#include "workload/passes/chunk_cache.hpp"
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

class Chunked : public OpenFile {
 public:
  Chunked(const Dataset& dataset, std::int64_t index)
      : OpenFile(dataset, index),
        grid_(chunk_grid(dataset)),
        chunk_bytes_(volume(dataset.chunk) * dataset.element),
        stored_chunk_bytes_(stored_size(dataset, chunk_bytes_)),
        node_bytes_(dataset.has_latest_index
                        ? std::min(volume(grid_), entries_in_page) * address_bytes + checksum_bytes
                        : node_header_bytes + max_children * address_bytes +
                              (max_children + 1) * (16 + 8 * std::ssize(grid_))),
        chunks_per_leaf_(dataset.has_latest_index ? entries_in_page : usual_children),
        cache_(dataset) {}

  Actions open() override {
    for (const Run run : hdf5_headers(dataset())) co_yield header(run, false);
  }

  Actions transfer(Box box, bool writes) override {
    const auto& chunk = dataset().chunk;
    // Other ranks may write the same chunk, so a write through MPI-IO bypasses the cache.
    const bool is_cached = cache_.fits_a_chunk() && !(dataset().is_parallel && writes);
    for (auto chunks = points_of(chunks_under(box, chunk));
         const Extents* chunk_coordinates = chunks.next();) {
      const auto number = position_in(grid_, *chunk_coordinates);
      const auto part = part_in(box, chunk, *chunk_coordinates);
      const bool exists = !writes || dataset().exists || written_.contains(number);
      for (const Run node : unread_nodes(number)) {
        if (exists) co_yield header(node, false);
      }
      if (!is_cached && !dataset().filter) {
        for (auto runs = runs_of(chunk, part, box.extents); const Run* run = runs.next();)
          co_yield data(
              {address_of(number) + run->offset * dataset().element, run->length * dataset().element},
              writes);
        if (writes) written_.insert(number);
        continue;
      }
      const auto selected_bytes = volume(part.extents) * dataset().element;
      auto use = is_cached ? cache_.use(*chunk_coordinates, selected_bytes, writes) : ChunkCache::Use{};
      if (!is_cached && writes) use.to_write.push_back(number);
      if (!use.is_hit && exists && !(writes && selected_bytes == chunk_bytes_)) {
        co_yield data({address_of(number), stored_chunk_bytes_}, false);
        if (dataset().filter) co_yield filter_compute(dataset(), chunk_bytes_, false);
      }
      if (use.to_write.empty()) continue;
      for (auto calls = write(use.to_write); const auto* call = calls.next();) co_yield *call;
    }
  }

  Actions flush() override {
    for (auto calls = write(cache_.flush()); const auto* call = calls.next();) co_yield *call;
    if (dataset().exists || dataset().is_parallel) co_return;
    for (std::int64_t leaf = 0; leaf < divide_up(std::ssize(written_), chunks_per_leaf_); ++leaf)
      co_yield header(leaf_at(leaf), true);
  }

 private:
  // Each leaf of the index lies in front of its chunks.
  std::int64_t address_of(std::int64_t chunk) const {
    return dataset().address + chunk * stored_chunk_bytes_ + (chunk / chunks_per_leaf_ + 1) * node_bytes_;
  }
  Run leaf_at(std::int64_t leaf) const {
    return {address_of(leaf * chunks_per_leaf_) - node_bytes_, node_bytes_};
  }

  // Returns the index nodes on the path to a chunk that have not been read, from the root down. The index of
  // the latest file format is an array with two small headers and then pages.
  std::vector<Run> unread_nodes(std::int64_t chunk) {
    std::vector<Run> path;
    auto node = chunk;
    std::int64_t level = 0;
    for (std::int64_t count = volume(grid_), leaves = 1;; ++level, leaves *= chunks_per_leaf_) {
      const bool is_root = dataset().has_latest_index ? level == 1 : count <= max_children;
      node = is_root ? 0 : node / chunks_per_leaf_;
      if (!nodes_read_.insert(node * 16 + level).second) break;
      if (is_root && dataset().has_latest_index) {
        path.insert(path.begin(), {{dataset().address - 48, 28}, {dataset().address - 20, 20}});
      } else {
        path.insert(path.begin(), leaf_at(node * leaves));
      }
      if (is_root) break;
      count = divide_up(count, chunks_per_leaf_);
    }
    return path;
  }

  Actions write(std::vector<std::int64_t> chunks) {
    for (const auto number : chunks) {
      written_.insert(number);
      if (dataset().filter) co_yield filter_compute(dataset(), chunk_bytes_, true);
      co_yield data({address_of(number), stored_chunk_bytes_}, true);
    }
  }

  Extents grid_;
  std::int64_t chunk_bytes_;
  std::int64_t stored_chunk_bytes_;
  std::int64_t node_bytes_;
  std::int64_t chunks_per_leaf_;
  ChunkCache cache_;
  std::unordered_set<std::int64_t> nodes_read_;
  std::unordered_set<std::int64_t> written_;
};

}  // namespace

std::unique_ptr<OpenFile> open_chunked(const Dataset& dataset, std::int64_t index) {
  return std::make_unique<Chunked>(dataset, index);
}

}  // namespace forerun::workload
