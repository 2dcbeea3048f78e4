// The h5repack and tiffcp commands, and the lines of code, that give a real file the layout of a dataset.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "ops/box.hpp"
#include "workload/passes/recipes.hpp"

namespace forerun::workload {
namespace {

// How each tool names a filter. A name is empty if the tool cannot write that filter.
struct FilterNames {
  std::string_view name;
  std::string_view h5repack;
  std::string_view h5py;
  std::string_view tiffcp;
};

constexpr std::array<FilterNames, 17> filter_names{{
    {"none", "NONE", "", "none"},
    {"gzip", "GZIP=4", "compression='gzip'", "zip"},
    {"deflate", "GZIP=4", "compression='gzip'", "zip"},
    {"zip", "GZIP=4", "compression='gzip'", "zip"},
    {"szip", "SZIP=8,NN", "compression='szip'", ""},
    {"shuffle", "SHUF", "shuffle=True", ""},
    {"fletcher32", "FLET", "fletcher32=True", ""},
    {"scaleoffset", "SOFF=0,IN", "scaleoffset=0", ""},
    {"lzf", "UD=32000,1,1,0", "compression='lzf'", ""},
    {"blosc", "UD=32001,1,1,0", "compression=32001", ""},
    {"lz4", "UD=32004,0,1,0", "compression=32004", ""},
    {"zstd", "UD=32015,0,1,3", "compression=32015", "zstd"},
    {"lzw", "", "", "lzw"},
    {"lzma", "", "", "lzma"},
    {"lerc", "", "", "lerc"},
    {"packbits", "", "", "packbits"},
    {"jpeg", "", "", "jpeg"},
}};

FilterNames filter_names_of(const Dataset& dataset) {
  const auto name = dataset.filter ? lower_case(dataset.filter->name) : "none";
  const auto* found = std::ranges::find(filter_names, name, &FilterNames::name);
  return found != filter_names.end() ? *found : FilterNames();
}

std::string missing_filter_remark(const Dataset& dataset) {
  return "add the filter " + safely_quoted(dataset.filter.value().name) + " with another tool";
}

std::string with_remarks(const std::string& command, const std::vector<std::string>& remarks) {
  return remarks.empty() ? command : fmt::format("{}    # {}", command, fmt::join(remarks, "; "));
}

// tiffcp may hold the whole image in memory, but by default allocates less than 256 MiB at once. A classic
// TIFF has offsets of 32 bits. Both are checked on the uncompressed size, because a ratio is an estimate.
std::string tiff_size_options(const Dataset& dataset) {
  constexpr double table_bytes_per_tile = 8;
  constexpr double room_for_tags = 1 << 20;
  const double bytes = static_cast<double>(volume(chunk_grid(dataset))) *
                       (static_cast<double>(volume(dataset.chunk) * dataset.element) + table_bytes_per_tile);
  return std::string(bytes >= 0x1p28 ? " -m 0" : "") + (bytes + room_for_tags >= 0x1p32 ? " -8" : "");
}

std::string tiffcp_command(const Dataset& dataset, const std::string& file) {
  const auto layout = dataset.has_strips ? fmt::format("-s -r {}", dataset.chunk[0])
                                         : fmt::format("-t -l {} -w {}", dataset.chunk[0], dataset.chunk[1]);
  const auto filter = filter_names_of(dataset).tiffcp;
  std::vector<std::string> remarks;
  if (filter.empty()) remarks.push_back(missing_filter_remark(dataset));
  return with_remarks(fmt::format("tiffcp{} {} -c {} {} new.tif", tiff_size_options(dataset), layout,
                                  filter.empty() ? "none" : filter, path_argument(file)),
                      remarks);
}

std::string h5repack_command(const Dataset& dataset, const std::string& file, bool keeps_filters) {
  std::vector<std::string> remarks;
  const bool can_be_named = dataset.name.find_first_of(":,") == std::string::npos;
  if (!can_be_named)
    remarks.push_back("changes every dataset, as h5repack cannot name " + safely_quoted(dataset.name));
  const auto option = [&](char letter, std::string_view value) {
    return fmt::format(" -{} {}", letter,
                       safely_quoted((can_be_named ? dataset.name + ":" : "").append(value)));
  };
  const auto filter = filter_names_of(dataset).h5repack;
  if (filter.empty() && !keeps_filters) remarks.push_back(missing_filter_remark(dataset));
  // Without the plugin, h5repack skips the dataset or its new layout, and still reports success.
  if (filter.starts_with("UD="))
    remarks.push_back(
        fmt::format("needs the plugin for {} in HDF5_PLUGIN_PATH", filter_names_of(dataset).name));
  return with_remarks(
      fmt::format("h5repack{}{}{} {} new.h5", dataset.has_latest_index ? " --latest" : "",
                  keeps_filters ? "" : option('f', filter.empty() ? "NONE" : filter),
                  option('l', dataset.chunk.empty() ? "CONTI"
                                                    : fmt::format("CHUNK={}", fmt::join(dataset.chunk, "x"))),
                  path_argument(file)),
      remarks);
}

std::string h5py_line(const Dataset& dataset) {
  const auto filter = filter_names_of(dataset).h5py;
  return fmt::format(
      "# h5py: create_dataset(..., chunks=({}{}){}{}); File(...{}, rdcc_nbytes={}, rdcc_nslots={})",
      fmt::join(dataset.chunk, ", "), dataset.chunk.size() == 1 ? "," : "", filter.empty() ? "" : ", ",
      filter, dataset.has_latest_index ? ", libver='latest'" : "", dataset.cache_bytes, dataset.cache_slots);
}

}  // namespace

std::vector<Recipe> recipes_for(const Dataset& dataset, const std::string& file, bool keeps_filters) {
  if (dataset.format == Dataset::Format::raw || dataset.shape.empty()) return {};
  if (dataset.format == Dataset::Format::tiff) return {{tiffcp_command(dataset, file)}};
  std::vector<Recipe> lines{{h5repack_command(dataset, file, keeps_filters)}};
  if (!dataset.chunk.empty()) {
    lines.push_back({h5py_line(dataset)});
  } else if (dataset.sieve != Dataset().sieve) {
    lines.push_back({fmt::format("# C: H5Pset_sieve_buf_size(file_access, {})", dataset.sieve)});
  }
  return lines;
}

}  // namespace forerun::workload
