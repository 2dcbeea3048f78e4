// Models a chunked HDF5 dataset. A chunk is transferred whole if it is filtered or fits the cache, and also
// when serial HDF5 first writes it together with its fill value. Otherwise each contiguous run of the
// selection is a separate call. Looking up a chunk reads the index nodes that were not read before.
#include <unordered_set>

#include "workload/passes/chunk_cache.hpp"
#include "workload/passes/chunk_index.hpp"
#include "workload/passes/open_file.hpp"

namespace forerun::workload {
namespace {

class Chunked : public OpenFile {
 public:
  Chunked(const Dataset& dataset, std::int64_t index)
      : OpenFile(dataset, index),
        grid_(chunk_grid(dataset)),
        chunk_bytes_(volume(dataset.chunk) * dataset.element),
        chunk_index_(dataset),
        cache_(dataset) {}

  Actions open() override {
    for (const Run run : hdf5_headers(dataset())) co_yield header(run, false);
  }

  Actions transfer(Box box, bool writes) override {
    const auto& chunk = dataset().chunk;
    // Other ranks may write the same chunk, so a file that MPI-IO can write bypasses the cache.
    const bool is_cached = cache_.fits_a_chunk() && !(dataset().is_parallel && (writes || is_writable));
    for (auto chunks = points_of(chunks_under(box, chunk));
         const Extents* chunk_coordinates = chunks.next();) {
      const auto number = position_in(grid_, *chunk_coordinates);
      const auto part = part_in(box, chunk, *chunk_coordinates);
      const bool exists = !writes || dataset().exists || written_.contains(number);
      for (const Run node : holds_index ? std::vector<Run>() : chunk_index_.unread_nodes(number)) {
        if (exists) co_yield header(node, false);
      }
      const bool is_filled_now = !exists && dataset().is_filled && !dataset().is_parallel;
      if (!is_cached && !dataset().filter && !is_filled_now) {
        for (auto runs = runs_of(chunk, part, box.extents); const Run* run = runs.next();)
          co_yield data({chunk_index_.address_of(number) + run->offset * dataset().element,
                         run->length * dataset().element},
                        writes);
        if (writes) written_.insert(number);
        continue;
      }
      const auto selected_bytes = volume(part.extents) * dataset().element;
      auto use = is_cached ? cache_.use(*chunk_coordinates, selected_bytes, writes) : ChunkCache::Use{};
      if (!is_cached && writes) use.to_write.push_back(number);
      if (!use.is_hit && exists && !(writes && selected_bytes == chunk_bytes_)) {
        co_yield data({chunk_index_.address_of(number), chunk_index_.stored_chunk_bytes()}, false);
        if (dataset().filter) co_yield filter_compute(dataset(), chunk_bytes_, false);
      }
      if (use.to_write.empty()) continue;
      for (auto calls = write(use.to_write); const auto* call = calls.next();) co_yield *call;
    }
  }

  Actions flush() override {
    for (auto calls = write(cache_.flush()); const auto* call = calls.next();) co_yield *call;
    if (dataset().exists || dataset().is_parallel || written_.empty()) co_return;
    for (std::int64_t node = 0; node < chunk_index_.nodes_for(std::ssize(written_)); ++node)
      co_yield header(chunk_index_.node_at(node), true);
  }

  Actions look_up(Box box) override {
    if (holds_index) co_return;
    for (auto chunks = points_of(chunks_under(box, dataset().chunk)); const Extents* chunk = chunks.next();) {
      for (const Run node : chunk_index_.unread_nodes(position_in(grid_, *chunk)))
        co_yield header(node, false);
    }
  }

 private:
  Actions write(std::vector<std::int64_t> chunks) {
    for (const auto number : chunks) {
      written_.insert(number);
      if (dataset().filter) co_yield filter_compute(dataset(), chunk_bytes_, true);
      co_yield data({chunk_index_.address_of(number), chunk_index_.stored_chunk_bytes()}, true);
    }
  }

  Extents grid_;
  std::int64_t chunk_bytes_;
  ChunkIndex chunk_index_;
  ChunkCache cache_;
  std::unordered_set<std::int64_t> written_;
};

}  // namespace

std::unique_ptr<OpenFile> open_chunked(const Dataset& dataset, std::int64_t index) {
  return std::make_unique<Chunked>(dataset, index);
}

}  // namespace forerun::workload
