// Builds one program from the profiles of a job's ranks.
#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "traces/profiles/replay.hpp"

namespace forerun::traces::profiles {

// Returns the files of the folder that are accepted, in the order of their names.
std::vector<std::filesystem::path> list_files(const std::filesystem::path& folder,
                                              bool (*accepts)(const std::filesystem::path& file));

// The properties of a rank that are kept besides its steps.
struct RankSummary {
  Location where;
  int ranks = 1;  // the size of the job, as far as this profile knows it
  Seconds host_end;
  std::optional<Seconds> end;  // unset if the trace has no time stamps
  std::optional<Seconds> first_barrier;
  std::size_t used_devices = 0;
  std::size_t visible_devices = 0;
  std::string device;  // the name of the first GPU in use, if the profile gives it
  bool has_memory = false;
  Bytes resident;
  Inferences inferences;
};

class ProfileSet {
 public:
  explicit ProfileSet(std::vector<std::filesystem::path> files);

  // Replays a profile. A profile that does not state its rank gets the next number.
  void add(Profile& profile, bool drops_profiler_overhead = false);

  // Adds a rank whose steps the reader has added to `steps` itself.
  void add(Rank rank, RankSummary summary);

  // Keeps the ranks' numbers even if no NCCL call needs them.
  void set_world_size(int ranks);

  std::unique_ptr<Program> finish();

  std::unique_ptr<Recording> recording = std::make_unique<Recording>(Pairing::Unpaired::repair);
  ProgramFacts facts;
  FixedCommunication fixed_communication;
  Collectives collectives{*recording, fixed_communication};
  Steps steps;

 private:
  std::optional<std::string> describe_devices();
  Bandwidth link_within_node(const std::optional<std::string>& part) const;
  std::map<Rank, Seconds> start_times() const;
  void write_ranks(bool keeps_numbers);
  void describe_inferences();

  std::map<Rank, RankSummary> summaries_;
  ProfilerCosts profiler_costs_;
  int world_size_ = 0;
};

}  // namespace forerun::traces::profiles
