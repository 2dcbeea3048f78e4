// A workload file holds one job, or under `jobs` several that share the machine.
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

// The keys of `map`, but for those that `own` declares, as changes to a workload.
std::vector<Override> workload_changes(const Node& map, const Schema& own);

// The trees of the workloads that `tree` runs: its jobs, each under its name, or else itself.
std::vector<Node> jobs_of(const Node& tree);

extern const Schema jobs_schema;
extern const Schema job_schema;

}  // namespace forerun::workload
