// MPI-IO as ROMIO (Thakur, Gropp and Lusk, 1999) or OMPIO implements it. The planner decides whether a
// collective call uses two-phase I/O; see planner.hpp and two_phase.hpp. Otherwise each rank acts alone; see
// independent.hpp.
#pragma once

#include "model/collective_matcher.hpp"
#include "model/mpiio/two_phase.hpp"
#include "model/storage/storage_model.hpp"

namespace forerun::model {

MpiIoSettings read_mpiio(const Section& mpiio);

class MpiIoModel final : public Model {
 public:
  static const ModelType type;
  explicit MpiIoModel(JobContext& job);

  bool run(Thread& thread, const op::ViewAccess& access);

  void describe_deadlock(Deadlock& deadlock) const override;
  void add_bottlenecks(Bottlenecks& bottlenecks) const override;
  void add_activity(Activity& activity) const override;
  void explain(const Result& result, Findings& findings) const override;

  // A set of files to which the workload gives hints.
  struct HintedFiles {
    const FileSet* files;
    IoHints::Library library;
    bool has_effect = false;  // The hints have changed the file calls of some access.
  };
  const std::vector<HintedFiles>& hinted_files() const { return hinted_; }
  bool is_cray() const { return settings_.is_cray(); }

 private:
  struct Collective {
    std::vector<Portion> portions;
  };

  HintedFiles* hints_without_effect(const File& file);
  Task run_independently(Portion portion);
  Task run_collectively(std::vector<Portion> portions);

  const MpiIoSettings& settings_;
  FlowEngine& engine_;
  StorageModel& storage_;
  FileSystem* file_system_;
  FileLengths lengths_;
  std::optional<Planner> planner_;  // This and the next are empty on a platform without storage.
  std::optional<TwoPhase> two_phase_;
  std::map<int, CollectiveMatcher<Collective>> matchers_;  // by communicator
  std::vector<HintedFiles> hinted_;
  IoHints::Library replaced_ =
      IoHints::Library::unknown;  // a recording's library, if another one is modelled
  bool has_read_ = false;
  bool has_written_ = false;
};

}  // namespace forerun::model
