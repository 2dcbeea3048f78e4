#include "workload/passes/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/text.hpp"
#include "ops/box.hpp"

namespace forerun::workload {
namespace {

using Format = Dataset::Format;

constexpr Range extent_range{1, 1e15};

constexpr Parameter<std::string> format{"format", no_default, "File format of the dataset; hdf5 by default",
                                        "hdf5 tiff raw"};
constexpr Parameter<double> shape{"shape", no_default,
                                  "Extents of the array in one file, the slowest-varying dimension first",
                                  extent_range};
constexpr Parameter<bool> per_rank{
    "per_rank", no_default,
    "Whether shape is the block of one rank, with the ranks arranged in a grid; false by default"};
constexpr Parameter<Bytes> element{"element", no_default, "Size of one array element", Range{1, 1e9}};
constexpr Parameter<double> chunk{
    "chunk", no_default,
    "Extents of an HDF5 chunk or a TIFF tile (in multiples of 16), or none for a "
    "contiguous layout",
    extent_range};
constexpr Parameter<double> strip{
    "rows_per_strip", no_default,
    "Rows in one strip of a TIFF without tiles; by default a strip holds about 8 KiB", extent_range};
constexpr Parameter<Node> filter{
    "filter", no_default,
    "Compression filter as { name, ratio, decode, encode }, or none for uncompressed data"};
constexpr Parameter<std::string> version{
    "version", no_default, "Version of the HDF5 library; 1.10 by default. From 2.0 the chunk cache is larger",
    "1.8 1.10 1.12 1.14 2.0 2"};
constexpr Parameter<std::string> libver{
    "libver", no_default,
    "HDF5 file format: earliest (the default) indexes chunks with a B-tree, and latest with an array",
    "earliest latest"};
constexpr Parameter<Bytes> cache_bytes{
    "chunk_cache", no_default,
    "Size of the chunk cache of each open dataset; 1 MiB by default, and 8 MiB from version 2.0"};
constexpr Parameter<int> cache_slots{
    "chunk_slots", no_default,
    "Number of slots in the chunk cache; 521 by default, and 8,191 from version 2.0"};
constexpr Parameter<Bytes> sieve{"sieve", no_default,
                                 "Size of the sieve buffer of a contiguous dataset; 64 KiB by default"};
constexpr Parameter<bool> parallel{
    "parallel", no_default, "Whether the files are opened through MPI-IO, which a collective step implies"};
constexpr Parameter<bool> exists{
    "exists", no_default,
    "Whether writes modify an existing file, and so must first read the chunks that they cover partly"};
constexpr Parameter<int> open_files{"open_files", no_default,
                                    "Number of the dataset's files that one worker keeps open; 1 by default",
                                    Range{1, 4096}};

constexpr Parameter<std::string> filter_name{"name", no_default, ""};
constexpr Parameter<double> ratio{"ratio", no_default, "", Range{0.1, 1e6}};
constexpr Parameter<Bandwidth> decode{"decode", no_default, "", positive};
constexpr Parameter<Bandwidth> encode{"encode", no_default, "", positive};
const Schema filter_schema{"", "", "", {filter_name, ratio, decode, encode}};

constexpr auto sample_hint = "measure both with forerun calibrate measure hdf5 --sample FILE";

Extents read_extents(const Section& section, const Parameter<double>& parameter) {
  Extents extents;
  for (const double extent : section.get_list(parameter)) {
    if (std::abs(extent - std::round(extent)) > 1e-6) section.refuse(parameter, "takes whole numbers");
    extents.push_back(std::llround(extent));
  }
  if (extents.empty() || extents.size() > 32) section.refuse(parameter, "takes from 1 to 32 extents");
  return extents;
}

void read_shape(const Section& section, int ranks, Dataset& dataset) {
  if (section.has(shape) || dataset.name.empty()) {
    const auto recorded_shape = std::exchange(dataset.shape, read_extents(section, shape));
    if (!dataset.name.empty() && recorded_shape.size() != dataset.shape.size())
      section.fail(shape,
                   fmt::format("must have as many extents as the recorded {}", to_string(recorded_shape)));
  }
  if (section.has(element) || dataset.name.empty()) dataset.element = byte_count(section.get(element));
  if (section.has(element) && section.get(element) != to_bytes(dataset.element))
    section.refuse(element, "must be a whole number of bytes");
  const auto grid =
      rank_grid(section.get_if_given(per_rank).value_or(false) ? ranks : 1, dataset.shape.size());
  auto bytes = static_cast<double>(dataset.element);
  for (std::size_t i = 0; i < grid.size(); ++i) {
    bytes *= static_cast<double>(dataset.shape[i]) * static_cast<double>(grid[i]);
    if (bytes > 1e17) section.fail(shape, "makes a file larger than the limit of 100 PB");
    dataset.shape[i] *= grid[i];
  }
}

// The first two extents of a TIFF are its rows and columns. Any others are the samples of a pixel.
void check_tile(const Section& section, const Dataset& dataset) {
  constexpr std::int64_t multiple = 16;
  const auto& tile = dataset.chunk;
  if (tile.size() < 2) section.fail(chunk, "needs rows and columns to be a TIFF tile", "use rows_per_strip");
  if (tile[0] % multiple != 0 || tile[1] % multiple != 0) {
    const auto rounded = [](std::int64_t extent) { return (extent + multiple - 1) / multiple * multiple; };
    section.fail(chunk, "is not a TIFF tile, whose rows and columns must be multiples of 16",
                 fmt::format("the next larger tile is {} x {}", rounded(tile[0]), rounded(tile[1])));
  }
  if (!std::equal(tile.begin() + 2, tile.end(), dataset.shape.begin() + 2))
    section.fail(chunk, "is not a TIFF tile, which divides only the first two extents of the shape " +
                            to_string(dataset.shape));
}

void read_strips(const Section& section, Dataset& dataset) {
  dataset.chunk = dataset.shape;
  const auto rows = std::max<std::int64_t>(dataset.shape[0], 1);
  constexpr std::int64_t default_strip_bytes = 8192;
  const auto row_bytes = std::max<std::int64_t>(1, volume(dataset.shape) / rows * dataset.element);
  const std::int64_t multiple = dataset.filter && lower_case(dataset.filter->name) == "jpeg" ? 8 : 1;
  const auto default_rows =
      (std::max<std::int64_t>(1, default_strip_bytes / row_bytes) + multiple - 1) / multiple * multiple;
  const auto requested_rows = section.has(strip) ? std::llround(section.get(strip)) : default_rows;
  if (requested_rows < rows && requested_rows % multiple != 0)
    section.fail(strip, "must be a multiple of 8 with the filter jpeg");
  // libtiff splits an image that is one uncompressed strip into strips of the default size.
  dataset.chunk[0] =
      std::min<std::int64_t>(rows, requested_rows >= rows && !dataset.filter ? default_rows : requested_rows);
}

void read_chunk(const Section& section, Dataset& dataset) {
  const bool may_grow = !dataset.chunk.empty();  // A recorded dataset with chunks may be unlimited.
  if (section.has(chunk))
    dataset.chunk = section.is_word(chunk, "none") ? Extents() : read_extents(section, chunk);
  if (!dataset.chunk.empty() && dataset.chunk.size() != dataset.shape.size())
    section.fail(chunk, fmt::format("has {}, and the shape {} has {}",
                                    format_count(std::ssize(dataset.chunk), "extent"),
                                    to_string(dataset.shape), dataset.shape.size()));
  auto bytes = static_cast<double>(dataset.element);
  for (std::size_t i = 0; i < dataset.chunk.size(); ++i) {
    bytes *= static_cast<double>(dataset.chunk[i]);
    if (section.has(chunk) && !may_grow && dataset.format == Format::hdf5 &&
        dataset.chunk[i] > dataset.shape[i])
      section.fail(chunk, "is larger than the shape " + to_string(dataset.shape));
    if (bytes >= 0x1p32) section.fail(chunk, "is 4 GiB or more, which the file format does not allow");
  }
  if (dataset.format == Format::raw && !dataset.chunk.empty())
    section.fail(chunk, "needs the format hdf5 or tiff");
  dataset.has_strips = dataset.format == Format::tiff && dataset.chunk.empty();
  if (section.has(strip) && dataset.format != Format::tiff) section.fail(strip, "needs the format tiff");
  if (dataset.has_strips) {
    read_strips(section, dataset);
  } else if (dataset.format == Format::tiff) {
    check_tile(section, dataset);
  }
}

void read_filter(const Section& section, Dataset& dataset) {
  const Node* filter_node = section.find(filter);
  if (section.is_word(filter, "none")) dataset.filter.reset();
  if (filter_node != nullptr && !section.is_word(filter, "none")) {
    auto& dataset_filter = dataset.filter ? *dataset.filter : dataset.filter.emplace(Dataset::Filter{"gzip"});
    if (filter_node->is_scalar())
      section.refuse(filter,
                     "needs a ratio and a decode rate, as in { name: gzip, ratio: 2, decode: 300 MB/s }",
                     sample_hint);
    const auto filter_section = section.child(filter.name).expect({&filter_schema});
    dataset_filter = {filter_section.get_if_given(filter_name).value_or(dataset_filter.name),
                      filter_section.get_if_given(ratio).value_or(dataset_filter.ratio),
                      filter_section.get_if_given(decode).value_or(dataset_filter.decode),
                      filter_section.get_if_given(encode).value_or(dataset_filter.encode)};
  }
  if (dataset.filter && (dataset.filter->ratio == 0 || dataset.filter->decode == Bandwidth()))
    section.refuse(filter,
                   fmt::format("needs a ratio and a decode rate for {}, or none", dataset.filter->name),
                   sample_hint);
}

void read_library(const Section& section, Dataset& dataset) {
  if (section.has(version)) {
    const bool is_version_2 = section.get(version).starts_with('2');
    dataset.cache_bytes = is_version_2 ? 8 << 20 : 1 << 20;
    dataset.cache_slots = is_version_2 ? 8191 : 521;
  }
  if (section.has(cache_bytes)) dataset.cache_bytes = byte_count(section.get(cache_bytes));
  if (section.has(cache_slots)) dataset.cache_slots = section.get(cache_slots);
  if (section.has(sieve)) dataset.sieve = byte_count(section.get(sieve));
  if (section.has(libver)) dataset.has_latest_index = section.get(libver) == "latest";
  dataset.is_parallel = section.get_if_given(parallel).value_or(dataset.is_parallel);
  dataset.exists = section.get_if_given(exists).value_or(dataset.exists);
  dataset.open_files = section.get_if_given(open_files).value_or(dataset.open_files);
}

}  // namespace

const Schema dataset_schema{
    "dataset",
    "workload.datasets.NAME",
    "An array that is stored in each of a set of files; it also takes the keys of a file",
    {format, shape, per_rank, element, chunk, strip, filter, version, libver, cache_bytes, cache_slots, sieve,
     parallel, exists, open_files}};

Extents rank_grid(int ranks, std::size_t dimensions) {
  const auto grid = balanced_grid(ranks, static_cast<int>(dimensions));
  return {grid.begin(), grid.end()};
}

void read_dataset(const Section& section, int ranks, Dataset& dataset) {
  dataset.where = section.node().place();
  if (section.has(format)) {
    const auto word = section.get(format);
    dataset.format = word == "hdf5" ? Format::hdf5 : word == "tiff" ? Format::tiff : Format::raw;
    if (dataset.format != Format::hdf5) dataset.address = dataset.format == Format::tiff ? 8 : 0;
  }
  read_shape(section, ranks, dataset);
  read_filter(section, dataset);
  read_chunk(section, dataset);
  read_library(section, dataset);
  if (dataset.filter && dataset.chunk.empty())
    section.fail(filter, "needs chunks", "give chunk, or filter: none");
  if (dataset.format == Format::tiff && dataset.is_parallel)
    section.fail(parallel, "needs the format hdf5 or raw");
}

}  // namespace forerun::workload
