#include "ops/file_settings.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::inline ops {
namespace {

constexpr Parameter<Node> all_files{
    "files", no_default, "Settings of the workload's files, by name; for a trace, by a pattern of paths"};
constexpr Parameter<Node> all_datasets{
    "datasets", no_default,
    "Arrays that are stored in files, by name; for a trace, changes to the recorded datasets, by pattern"};
constexpr Parameter<std::string> caches{
    "caches", no_default, "State of the nodes' file caches at the start of the run; cold by default",
    "cold warm"};

constexpr Parameter<Bytes> stripe_size{
    "stripe.size", no_default, "Stripe size of these files; the default is the platform's value", Range{1}};
constexpr Parameter<int> stripe_count{
    "stripe.count", no_default,
    "Number of targets that each of these files is striped over, or all; the default is the platform's value",
    positive};
constexpr Parameter<std::string> tier{"tier", no_default,
                                      "Storage tier that holds these files; file_system by default",
                                      "file_system scratch burst_buffer"};
constexpr Parameter<std::string> stage{"stage", no_default,
                                       "What is copied to the nodes' scratch disks: all files to each node, "
                                       "a share to each node, or each patch when it is first read",
                                       "none files share patches"};
constexpr Parameter<std::string> cache{
    "cache", no_default,
    "Cache state of these files at the start, in place of the workload's caches; direct bypasses the cache",
    "cold warm direct"};
constexpr Parameter<std::string> directory{
    "directory", no_default,
    "Whether all ranks use one shared directory (the default), each rank has its own, or one directory is "
    "striped over all metadata servers",
    "shared own striped"};
constexpr Parameter<std::string> pool{
    "stripe.pool", no_default,
    "Pool of targets that holds these files, from platform.storage.pools; the main targets by default"};
constexpr Parameter<double> count{"count", no_default, "Number of files in this set", Range{1, 1e15}};
constexpr Parameter<Bytes> size{"size", no_default,
                                "Size of each file, which staging, warm caches and readahead need", Range{1}};

constexpr Parameter<bool> collective{
    "collective", no_default,
    "Whether the ranks read and write these files in collective MPI-IO calls, whatever the program does"};
constexpr Parameter<bool> shared{
    "shared", no_default,
    "Whether the ranks use one shared file or a file for each rank, whatever the program does"};
constexpr Parameter<Bytes> alignment{
    "alignment", no_default,
    "Multiple at which each rank's region of a shared file starts, or each object of an HDF5 file",
    Range{1, 1e12}};

constexpr std::string_view hint_choices = "automatic enable disable";
constexpr Parameter<int> cb_nodes{"hints.cb_nodes", no_default, "Number of aggregators in collective MPI-IO",
                                  positive};
constexpr Parameter<std::string> cb_config_list{
    "hints.cb_config_list", no_default,
    "Most aggregators on one node, as '*:N', or '*:*' for no limit; one by default"};
constexpr Parameter<int> co_ratio{"hints.romio_lustre_co_ratio", no_default,
                                  "Most aggregators that write to one Lustre target; one by default",
                                  positive};
constexpr Parameter<Bytes> cb_buffer{"hints.cb_buffer_size", no_default,
                                     "Bytes that each MPI-IO aggregator moves in one round", Range{1}};
constexpr Parameter<std::string> cb_read{
    "hints.romio_cb_read", no_default,
    "Whether collective reads use two-phase I/O; automatic uses it if the ranks' data interleaves",
    hint_choices};
constexpr Parameter<std::string> cb_write{
    "hints.romio_cb_write", no_default,
    "Whether collective writes use two-phase I/O; automatic uses it if the ranks' data interleaves",
    hint_choices};
constexpr Parameter<std::string> ds_read{"hints.romio_ds_read", no_default,
                                         "Whether independent MPI-IO reads use data sieving", hint_choices};
constexpr Parameter<std::string> ds_write{"hints.romio_ds_write", no_default,
                                          "Whether independent MPI-IO writes use data sieving", hint_choices};
constexpr Parameter<Bytes> read_sieve{"hints.ind_rd_buffer_size", no_default,
                                      "Size of the data-sieving buffer for reads; 4 MiB by default",
                                      Range{1}};
constexpr Parameter<Bytes> write_sieve{"hints.ind_wr_buffer_size", no_default,
                                       "Size of the data-sieving buffer for writes; 512 KiB by default",
                                       Range{1}};
constexpr Parameter<int> striping_factor{"hints.striping_factor", no_default,
                                         "MPI-IO's name for stripe.count: the number of targets of each file",
                                         positive};
constexpr Parameter<Bytes> striping_unit{"hints.striping_unit", no_default,
                                         "MPI-IO's name for stripe.size: the stripe size of each file",
                                         Range{1}};

constexpr Parameter<Bytes> component_end{"end", no_default, "", positive};
constexpr Parameter<Bytes> component_size{"size", no_default, "", Range{1}};
constexpr Parameter<int> component_count{"count", no_default, "", positive};
constexpr Parameter<std::string> component_pool{"pool", no_default, ""};
const Schema component_schema{"", "", "", {component_end, component_size, component_count, component_pool}};

template <class T>
void read_if_given(const Section& section, const Parameter<T>& parameter, T& value) {
  if (section.has(parameter)) value = section.get(parameter);
}

// The parameter must list its choices in the order of the enumeration.
template <class Choice>
void read_choice_if_given(const Section& section, const Parameter<std::string>& parameter, Choice& value) {
  if (!section.has(parameter)) return;
  const auto before = parameter.choices.substr(0, parameter.choices.find(section.get(parameter)));
  value = static_cast<Choice>(std::ranges::count(before, ' '));
}

void read_count_if_given(const Section& section, const Parameter<int>& parameter, int& value) {
  if (section.is_word(parameter, "all") || section.is_word(parameter, "-1")) {
    value = FileSet::all_targets;
  } else {
    read_if_given(section, parameter, value);
  }
}

int read_aggregators_per_node(const Section& section) {
  const auto list = section.get(cb_config_list);
  if (list == "*:*") return IoHints::every_rank;
  const double number = list.starts_with("*:") ? parse_number(list.substr(2)).value_or(0) : 0;
  if (number < 1 || number > 1e6 || number != std::floor(number))
    section.refuse(cb_config_list, "must be '*:N' with a whole number N, or '*:*'");
  return static_cast<int>(number);
}

void read_hints(const Section& section, IoHints& hints) {
  read_if_given(section, cb_nodes, hints.aggregators);
  if (section.has(cb_config_list)) hints.per_node = read_aggregators_per_node(section);
  read_if_given(section, co_ratio, hints.per_target);
  read_if_given(section, cb_buffer, hints.buffer);
  read_if_given(section, read_sieve, hints.read_sieve);
  read_if_given(section, write_sieve, hints.write_sieve);
  read_choice_if_given(section, cb_read, hints.gathers_reads);
  read_choice_if_given(section, cb_write, hints.gathers_writes);
  read_choice_if_given(section, ds_read, hints.sieves_reads);
  read_choice_if_given(section, ds_write, hints.sieves_writes);
}

// A progressive layout would otherwise hide the stripes that the user gives.
void forget_logged_stripes(FileSet& files) {
  if (!std::exchange(files.logged.has_stripes, false)) return;
  files.logged.first_targets.clear();
  if (files.components.empty()) return;
  files.stripe_size = files.components.back().stripe_size;
  files.stripe_count = files.components.back().stripe_count;
  files.components.clear();
}

}  // namespace

