// Runs a study as a Slurm job array of shards, followed by a job that writes the report.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace forerun::study {

struct SlurmPlan {
  std::string title;
  std::filesystem::path folder;
  std::vector<std::string> arguments;  // forerun's arguments, without --shard
  int tasks = 1;
  std::vector<std::string> options;  // options for sbatch, such as "--partition=batch"
  bool waits = false;
};

struct SlurmJobs {
  std::string array;
  std::string report;
};

// Writes the script sweep.sbatch into the folder, and submits it twice: as the array and as the report job.
SlurmJobs submit_to_slurm(const SlurmPlan& plan);

}  // namespace forerun::study
