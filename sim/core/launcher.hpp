// Reads a process's rank from the environment that its launcher sets. The recorder also includes this file.
#pragma once

#include <array>
#include <cstdlib>
#include <optional>

namespace forerun::inline core {

// Part number `index` of `count` parts, such as a rank of a job or a shard of a study.
struct Share {
  int index = 0;
  int count = 1;
};

inline std::optional<Share> share_in_environment(const char* index_name, const char* count_name) {
  const char* index = std::getenv(index_name);
  const char* count = std::getenv(count_name);
  if (index == nullptr || count == nullptr) return std::nullopt;
  const Share share{std::atoi(index), std::atoi(count)};
  return share.index >= 0 && share.index < share.count ? std::optional(share) : std::nullopt;
}

// Returns this process's rank under mpirun or srun.
inline std::optional<Share> launcher_rank() {
  constexpr std::array<std::pair<const char*, const char*>, 3> variables{{
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
      {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
  }};
  for (const auto& [index, count] : variables) {
    if (const auto rank = share_in_environment(index, count)) return rank;
  }
  return std::nullopt;
}

inline std::optional<Share> torchrun_rank() {
  return std::getenv("LOCAL_RANK") != nullptr ? share_in_environment("RANK", "WORLD_SIZE") : std::nullopt;
}

}  // namespace forerun::inline core