const Schema files_schema{"files",
                          "workload",
                          "The files that the simulated program reads and writes",
                          {all_files, all_datasets, caches}};

const Schema file_settings_schema{
    "file",
    "workload.files.NAME",
    "Striping, caching and MPI-IO hints of one set of files; workload.datasets.NAME also takes these keys",
    {stripe_size,   stripe_count,   progressive_layout,
     tier,          stage,          cache,
     directory,     count,          size,
     cb_nodes,      cb_buffer,      cb_read,
     cb_write,      ds_read,        ds_write,
     read_sieve,    write_sieve,    striping_factor,
     striping_unit, cb_config_list, co_ratio,
     pool,          collective,     shared,
     alignment}};

std::vector<Component> read_components(const Section& section) {
  std::vector<Component> components;
  if (!section.has(progressive_layout)) return components;
  for (const Node* item : section.find(progressive_layout)->items()) {
    const auto entry = section.subsection(*item, section.path_of(progressive_layout.name), section.scope())
                           .expect({&component_schema});
    const Bytes begin = components.empty() ? Bytes() : components.back().end;
    auto& component = components.emplace_back();
    read_if_given(entry, component_end, component.end);
    read_if_given(entry, component_size, component.stripe_size);
    read_count_if_given(entry, component_count, component.stripe_count);
    read_if_given(entry, component_pool, component.pool);
    if (component.end <= begin)
      throw InputError(item->where, "each part of a layout must end after the one before it");
  }
  if (!components.empty() && components.back().end < Bytes::infinite())
    section.refuse(progressive_layout, "stops before the end of the file", "leave out the last part's end");
  return components;
}

