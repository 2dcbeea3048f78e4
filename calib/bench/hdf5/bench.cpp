// Measures HDF5 on a file system, and prints a measurement table: one rank on images in several layouts, and
// all ranks on one array. The patterns are those of workloads/benchmarks/. It builds alone, against a
// parallel HDF5: mpicxx -O2 -std=c++17 bench.cpp $(pkg-config --cflags --libs hdf5-openmpi)
//
// Its arguments: about how many seconds it may take, an empty folder, and the most that a rank writes; or
// --sample FILE.
#include <random>

#include "filter.hpp"

namespace {

using namespace bench;

constexpr hsize_t image_edge = 4096;
constexpr std::int64_t image_bytes = 2 * image_edge * image_edge;
constexpr int patches = 8;

struct Layout {
  Extents chunk;
  bool is_filtered = false;
};

class Image {
 public:
  explicit Image(const std::string& folder) : path_(folder + "/image.h5"), pixels_(image_edge * image_edge) {
    // The image is a smooth field with noise in its low bits, like a scan.
    for (std::size_t i = 0; i < pixels_.size(); ++i)
      pixels_[i] = static_cast<std::uint16_t>(i / image_edge + i % image_edge / 4 + random_() % 16);
  }

  void measure(const Layout& layout) {
    const Handle creation(H5Pcreate(H5P_DATASET_CREATE), "create a property list");
    std::string settings;
    if (!layout.chunk.empty()) {
      H5Pset_chunk(creation, 2, layout.chunk.data());
      settings = "workload.datasets.data.chunk=[" + std::to_string(layout.chunk[0]) + ", " +
                 std::to_string(layout.chunk[1]) + "]";
    }
    if (layout.is_filtered) {
      H5Pset_deflate(creation, 4);
      settings +=
          " workload.datasets.data.filter=" +
          measure_filter(creation, H5T_NATIVE_UINT16, {image_edge, image_edge}, pixels_.data(), "gzip");
    }
    report(
        alone_, "hdf5.write", image_bytes, [&] { return alone_.time([&] { write(creation); }); }, settings);
    is_cold_ = is_cold_ && can_be_cold(alone_, path_);
    if (is_cold_ && layout.chunk.empty())
      report(alone_, "hdf5.open", 0, [&] { return read(0, true) * patches; });
    for (const hsize_t edge : {64, 256}) {
      const auto bytes = static_cast<std::int64_t>(2 * edge * edge);
      if (is_cold_)
        report(
            alone_, "hdf5.read_patch", bytes, [&] { return read(edge, true); }, settings);
      if (edge == 256)
        report(
            alone_, "hdf5.read_patch_cached", bytes, [&] { return read(edge, false); }, settings);
    }
    unlink(path_.c_str());
  }

 private:
  void write(hid_t creation) {
    {
      const Handle file(H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), "create a file");
      const Handle space(space_of({image_edge, image_edge}), "describe the image");
      const Handle dataset(
          H5Dcreate2(file, "data", H5T_NATIVE_UINT16, space, H5P_DEFAULT, creation, H5P_DEFAULT),
          "create a dataset");
      transfer(dataset, H5T_NATIVE_UINT16, {0, 0}, {image_edge, image_edge}, pixels_.data(), true);
    }
    const int file = check(open(path_.c_str(), O_RDONLY), path_);
    fsync(file);
    close(file);
  }

  // Returns the time to read one patch, including its share of opening the file.
  double read(hsize_t edge, bool is_cold) {
    std::vector<Extents> corners(edge > 0 ? patches : 0);
    for (auto& corner : corners)
      corner = {random_() % (image_edge - edge + 1), random_() % (image_edge - edge + 1)};
    std::vector<std::uint16_t> patch(edge * edge);
    const auto read_all = [&] {
      const Handle file(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), "open a file");
      const Handle dataset(H5Dopen2(file, "data", H5P_DEFAULT), "open a dataset");
      for (const auto& corner : corners) {
        transfer(dataset, H5T_NATIVE_UINT16, corner, {edge, edge}, patch.data(), false);
        if (patch.front() != pixels_[corner[0] * image_edge + corner[1]])
          fail("a patch differs from what was written");
      }
    };
    if (is_cold) evict(path_);
    if (!is_cold) read_all();
    return alone_.time(read_all) / patches;
  }

  RankGroup alone_;
  std::string path_;
  std::mt19937_64 random_{1};
  std::vector<std::uint16_t> pixels_;
  bool is_cold_ = true;
};

