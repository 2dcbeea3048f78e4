// What a workload says of a set of files: its stripes, its tier, staging, caching and hints.
#pragma once

#include "config/section.hpp"
#include "ops/files.hpp"

namespace forerun::inline ops {

constexpr Parameter<Node> progressive_layout{
    "stripe.layout", no_default,
    "A progressive layout: a list of { end, count, size }, the last without an end"};

// Empty if the section has none.
std::vector<Component> read_components(const Section& section);

// Changes what the section gives, and leaves the rest.
void read_file_settings(const Section& section, FileSet& files);

// What `caches` at the top of a workload says.
FileSet::Caching usual_caching(const Section& workload);

// With * and ?, as a shell has them, but across slashes.
bool matches(const std::string& pattern, const std::string& name);

extern const Schema file_settings_schema;
extern const Schema files_schema;

}  // namespace forerun::inline ops