void read_access_changes(const Section& section, AccessChanges& changes) {
  if (section.has(collective)) changes.is_collective = section.get(collective);
  if (section.has(shared)) changes.is_shared = section.get(shared);
  if (section.has(alignment)) changes.alignment = byte_count(section.get(alignment));
  if (changes.is_collective == true && changes.is_shared == false)
    section.fail(section.has(collective) ? collective : shared,
                 "asks for collective calls on a file for each rank",
                 "a collective call needs one shared file");
}

void read_file_settings(const Section& section, FileSet& files) {
  files.where = section.node().place();
  files.stripe_path = "workload." + section.path_of("stripe");
  if (section.child("stripe").exists() || section.has(striping_unit) || section.has(striping_factor))
    forget_logged_stripes(files);
  read_if_given(section, pool, files.pool);
  read_if_given(section, striping_unit, files.stripe_size);
  read_if_given(section, stripe_size, files.stripe_size);
  read_count_if_given(section, striping_factor, files.stripe_count);
  read_count_if_given(section, stripe_count, files.stripe_count);
  if (section.has(progressive_layout)) files.components = read_components(section);
  read_choice_if_given(section, tier, files.tier);
  read_choice_if_given(section, stage, files.staging);
  read_choice_if_given(section, cache, files.caching);
  read_choice_if_given(section, directory, files.directory);
  if (section.has(count)) files.count = std::llround(section.get(count));
  if (section.has(count) && std::abs(section.get(count) - static_cast<double>(files.count)) > 1e-6)
    section.refuse(count, "must be a whole number");
  read_if_given(section, size, files.size);
  read_access_changes(section, files.access);
  IoHints given;
  read_hints(section, given);
  const auto before = files.hints;
  read_hints(section, files.hints);
  if (files.hints != before && !files.earlier_hints) files.earlier_hints = before;
  // A hint that only ROMIO obeys selects ROMIO, whichever library a recording used.
  if (given.needs_romio() && files.earlier_hints) files.hints.recorded = IoHints::Library::romio;
  if (files.staging != FileSet::Staging::none && files.tier == FileSet::Tier::scratch)
    section.fail(stage, "copies files to scratch, but these files are already there");
}

FileSet::Caching usual_caching(const Section& workload) {
  auto caching = FileSet::Caching::cold;
  read_choice_if_given(workload, caches, caching);
  return caching;
}

bool matches(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

}  // namespace forerun::inline ops
