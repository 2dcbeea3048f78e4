// Measures a filter's compression ratio, and its encode and decode rates in memory.
#pragma once

#include "handle.hpp"

namespace bench {

// Returns the results in the syntax of a workload's `filter`.
inline std::string measure_filter(hid_t creation, hid_t type, const Extents& extents, void* data,
                                  const std::string& name) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS), "create a property list");
  H5Pset_fapl_core(access, 16 << 20, false);
  H5Pset_cache(access, 0, 0, 0, 0);
  const Handle file(H5Fcreate("in memory", H5F_ACC_TRUNC, H5P_DEFAULT, access), "create a file in memory");
  const Handle space(space_of(extents), "describe the sample");
  const Handle dataset(H5Dcreate2(file, "sample", type, space, H5P_DEFAULT, creation, H5P_DEFAULT),
                       "create a dataset with this filter");
  const double bytes =
      static_cast<double>(H5Sget_simple_extent_npoints(space)) * static_cast<double>(H5Tget_size(type));
  const auto time = [&](bool writes) {
    return RankGroup().time([&] { transfer(dataset, type, Extents(extents.size()), extents, data, writes); });
  };
  const double encode = bytes / time(true);
  std::vector<double> times{time(false), time(false), time(false)};
  std::sort(times.begin(), times.end());
  std::string text(200, '\0');
  text.resize(std::snprintf(text.data(), text.size(),
                            "{ name: %s, ratio: %.4g, decode: %.4g MB/s, encode: %.4g MB/s }", name.c_str(),
                            bytes / static_cast<double>(H5Dget_storage_size(dataset)), bytes / times[1] / 1e6,
                            encode / 1e6));
  return text;
}

struct Largest {
  std::string name;
  double bytes = 0;
};

inline herr_t note_dataset(hid_t group, const char* name, const H5L_info_t* link, void* so_far) {
  if (link->type != H5L_TYPE_HARD) return 0;
  const Handle object(H5Oopen(group, name, H5P_DEFAULT), "open an object");
  if (H5Iget_type(object) != H5I_DATASET) return 0;
  const Handle space(H5Dget_space(object), "describe a dataset");
  const Handle type(H5Dget_type(object), "describe a dataset");
  const double bytes =
      static_cast<double>(H5Sget_simple_extent_npoints(space)) * static_cast<double>(H5Tget_size(type));
  auto& largest = *static_cast<Largest*>(so_far);
  if (bytes > largest.bytes && H5Sget_simple_extent_ndims(space) > 0 && H5Tdetect_class(type, H5T_VLEN) == 0)
    largest = {name, bytes};
  return 0;
}

// Halves the longest extents until the box has at most `limit` bytes, or is as small as `minimum`.
inline Extents shrunk(Extents box, const Extents& minimum, double element, double limit) {
  while (std::accumulate(box.begin(), box.end(), element, std::multiplies<>()) > limit) {
    std::size_t longest = 0;
    for (std::size_t i = 0; i < box.size(); ++i)
      longest = box[i] / minimum[i] > box[longest] / minimum[longest] ? i : longest;
    if (box[longest] < 2 * minimum[longest]) break;
    box[longest] = box[longest] / minimum[longest] / 2 * minimum[longest];
  }
  return box;
}

// Takes up to 64 MiB from the middle of a file's largest dataset. A dataset without a filter is tried with
// gzip.
inline void print_sample(const char* path) {
  const Handle file(H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT), "open the sample; is it an HDF5 file?");
  Largest largest;
  require(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, note_dataset, &largest), "list the sample");
  if (largest.bytes == 0) fail("the sample holds no array");
  const Handle dataset(H5Dopen2(file, largest.name.c_str(), H5P_DEFAULT), "open the dataset");
  const Handle space(H5Dget_space(dataset), "describe the dataset");
  const Handle type(H5Dget_type(dataset), "describe the dataset");
  const Handle creation(H5Dget_create_plist(dataset), "describe the dataset");
  const int dimensions = H5Sget_simple_extent_ndims(space);
  const auto element = static_cast<double>(H5Tget_size(type));
  Extents shape(dimensions);
  H5Sget_simple_extent_dims(space, shape.data(), nullptr);
  Extents chunk = shrunk(shape, Extents(dimensions, 1), element, 128 << 10);
  if (H5Pget_layout(creation) == H5D_CHUNKED) H5Pget_chunk(creation, dimensions, chunk.data());
  for (int i = 0; i < dimensions; ++i) chunk[i] = std::min(chunk[i], shape[i]);
  H5Pset_chunk(creation, dimensions, chunk.data());
  const int filters = H5Pget_nfilters(creation);
  if (filters == 0) H5Pset_deflate(creation, 4);
  unsigned flags = 0;
  const int number =
      H5Pget_filter2(creation, std::max(filters - 1, 0), &flags, nullptr, nullptr, 0, nullptr, nullptr);

  auto box = shrunk(shape, chunk, element, 64 << 20);
  Extents corner(dimensions);
  for (int i = 0; i < dimensions; ++i) {
    box[i] -= box[i] % chunk[i];
    corner[i] = (shape[i] - box[i]) / 2 / chunk[i] * chunk[i];
  }
  std::vector<char> data(
      static_cast<std::size_t>(std::accumulate(box.begin(), box.end(), element, std::multiplies<>())));
  transfer(dataset, type, corner, box, data.data(), false);
  std::replace_if(
      largest.name.begin(), largest.name.end(), [](unsigned char letter) { return letter < ' '; }, '?');
  std::printf("# Measured on %.3g MB of %s, with %s.\nfilter: %s\n", static_cast<double>(data.size()) / 1e6,
              largest.name.c_str(),
              filters == 0 ? "gzip at level 4, since it has no filter" : "its own filters",
              measure_filter(creation, type, box, data.data(),
                             number == H5Z_FILTER_DEFLATE ? "gzip" : "filter-" + std::to_string(number))
                  .c_str());
}

}  // namespace bench
