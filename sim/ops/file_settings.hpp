// Reads a workload's settings for a set of files: stripes, tier, staging, caching and MPI-IO hints.
#pragma once

#include "config/section.hpp"
#include "ops/files.hpp"

namespace forerun::inline ops {

constexpr Parameter<Node> progressive_layout{
    "stripe.layout", no_default,
    "Progressive file layout: a list of components { end, count, size }, of which the last has no end"};

// Returns the components of a progressive layout, or nothing if the section has none.
std::vector<Component> read_components(const Section& section);

// These change only the settings that the section gives.
void read_access_changes(const Section& section, AccessChanges& changes);
void read_file_settings(const Section& section, FileSet& files);

// Returns the value of `caches` at the top of a workload.
FileSet::Caching usual_caching(const Section& workload);

// Matches with the shell's wildcards * and ?, which here also match slashes.
bool matches(const std::string& pattern, const std::string& name);

extern const Schema file_settings_schema;
extern const Schema files_schema;

}  // namespace forerun::inline ops
