#include "ops/file_settings.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace forerun::inline ops {
namespace {

constexpr Parameter<Node> all_files{"files", no_default,
                                    "Settings of files, by name; in a trace, by pattern"};
constexpr Parameter<Node> all_datasets{"datasets", no_default,
                                       "Arrays in files, by name; in a trace, changes to them by pattern"};
constexpr Parameter<std::string> caches{"caches", no_default,
                                        "How the nodes' file caches start; cold by default", "cold warm"};

constexpr Parameter<Bytes> stripe_size{"stripe.size", no_default, "In place of the file system's", Range{1}};
constexpr Parameter<int> stripe_count{"stripe.count", no_default, "A number of targets, or all", positive};
constexpr Parameter<std::string> tier{"tier", no_default, "Where they lie",
                                      "file_system scratch burst_buffer"};
constexpr Parameter<std::string> stage{
    "stage", no_default,
    "Copy to the nodes' scratch disks: all files to each, a share to each, or each patch once it is read",
    "none files share patches"};
constexpr Parameter<std::string> cache{
    "cache", no_default, "In place of the workload's caches; direct passes them by", "cold warm direct"};
constexpr Parameter<std::string> directory{"directory", no_default,
                                           "One for all ranks, as by default, or one each", "shared own"};
constexpr Parameter<double> count{"count", no_default, "How many files there are", Range{1, 1e15}};
constexpr Parameter<Bytes> size{"size", no_default,
                                "Of each file, for staging, warm caches and the end of readahead", Range{1}};

constexpr std::string_view uses = "automatic enable disable";
constexpr Parameter<int> cb_nodes{"hints.cb_nodes", no_default, "MPI-IO's aggregators", positive};
constexpr Parameter<Bytes> cb_buffer{"hints.cb_buffer_size", no_default, "What each moves in a round",
                                     Range{1}};
constexpr Parameter<std::string> cb_read{"hints.romio_cb_read", no_default,
                                         "Two phases; automatic where ranks interleave", uses};
constexpr Parameter<std::string> cb_write{"hints.romio_cb_write", no_default, "The same for writes", uses};
constexpr Parameter<std::string> ds_read{"hints.romio_ds_read", no_default, "Sieving of independent reads",
                                         uses};
constexpr Parameter<std::string> ds_write{"hints.romio_ds_write", no_default, "The same for writes", uses};
constexpr Parameter<Bytes> read_sieve{"hints.ind_rd_buffer_size", no_default,
                                      "Of the sieve; 4 MiB by default", Range{1}};
constexpr Parameter<Bytes> write_sieve{"hints.ind_wr_buffer_size", no_default,
                                       "For writes; 512 KiB by default", Range{1}};
constexpr Parameter<int> striping_factor{"hints.striping_factor", no_default, "As stripe.count", positive};
constexpr Parameter<Bytes> striping_unit{"hints.striping_unit", no_default, "As stripe.size", Range{1}};

constexpr Parameter<Bytes> component_end{"end", no_default, "", positive};
constexpr Parameter<Bytes> component_size{"size", no_default, "", Range{1}};
constexpr Parameter<int> component_count{"count", no_default, "", positive};
const Schema component_schema{"", "", "", {component_end, component_size, component_count}};

template <class T>
void take(const Section& section, const Parameter<T>& parameter, T& value) {
  if (section.has(parameter)) value = section.get(parameter);
}

// The choices stand in the order of the enumeration.
template <class Choice>
void take_choice(const Section& section, const Parameter<std::string>& parameter, Choice& value) {
  if (!section.has(parameter)) return;
  const auto before = parameter.choices.substr(0, parameter.choices.find(section.get(parameter)));
  value = static_cast<Choice>(std::ranges::count(before, ' '));
}

void take_count(const Section& section, const Parameter<int>& parameter, int& value) {
  if (section.is_word(parameter, "all") || section.is_word(parameter, "-1")) {
    value = FileSet::all_targets;
  } else {
    take(section, parameter, value);
  }
}

}  // namespace

const Schema files_schema{"files", "workload", "A workload's files", {all_files, all_datasets, caches}};

const Schema file_settings_schema{"file",
                                  "workload.files.NAME",
                                  "How the files of one name are kept; a dataset takes these too",
                                  {stripe_size, stripe_count, progressive_layout, tier, stage, cache,
                                   directory, count, size, cb_nodes, cb_buffer, cb_read, cb_write, ds_read,
                                   ds_write, read_sieve, write_sieve, striping_factor, striping_unit}};

std::vector<Component> read_components(const Section& section) {
  std::vector<Component> all;
  if (!section.has(progressive_layout)) return all;
  for (const Node* item : section.find(progressive_layout)->items()) {
    const auto one = section.detached(*item, section.path_of(progressive_layout.name), section.scope())
                         .expect({&component_schema});
    const Bytes begin = all.empty() ? Bytes() : all.back().end;
    auto& component = all.emplace_back();
    take(one, component_end, component.end);
    take(one, component_size, component.stripe_size);
    take_count(one, component_count, component.stripe_count);
    if (component.end <= begin)
      throw InputError(item->where, "each part of a layout must end after the one before it");
  }
  if (!all.empty() && all.back().end < Bytes::infinite())
    section.refuse(progressive_layout, "stops before the end of the file", "leave out the last part's end");
  return all;
}

void read_file_settings(const Section& section, FileSet& files) {
  files.where = section.node().place();
  take(section, striping_unit, files.stripe_size);
  take(section, stripe_size, files.stripe_size);
  take_count(section, striping_factor, files.stripe_count);
  take_count(section, stripe_count, files.stripe_count);
  if (section.has(progressive_layout)) files.components = read_components(section);
  take_choice(section, tier, files.tier);
  take_choice(section, stage, files.staging);
  take_choice(section, cache, files.caching);
  if (section.has(directory)) files.has_own_directories = section.get(directory) == "own";
  if (section.has(count)) files.count = std::llround(section.get(count));
  if (section.has(count) && std::abs(section.get(count) - static_cast<double>(files.count)) > 1e-6)
    section.refuse(count, "must be a whole number");
  take(section, size, files.size);
  auto& hints = files.hints;
  take(section, cb_nodes, hints.aggregators);
  take(section, cb_buffer, hints.buffer);
  take(section, read_sieve, hints.read_sieve);
  take(section, write_sieve, hints.write_sieve);
  take_choice(section, cb_read, hints.gathers_reads);
  take_choice(section, cb_write, hints.gathers_writes);
  take_choice(section, ds_read, hints.sieves_reads);
  take_choice(section, ds_write, hints.sieves_writes);
  if (files.staging != FileSet::Staging::none && files.tier == FileSet::Tier::scratch)
    section.fail(stage, "copies to scratch, where these files lie already");
}

FileSet::Caching usual_caching(const Section& workload) {
  auto caching = FileSet::Caching::cold;
  take_choice(workload, caches, caching);
  return caching;
}

bool matches(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

}  // namespace forerun::inline ops
