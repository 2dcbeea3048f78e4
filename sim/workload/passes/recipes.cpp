#include "workload/passes/recipes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"
#include "workload/passes/hint_recipes.hpp"

namespace forerun::workload {
namespace {

// Writes a size with the largest of the suffixes that divides it. They stand for powers of 1,024.
std::string with_suffix(Bytes size, std::string_view suffixes = "KMGT") {
  auto count = byte_count(size);
  std::string unit;
  for (const char larger : suffixes) {
    if (count % 1024 != 0) break;
    count /= 1024;
    unit = larger;
  }
  return fmt::format("{}{}", count, unit);
}

// lfs gives a component each setting of the previous component, unless the command replaces it. A component
// that takes the default after one that does not must therefore ask for the default of the folder.
std::string lfs_options(const Component& part, const Component& previous, const std::string& folder) {
  std::string options;
  if (part.stripe_count != 0) {
    options += fmt::format(" -c {}", part.stripe_count);
  } else if (previous.stripe_count != 0) {
    options += fmt::format(" -c $(lfs getstripe -d -c {})", folder);
  }
  if (part.stripe_size > Bytes()) {
    options += " -S " + with_suffix(part.stripe_size);
  } else if (previous.stripe_size > Bytes()) {
    options += fmt::format(" -S $(lfs getstripe -d -S {})", folder);
  }
  if (!part.pool.empty() || !previous.pool.empty()) options += " -p " + safely_quoted(part.pool);
  return options;
}

std::string lfs_options(const FileSet& files, const std::string& folder) {
  std::string options;
  Component previous;
  for (auto part : files.components.empty() ? std::vector<Component>(1) : files.components) {
    if (part.stripe_size == Bytes()) part.stripe_size = files.stripe_size;
    if (part.stripe_count == 0) part.stripe_count = files.stripe_count;
    if (part.pool.empty()) part.pool = files.pool;
    if (!files.components.empty())
      options += " -E " + (part.end == Bytes::infinite() ? "-1" : with_suffix(part.end));
    options += lfs_options(part, previous, folder);
    previous = part;
  }
  return options;
}

// BeeGFS has no word for all targets, but uses as many of the requested number as it has.
std::string beegfs_options(const FileSet& files) {
  constexpr int most_targets = 65535;
  std::string options;
  if (files.stripe_size > Bytes()) options += " --chunksize=" + with_suffix(files.stripe_size, "km");
  if (files.stripe_count != 0)
    options += fmt::format(" --numtargets={}",
                           files.stripe_count == FileSet::all_targets ? most_targets : files.stripe_count);
  if (!files.pool.empty()) options += " --storagepoolid=$POOL_ID";
  return options;
}

// Only a new directory can be striped, so files in the working directory get a directory of their own.
std::vector<Recipe> striping_recipes(const FileSet& files, const std::string& name) {
  std::vector<Recipe> lines;
  const auto parent = std::filesystem::path(name).parent_path();
  const auto folder = parent.empty() ? "." : path_argument(parent);
  const bool is_striped = files.directory == FileSet::Directory::striped;
  const auto lustre_folder = is_striped && parent.empty() ? "striped" : folder;
  const auto when = fmt::format("before {} is written there", safely_quoted(name));
  if (is_striped)
    lines.push_back(
        {fmt::format("lfs setdirstripe -c -1 {}    # instead of mkdir, {}", lustre_folder, when), "lustre"});
  if (const auto options = lfs_options(files, lustre_folder); !options.empty())
    lines.push_back({fmt::format("lfs setstripe{} {}    # {}; lfs migrate takes the same options", options,
                                 lustre_folder, when),
                     "lustre"});
  if (const auto options = beegfs_options(files); !options.empty())
    lines.push_back(
        {fmt::format("beegfs-ctl --setpattern{} {}    # {}{}", options, folder, when,
                     files.pool.empty() ? ""
                                        : "; beegfs-ctl --liststoragepools gives the POOL_ID of " +
                                              safely_quoted(files.pool)),
         "beegfs"});
  return lines;
}

}  // namespace

std::string safely_quoted(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter < ' '; }, '?');
  return shell_quoted(name);
}

std::string path_argument(const std::string& path) {
  return safely_quoted(path.starts_with('-') ? "./" + path : path);
}

std::vector<Recipe> recipes_for(const FileSet& files, const std::string& name) {
  auto lines = striping_recipes(files, name);
  std::ranges::move(access_recipes(files.access), std::back_inserter(lines));
  if (files.staging == FileSet::Staging::files)
    lines.push_back({fmt::format("cp -r {} \"$TMPDIR\"    # once on each node, and read it from there",
                                 path_argument(name))});
  if (files.staging == FileSet::Staging::share)
    lines.push_back({fmt::format("# copy each node's share of {} to its $TMPDIR, and read it from there",
                                 safely_quoted(name))});
  if (files.staging == FileSet::Staging::patches)
    lines.push_back({fmt::format(
        "# append each patch of {} to a file in $TMPDIR when it is first read, and then read it from there",
        safely_quoted(name))});
  return lines;
}

}  // namespace forerun::workload