double time_of_array(const RankGroup& group, const std::string& path, hsize_t edge, bool writes) {
  std::vector<int> grid(3);
  MPI_Dims_create(group.size, 3, grid.data());
  const Extents corner{edge * (group.rank % grid[0]), edge * (group.rank / grid[0] % grid[1]),
                       edge * (group.rank / grid[0] / grid[1])};
  std::vector<double> cube(edge * edge * edge, group.rank);
  const Handle access(H5Pcreate(H5P_FILE_ACCESS), "create a property list");
  const Handle together(H5Pcreate(H5P_DATASET_XFER), "create a property list");
  H5Pset_fapl_mpio(access, group.ranks, MPI_INFO_NULL);
  H5Pset_dxpl_mpio(together, H5FD_MPIO_COLLECTIVE);
  const Handle space(space_of({edge * grid[0], edge * grid[1], edge * grid[2]}), "describe the array");
  if (!writes) evict(path);
  return group.time([&] {
    const Handle file(writes ? H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)
                             : H5Fopen(path.c_str(), H5F_ACC_RDONLY, access),
                      "open a file through MPI-IO");
    const Handle dataset(
        writes ? H5Dcreate2(file, "data", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)
               : H5Dopen2(file, "data", H5P_DEFAULT),
        "open the array");
    transfer(dataset, H5T_NATIVE_DOUBLE, corner, {edge, edge, edge}, cube.data(), writes, together);
  });
}

void measure_arrays(const RankGroup& group, const std::string& folder, std::int64_t limit, double seconds) {
  const auto path = folder + "/array.h5";
  for (hsize_t edge = 32; static_cast<std::int64_t>(8 * edge * edge * edge) <= limit; edge *= 2) {
    const auto bytes = static_cast<std::int64_t>(8 * edge * edge * edge);
    const double took = group.time([&] {
      report(group, "hdf5.write_3d", bytes, [&] { return time_of_array(group, path, edge, true); });
      if (group.max_over_ranks(evict(path) ? 0 : 1) == 0)
        report(group, "hdf5.read_3d", bytes, [&] { return time_of_array(group, path, edge, false); });
    });
    if (8 * took > seconds) break;
  }
  if (group.rank == 0) unlink(path.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const auto all = RankGroup::of_all();
  if (argc == 3 && std::string(argv[1]) == "--sample") {
    if (all.rank == 0) print_sample(argv[2]);
    MPI_Finalize();
    return 0;
  }
  if (argc < 4) fail("usage: bench SECONDS FOLDER BYTES, or bench --sample FILE");
  const double seconds = std::atof(argv[1]);
  const std::int64_t limit = std::atoll(argv[3]);
  if (all.rank == 0) {
    require_free_space(argv[2], std::max<double>(image_bytes, static_cast<double>(limit) * all.size));
    print_header();
    Image image(argv[2]);
    const double end = MPI_Wtime() + seconds * 3 / 4;
    const std::vector<Layout> layouts{{},         {{256, 256}},   {{256, 256}, true},
                                      {{32, 32}}, {{1024, 1024}}, {{1, 4096}}};
    for (std::size_t i = 0; i < layouts.size(); ++i) {
      if (i < 3 || MPI_Wtime() < end) image.measure(layouts[i]);
    }
    if (MPI_Wtime() >= end)
      std::puts("Some layouts may have been skipped for lack of time; raise --time to measure them.");
  }
  all.barrier();
  measure_arrays(all, argv[2], limit, seconds / 4);
  MPI_Finalize();
  return 0;
}
