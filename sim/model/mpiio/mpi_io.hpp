// MPI-IO as ROMIO carries it out (Thakur, Gropp and Lusk, 1999).
// An independent call on scattered pieces is sieved: it moves whole buffers that span them, and a write reads
// each buffer first. A collective call whose ranks interleave goes in two phases; see two_phase.hpp.
#pragma once

#include <map>

#include "model/mpiio/two_phase.hpp"

namespace forerun::model {

MpiIoSettings read_mpiio(const Section& mpiio);
extern const Schema mpiio_schema;

class MpiIo {
 public:
  MpiIo(const MpiIoSettings& settings, FlowEngine& engine, Transport& transport, FileSystem& file_system);

  // `rank` is the client's within its job.
  void access(Rank rank, const Client& client, const op::ViewAccess& access, const Location& where,
              Callback done);

  Bottleneck bottleneck() const { return two_phase_.bottleneck(); }

 private:
  Task alone(Portion portion);
  Task together(std::vector<Portion> portions);

  FlowEngine& engine_;
  FileSystem& file_system_;
  TwoPhase two_phase_;
  std::map<int, std::vector<Portion>> meetings_;  // by communicator
};

}  // namespace forerun::model
