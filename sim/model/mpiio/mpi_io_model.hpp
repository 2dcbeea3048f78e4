// MPI-IO as ROMIO implements it (Thakur, Gropp and Lusk, 1999).
// An independent call on scattered pieces uses data sieving: it moves whole buffers that span the pieces, and
// a write reads each buffer first. A collective call whose ranks interleave uses two-phase I/O, and so does
// every collective write on Lustre; see two_phase.hpp.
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

 private:
  struct Collective {
    std::vector<Portion> portions;
  };

  Task run_independently(Portion portion);
  Task run_collectively(std::vector<Portion> portions);

  FlowEngine& engine_;
  StorageModel& storage_;
  FileSystem* file_system_;
  FileLengths lengths_;
  std::optional<TwoPhase> two_phase_;                      // empty on a platform without storage
  std::map<int, CollectiveMatcher<Collective>> matchers_;  // by communicator
  bool has_read_ = false;
  bool has_written_ = false;
};

}  // namespace forerun::model
