#include "model/mpiio/mpi_io.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "fabric/pause.hpp"

namespace forerun::model {
namespace {

using Use = IoHints::Use;

constexpr Parameter<bool> by_stripe{
    "by_stripe", no_default,
    "Deal stripes round the aggregators, as ROMIO's Lustre driver does; otherwise each has one range"};
constexpr Parameter<int> per_target{"per_target", no_default,
                                    "Aggregators for each target of a file, as Cray's library has it; by "
                                    "default one in each node, and by stripe at most one a target",
                                    positive};
constexpr Parameter<Bytes> buffer{"buffer", no_default, "Of an aggregator, without a hint; 16 MiB by default",
                                  Range{1}};
constexpr Parameter<Bandwidth> copy_rate{
    "copy_rate", no_default, "At which an aggregator puts the pieces in place; 5 GB/s by default", positive};
constexpr Parameter<Seconds> rank_overhead{"rank_overhead", no_default,
                                           "Of a round, for each rank that takes part; 0 by default"};

constexpr Parameter<Bandwidth> pack_rate{
    "pack_rate", no_default, "At which pieces from other nodes are packed and unpacked; free by default",
    positive};
constexpr Parameter<bool> write_behind{
    "write_behind", no_default,
    "A round's data goes to the servers during the next; by default where the client caches writes"};

bool interleave(std::vector<Portion>& portions) {
  std::ranges::stable_sort(portions, {}, &Portion::rank);
  std::int64_t reached = 0;
  return std::ranges::any_of(portions, [&](const Portion& portion) {
    return portion.view.bytes() > 0 && portion.view.begin() < std::exchange(reached, portion.view.end());
  });
}

}  // namespace

const Schema mpiio_schema{"mpiio",
                          "platform.mpiio",
                          "The MPI library's collective file access",
                          {by_stripe, per_target, buffer, copy_rate, pack_rate, rank_overhead, write_behind}};

MpiIoSettings read_mpiio(const Section& mpiio) {
  mpiio.expect({&mpiio_schema});
  return {mpiio.get_if_given(by_stripe).value_or(false),
          mpiio.get_if_given(per_target).value_or(0),
          mpiio.get_if_given(buffer).value_or(Bytes(16 << 20)),
          mpiio.get_if_given(copy_rate).value_or(Bandwidth(5e9)),
          mpiio.get_if_given(rank_overhead).value_or(Seconds()),
          mpiio.get_if_given(pack_rate).value_or(Bandwidth::infinite()),
          mpiio.get_if_given(write_behind)};
}

MpiIo::MpiIo(const MpiIoSettings& settings, FlowEngine& engine, Transport& transport, FileSystem& file_system)
    : engine_(engine), file_system_(file_system), two_phase_(settings, engine, transport, file_system) {}

void MpiIo::access(Rank rank, const Client& client, const op::ViewAccess& access, const Location& where,
                   Callback done) {
  Portion portion{rank,
                  client,
                  {.file = file_system_.file_of(client, *access.files, access.index),
                   .writes = access.writes,
                   .where = where},
                  Strided(access.shape),
                  done};
  if (access.communicator == nullptr) return alone(std::move(portion)).start(done);
  auto& meeting = meetings_[access.communicator->id()];
  if (!meeting.empty() &&
      (meeting.front().call.file.id != portion.call.file.id || meeting.front().call.writes != access.writes))
    throw InputError(where, "the ranks of a collective file call must all read, or all write, the same file",
                     access.files->tier == FileSet::Tier::scratch || access.files->is_copied_whole()
                         ? "a file on scratch belongs to one node"
                         : "");
  meeting.push_back(std::move(portion));
  if (std::ssize(meeting) == access.communicator->size()) together(std::exchange(meeting, {})).start();
}

Task MpiIo::alone(Portion portion) {
  const auto& view = portion.view;
  Call call = portion.call;
  const bool writes = call.writes;
  const auto& hints = call.file.set->hints;
  const bool sieves =
      view.piece() < view.bytes() && (writes ? hints.sieves_writes : hints.sieves_reads) != Use::disable;
  const Bytes hinted = writes ? hints.write_sieve : hints.read_sieve;
  const auto sieve = hinted > Bytes() ? count_of(hinted) : writes ? 512 << 10 : 4 << 20;
  if (view.bytes() == 0) co_await Pause(engine_, {});
  for (std::int64_t done = 0; done < view.bytes();) {
    const auto begin = view.place_of(done);
    const auto end = sieves ? std::min(begin + sieve, view.end()) : begin + view.piece();
    const auto own = view.bytes_below(end) - done;
    call.offset = bytes_of(begin);
    call.bytes = bytes_of(end - begin);
    call.writes = false;
    if (!writes || own < end - begin) co_await file_system_.carry_out(portion.client, call);
    call.writes = true;
    if (writes) co_await file_system_.carry_out(portion.client, call);
    done += own;
  }
}

Task MpiIo::together(std::vector<Portion> portions) {
  const auto& hints = portions.front().call.file.set->hints;
  const Use gathers = portions.front().call.writes ? hints.gathers_writes : hints.gathers_reads;
  if (const bool is_mixed = interleave(portions);
      gathers == Use::disable || (gathers == Use::automatic && !is_mixed)) {
    for (const auto& portion : portions) alone(portion).start(portion.done);
    co_return;
  }
  co_await two_phase_.run(portions);
  for (const auto& portion : portions) engine_.at(engine_.now(), portion.done);
}

}  // namespace forerun::model
