// Reads the same random patches of one HDF5 image in each of some epochs, as the loader of a training run
// does. Before each epoch it drops the image from the node's cache, to act as if it were far larger than
// memory.
//   miniapp-patches make FILE [rows=8192] [columns=16384] [chunk=0] [gzip=0]
//   miniapp-patches read FILE [patches=40] [edge=256] [epochs=3] [cache=1048576] [sieve=65536] [seed=1]
//                             [stage=none|file|patches] [scratch=/tmp]
// `read` prints its seconds and a checksum, which is the same for every layout.
#include <fcntl.h>
#include <hdf5.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace {

using Pair = std::array<hsize_t, 2>;
using Pixels = std::vector<std::uint16_t>;

std::map<std::string, std::string> options{{"rows", "8192"}, {"columns", "16384"}, {"chunk", "0"},
                                           {"gzip", "0"},    {"patches", "40"},    {"edge", "256"},
                                           {"epochs", "3"},  {"cache", "1048576"}, {"sieve", "65536"},
                                           {"seed", "1"},    {"stage", "none"},    {"scratch", "/tmp"}};

hsize_t number(const std::string& name) {
  return std::stoull(options.at(name));
}

template <class Result>
Result check(Result result) {
  if (result < 0) throw std::runtime_error("a call on a file failed");
  return result;
}

void transfer(hid_t dataset, Pair corner, Pair extents, Pixels& pixels, bool writes) {
  const hid_t in_file = H5Dget_space(dataset);
  const hid_t in_memory = H5Screate_simple(2, extents.data(), nullptr);
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, corner.data(), nullptr, extents.data(), nullptr);
  check(writes ? H5Dwrite(dataset, H5T_NATIVE_UINT16, in_memory, in_file, H5P_DEFAULT, pixels.data())
               : H5Dread(dataset, H5T_NATIVE_UINT16, in_memory, in_file, H5P_DEFAULT, pixels.data()));
  H5Sclose(in_memory);
  H5Sclose(in_file);
}

// Writes a smooth image with noise in the low bits.
void make(const std::string& path) {
  const Pair shape{number("rows"), number("columns")};
  const Pair chunk{number("chunk"), number("chunk")};
  const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  if (chunk[0] > 0) H5Pset_chunk(creation, 2, chunk.data());
  if (number("gzip") > 0) H5Pset_deflate(creation, static_cast<unsigned>(number("gzip")));
  const hid_t file = check(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT));
  const hid_t dataset =
      check(H5Dcreate2(file, "image", H5T_NATIVE_UINT16, H5Screate_simple(2, shape.data(), nullptr),
                       H5P_DEFAULT, creation, H5P_DEFAULT));
  std::minstd_rand noise(1);
  const hsize_t band = chunk[0] > 0 ? chunk[0] : 256;
  for (hsize_t top = 0; top < shape[0]; top += band) {
    const Pair extents{std::min(band, shape[0] - top), shape[1]};
    Pixels pixels(extents[0] * extents[1]);
    for (hsize_t at = 0; at < pixels.size(); ++at)
      pixels[at] = static_cast<std::uint16_t>((top + at / shape[1]) / 8 + at % shape[1] / 16 + noise() % 16);
    transfer(dataset, {top, 0}, extents, pixels, true);
  }
  H5Dclose(dataset);
  check(H5Fclose(file));
}

void evict(const std::string& path) {
  const int file = check(open(path.c_str(), O_RDONLY));
  posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  close(file);
}

std::uint64_t read_epochs(const std::string& path, std::fstream& staged) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_sieve_buf_size(access, number("sieve"));
  H5Pset_cache(access, 0, 521, number("cache"), 0.75);
  const hid_t file = check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
  const hid_t dataset = check(H5Dopen2(file, "image", H5P_DEFAULT));
  Pair shape{};
  H5Sget_simple_extent_dims(H5Dget_space(dataset), shape.data(), nullptr);
  const hsize_t edge = std::min({number("edge"), shape[0], shape[1]});
  std::mt19937_64 random(number("seed"));
  std::vector<Pair> corners(number("patches"));
  for (auto& corner : corners) corner = {random() % (shape[0] - edge + 1), random() % (shape[1] - edge + 1)};

  std::vector<std::size_t> order(corners.size());
  std::iota(order.begin(), order.end(), 0);
  Pixels patch(edge * edge);
  const auto bytes = static_cast<std::streamsize>(2 * patch.size());
  auto* const raw = reinterpret_cast<char*>(patch.data());  // NOLINT(*-reinterpret-cast)
  std::uint64_t sum = 0;
  for (hsize_t epoch = 0; epoch < number("epochs");
       ++epoch, std::shuffle(order.begin(), order.end(), random)) {
    evict(path);
    for (const auto sample : order) {
      const bool is_staged = staged.is_open() && epoch > 0;
      if (is_staged) staged.seekg(static_cast<std::streamoff>(sample) * bytes).read(raw, bytes);
      if (!is_staged) transfer(dataset, corners[sample], {edge, edge}, patch, false);
      if (!is_staged && staged.is_open()) staged.write(raw, bytes);
      sum = std::accumulate(patch.begin(), patch.end(), sum);
    }
  }
  H5Dclose(dataset);
  H5Fclose(file);
  return sum;
}

void read(std::string path) {
  const auto start = std::chrono::steady_clock::now();
  const auto copy = options["scratch"] + "/staged-" + std::to_string(getpid());
  std::fstream staged;
  if (options["stage"] == "patches")
    staged.open(copy, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
  if (options["stage"] == "file") {
    evict(path);
    const std::ifstream from(std::exchange(path, copy), std::ios::binary);
    std::ofstream(copy, std::ios::binary) << from.rdbuf();
  }
  const auto sum = read_epochs(path, staged);
  std::printf("%.4f %llu\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
              static_cast<unsigned long long>(sum));
  if (options["stage"] != "none") std::filesystem::remove(copy);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < 2 || (words[0] != "make" && words[0] != "read"))
    throw std::runtime_error("usage: miniapp-patches make|read FILE [NAME=VALUE]...");
  for (auto word = words.begin() + 2; word != words.end(); ++word) {
    const auto option = options.find(word->substr(0, word->find('=')));
    if (option == options.end()) throw std::runtime_error("unknown option " + *word);
    option->second = word->substr(word->find('=') + 1);
  }
  words[0] == "make" ? make(words[1]) : read(words[1]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
