#include "workload/jobs.hpp"

#include <algorithm>

#include "config/format_version.hpp"
#include "config/section.hpp"
#include "core/error.hpp"
#include "traces/dlio/dlio.hpp"
#include "traces/formats.hpp"

namespace forerun::workload {
namespace {

constexpr Parameter<std::string> job_name{"name", no_default,
                                          "Name of the workload in reports; the file's name by default"};
constexpr Parameter<Node> jobs{
    "jobs", required, "Jobs that share the machine: a map from each job's name to its workload keys"};
constexpr Parameter<std::string> base{
    "workload", no_default,
    "Workload file or shipped workload that the job runs; the job's other keys override it"};

Node wrap_trace(const std::filesystem::path& path, const Location& named_at) {
  if (!traces::is_trace(path, named_at)) return traces::from_dlio(path);
  const auto where = Location::whole_file(path);
  auto tree = Node::map(where);
  tree.set("trace", Node::scalar(path.filename().empty() ? "." : path.filename(), where));
  if (path.filename().empty()) tree.set(job_name.name, Node::scalar(path.parent_path().stem()));
  if (path.filename() == "traces.otf2") {  // Score-P gives every archive this name
    tree.set(job_name.name, Node::scalar(std::filesystem::canonical(path).parent_path().filename()));
  }
  return tree;
}

Node load_job(const Node& job) {
  if (!job.is_map())
    throw InputError(job.place(), "a job must be a map of keys, as in { workload: stencil, start: 2 s }");
  const Node* name = job.find(base.name);
  if (name == nullptr && job.find("steps") == nullptr && job.find("training") == nullptr &&
      job.find("transformer") == nullptr && job.find("trace") == nullptr)
    throw InputError(job.place(), "there is no job " + job.key + " with a workload, steps or a trace");
  auto tree =
      name == nullptr ? job : load_workload(name->text, workload_changes(job, job_schema), name->where);
  if (const Node* inner = tree.find(jobs.name))
    throw InputError(inner->place(), "a job cannot contain other jobs");
  tree.set(job_name.name, Node::scalar(job.key, job.place()));
  return tree;
}

// An override of a key within a named model or framework changes that one key, as under `extends`.
void keep_named_base(Node& tree, const std::string& path) {
  constexpr std::string_view prefix = "workload.";
  for (const std::string_view part : {".transformer.model.", ".transformer.framework."}) {
    const auto found = path.find(part);
    if (!path.starts_with(prefix) || found == std::string::npos) continue;
    const auto parent = path.substr(prefix.size(), found + part.size() - 1 - prefix.size());
    const Node* name = tree.find(parent);
    if (name == nullptr || !name->is_scalar()) continue;
    auto extension = Node::map(name->where);
    extension.set("extends", *name);
    tree.set(parent, extension);
  }
}

}  // namespace

const Schema jobs_schema{"jobs", "workload", "Several jobs on one machine", {job_name, format_key, jobs}};
const Schema job_schema{
    "job", "workload.jobs.NAME", "One of several jobs; it also takes every key of a workload", {base}};

Node load_workload(std::string_view name, const std::vector<Override>& overrides, const Location& named_at) {
  auto tree = load_document(name, {"workload", "workloads", wrap_trace}, named_at);
  change_workload(tree, overrides);
  return tree;
}

// An override of `ranks` replaces the file's `nodes`, and the reverse. An override of `ranks_per_gpu`
// replaces the file's `ranks_per_node`, unless the file gives both.
void change_workload(Node& tree, const std::vector<Override>& overrides) {
  const auto changes = [&](std::string_view path) {
    return std::ranges::any_of(
        overrides, [&](const Override& change) { return change.path == path && !change.value.is_null(); });
  };
  const auto drop_replaced_keys = [&](Node& job, const std::string& prefix) {
    if (changes(prefix + "nodes")) job.erase("ranks");
    if (changes(prefix + "ranks")) job.erase("nodes");
    if (changes(prefix + "ranks_per_gpu") && job.find("ranks_per_gpu") == nullptr)
      job.erase("ranks_per_node");
  };
  drop_replaced_keys(tree, "workload.");
  for (auto& child : tree.children) {
    if (child.key != jobs.name) continue;
    for (auto& job : child.children) drop_replaced_keys(job, "workload.jobs." + job.key + ".");
  }
  for (const auto& change : overrides) {
    keep_named_base(tree, change.path);
    apply_overrides(tree, "workload", {change});
  }
}

std::vector<Override> workload_changes(const Node& map, const Schema& own_schema) {
  std::vector<Override> changes;
  const auto replaces = [&](std::string_view old, std::string_view by) {
    if (map.find(by) != nullptr) changes.push_back({"workload." + std::string(old), {}});
  };
  replaces("ranks_per_node", "ranks_per_gpu");
  replaces("ranks_per_node", "hostfile");
  replaces("ranks", "nodes");
  replaces("nodes", "ranks");
  for (const auto& child : map.children) {
    if (std::ranges::count(own_schema.parameters, child.key, &Declaration::name) > 0) continue;
    if (child.key != "params" || !child.is_map()) {
      changes.push_back({"workload." + child.key, child});
      continue;
    }
    for (const auto& param : child.children) changes.push_back({"workload.params." + param.key, param});
  }
  return changes;
}

std::vector<Node> jobs_of(const Node& tree) {
  const Node* list = tree.find(jobs.name);
  if (list == nullptr) return {tree};
  for (const auto& child : tree.children) {
    if (child.is_null() || child.key == job_name.name || child.key == jobs.name) continue;
    if (child.key == "copies")
      throw InputError(child.place(), "copies cannot be used with several jobs, so they have no throughput",
                       "set copies within one job");
    throw InputError(child.place(), child.key + " cannot be used together with jobs",
                     "set it within one job, as in workload.jobs.NAME." + child.key);
  }
  if (!list->is_map()) throw InputError(list->place(), "jobs must be a map from job names to their keys");
  std::vector<Node> trees;
  for (const auto& job : list->children) {
    if (!job.is_null()) trees.push_back(load_job(job));
  }
  if (trees.empty()) throw InputError(list->place(), "jobs is empty");
  return trees;
}

}  // namespace forerun::workload
