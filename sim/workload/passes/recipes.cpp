#include "workload/passes/recipes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"

namespace forerun::workload {
namespace {

std::string in_lfs_units(Bytes size) {
  auto count = byte_count(size);
  std::string unit;
  for (const char* larger : {"K", "M", "G", "T"}) {
    if (count % 1024 != 0) break;
    count /= 1024;
    unit = larger;
  }
  return fmt::format("{}{}", count, unit);
}

std::string stripe_options(Bytes size, int count) {
  return (count != 0 ? fmt::format(" -c {}", count) : "") +
         (size > Bytes() ? " -S " + in_lfs_units(size) : "");
}

std::string hint_lines(const IoHints& hints) {
  std::vector<std::string> lines;
  if (hints.aggregators > 0) lines.push_back(fmt::format("cb_nodes {}", hints.aggregators));
  for (const auto& [key, size] : {std::pair("cb_buffer_size", hints.buffer),
                                  {"ind_rd_buffer_size", hints.read_sieve},
                                  {"ind_wr_buffer_size", hints.write_sieve}}) {
    if (size > Bytes()) lines.push_back(fmt::format("{} {}", key, byte_count(size)));
  }
  for (const auto& [key, use] : {std::pair("cb_read", hints.gathers_reads),
                                 {"cb_write", hints.gathers_writes},
                                 {"ds_read", hints.sieves_reads},
                                 {"ds_write", hints.sieves_writes}}) {
    if (use != IoHints::Use::automatic)
      lines.push_back(fmt::format("romio_{} {}", key, use == IoHints::Use::enable ? "enable" : "disable"));
  }
  return fmt::to_string(fmt::join(lines, "\\n"));
}

// Quotes a name for the shell, and replaces control characters, which could end a comment or a command.
std::string safely_quoted(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter < ' '; }, '?');
  return shell_quoted(name);
}

std::string tiff_command(const Dataset& dataset, const std::string& file) {
  const auto layout = dataset.has_strips ? fmt::format("-s -r {}", dataset.chunk[0])
                                         : fmt::format("-t -l {} -w {}", dataset.chunk[0],
                                                       dataset.chunk.at(dataset.chunk.size() > 1 ? 1 : 0));
  const auto name = dataset.filter ? lower_case(dataset.filter->name) : "none";
  return fmt::format("tiffcp {} -c {} {} new.tif", layout,
                     name == "gzip" || name == "deflate" ? "zip" : safely_quoted(name), safely_quoted(file));
}

}  // namespace

std::vector<Recipe> recipes_for(const FileSet& files, const std::string& name) {
  std::vector<Recipe> lines;
  auto options = files.components.empty() ? stripe_options(files.stripe_size, files.stripe_count) : "";
  for (const auto& [end, size, count, pool] : files.components)
    options += fmt::format(
        " -E {}{}", end == Bytes::infinite() ? "-1" : in_lfs_units(end),
        stripe_options(size > Bytes() ? size : files.stripe_size, count != 0 ? count : files.stripe_count));
  const auto folder = std::filesystem::path(name).parent_path();
  if (!options.empty())
    lines.push_back(
        {fmt::format("lfs setstripe{} {}    # before {} is written there; lfs migrate takes the same options",
                     options, folder.empty() ? "." : safely_quoted(folder), safely_quoted(name)),
         true});
  if (const auto hints = hint_lines(files.hints); !hints.empty())
    lines.push_back({fmt::format("printf '{}\\n' > hints; export ROMIO_HINTS=$PWD/hints", hints)});
  if (files.staging == FileSet::Staging::files)
    lines.push_back({fmt::format("cp -r {} \"$TMPDIR\"    # once on each node, and read it from there",
                                 safely_quoted(name))});
  if (files.staging == FileSet::Staging::share)
    lines.push_back({fmt::format("# copy each node's share of {} to its $TMPDIR, and read it from there",
                                 safely_quoted(name))});
  if (files.staging == FileSet::Staging::patches)
    lines.push_back({fmt::format(
        "# append each patch of {} to a file in $TMPDIR when it is first read, and then read it from there",
        safely_quoted(name))});
  return lines;
}

std::vector<Recipe> recipes_for(const Dataset& dataset, const std::string& file) {
  if (dataset.format == Dataset::Format::raw || dataset.shape.empty()) return {};
  if (dataset.format == Dataset::Format::tiff) return {{tiff_command(dataset, file)}};
  const auto name = dataset.filter ? lower_case(dataset.filter->name) : "";
  const bool is_gzip = name == "gzip" || name == "deflate";
  const auto layout =
      dataset.chunk.empty() ? "CONTI" : fmt::format("CHUNK={}", fmt::join(dataset.chunk, "x"));
  const auto filter = !dataset.filter || is_gzip
                          ? " -f " + safely_quoted(dataset.name + (is_gzip ? ":GZIP=4" : ":NONE"))
                          : "";
  std::vector<Recipe> lines{
      {fmt::format("h5repack{}{} -l {} {} new.h5{}", dataset.has_latest_index ? " --latest" : "", filter,
                   safely_quoted(dataset.name + ":" + layout), safely_quoted(file),
                   filter.empty() ? "    # and add the filter " + safely_quoted(name) : "")}};
  if (!dataset.chunk.empty()) {
    lines.push_back({fmt::format(
        "# h5py: create_dataset(..., chunks=({}{}){}); File(..., rdcc_nbytes={}, rdcc_nslots={})",
        fmt::join(dataset.chunk, ", "), dataset.chunk.size() == 1 ? "," : "",
        dataset.filter ? ", compression=" + (is_gzip ? "'gzip'" : safely_quoted(name)) : "",
        dataset.cache_bytes, dataset.cache_slots)});
  } else if (dataset.sieve != Dataset().sieve) {
    lines.push_back({fmt::format("# C: H5Pset_sieve_buf_size(file_access, {})", dataset.sieve)});
  }
  return lines;
}

}  // namespace forerun::workload
