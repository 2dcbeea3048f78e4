// Loads workload files. A file holds one job, or under `jobs` several jobs that share the machine.
#pragma once

#include <string>
#include <vector>

#include "config/document.hpp"
#include "config/parameter.hpp"

namespace forerun::workload {

// `name` is a YAML file, a shipped name or a trace.
Node load_workload(std::string_view name, const std::vector<Override>& overrides,
                   const Location& named_at = {});
void change_workload(Node& tree, const std::vector<Override>& overrides);

// Returns the keys of `map`, except those that `own_schema` declares, as overrides of a workload.
std::vector<Override> workload_changes(const Node& map, const Schema& own_schema);

// Returns the tree of each job under `jobs`, with the job's name. A workload without `jobs` is returned as
// the only job.
std::vector<Node> jobs_of(const Node& tree);

extern const Schema jobs_schema;
extern const Schema job_schema;

}  // namespace forerun::workload
