// Models a TIFF image that is accessed through libtiff, without a memory map. Every strip or tile that a box
// touches is transferred whole, and none is cached. A tile is padded at the image's edge, and the last strip
// is not. Opening the file reads the table of their offsets.
#include <algorithm>

#include "workload/passes/open_file.hpp"

namespace forerun::workload {
namespace {

class Tiff : public OpenFile {
 public:
  Tiff(const Dataset& dataset, std::int64_t index)
      : OpenFile(dataset, index),
        grid_(chunk_grid(dataset)),
        tile_bytes_(volume(dataset.chunk) * dataset.element) {}

  Actions open() override {
    constexpr std::int64_t directory_bytes = 256;
    const auto table_bytes = volume(grid_) * 4;
    const auto end = address_of(volume(grid_));
    co_yield header({0, 8}, false);
    co_yield header({end, directory_bytes}, false);
    co_yield header({end + directory_bytes, table_bytes}, false);
    co_yield header({end + directory_bytes + table_bytes, table_bytes}, false);
  }

  Actions transfer(Box box, bool writes) override {
    const auto& chunk = dataset().chunk;
    for (auto tiles = points_of(chunks_under(box, chunk)); const Extents* tile_coordinates = tiles.next();) {
      const auto rows = dataset().has_strips
                            ? std::min(chunk[0], dataset().shape[0] - (*tile_coordinates)[0] * chunk[0])
                            : chunk[0];
      const auto bytes = tile_bytes_ / chunk[0] * rows;
      if (dataset().filter && writes) co_yield filter_compute(dataset(), bytes, true);
      co_yield data({address_of(position_in(grid_, *tile_coordinates)), stored_size(dataset(), bytes)},
                    writes);
      if (dataset().filter && !writes) co_yield filter_compute(dataset(), bytes, false);
    }
  }

  Actions flush() override { co_return; }

 private:
  std::int64_t address_of(std::int64_t tile) const {
    return dataset().address + tile * stored_size(dataset(), tile_bytes_);
  }

  Extents grid_;
  std::int64_t tile_bytes_;
};

}  // namespace

std::unique_ptr<OpenFile> open_tiff(const Dataset& dataset, std::int64_t index) {
  return std::make_unique<Tiff>(dataset, index);
}

}  // namespace forerun::workload
