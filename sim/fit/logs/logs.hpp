// Reads measurements from a table or from the output of a benchmark. The reader of each tool is in logs/.
#pragma once

#include <filesystem>

#include "result/measurement.hpp"

namespace forerun::fit {

// The facts about a job that a log may not state.
struct JobSize {
  std::optional<int> nodes;
  std::optional<int> ranks;
  std::optional<int> ranks_per_node;
  // The stripe count of a shared file. -1 means all targets, and 0 the file system's default.
  std::optional<int> stripe_count;
  std::optional<Bytes> stripe_size;
};

// Recognises the file by its content. Assumptions and rows that are left out are added to `warnings`.
Measurements read_measurements(const std::filesystem::path& file, const JobSize& job_options,
                               std::vector<std::string>& warnings, const Location& named_at = {});

// Removes the rows that convert but cannot be predicted, and adds a warning for each cause.
void skip_unmodelled(Measurements& rows, std::vector<std::string>& warnings);

}  // namespace forerun::fit
