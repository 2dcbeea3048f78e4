#include "model/mpiio/mpi_io_model.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "fabric/pause.hpp"
#include "model/mpi/mpi_model.hpp"

namespace forerun::model {
namespace {

using Use = IoHints::Use;

constexpr Parameter<bool> by_stripe{
    "by_stripe", no_default,
    "Whether stripes are assigned to the aggregators round-robin, as in ROMIO's Lustre driver, instead of "
    "one contiguous range to each; true by default on Lustre"};
constexpr Parameter<int> per_target{"per_target", no_default,
                                    "Number of aggregators per target of a file, as in Cray MPICH; by "
                                    "default one per node, and with by_stripe at most one per target",
                                    positive};
constexpr Parameter<Bytes> buffer{
    "buffer", no_default,
    "Size of an aggregator's buffer, unless the hint cb_buffer_size is given; 16 MiB by default", Range{1}};
constexpr Parameter<Bandwidth> copy_rate{
    "copy_rate", no_default,
    "Rate at which an aggregator copies the ranks' pieces into its buffer; 5 GB/s by default", positive};
constexpr Parameter<Seconds> rank_overhead{
    "rank_overhead", no_default,
    "Time that each participating rank adds to a round of collective I/O; 0 by default"};

constexpr Parameter<Bandwidth> pack_rate{
    "pack_rate", no_default,
    "Rate at which pieces from other nodes are packed and unpacked; unlimited by default", positive};
constexpr Parameter<bool> write_behind{
    "write_behind", no_default,
    "Whether a round's data is written during the next round; by default true if the client caches writes"};

// Sorts the portions by rank, and returns whether any of them begins before the previous one ends.
bool interleave(std::vector<Portion>& portions) {
  std::ranges::stable_sort(portions, {}, &Portion::rank);
  std::int64_t previous_end = 0;
  return std::ranges::any_of(portions, [&](const Portion& portion) {
    return portion.view.bytes() > 0 && portion.view.begin() < std::exchange(previous_end, portion.view.end());
  });
}

const Schema mpiio_schema{"mpiio",
                          "platform.mpiio",
                          "The MPI library's collective file access",
                          {by_stripe, per_target, buffer, copy_rate, pack_rate, rank_overhead, write_behind}};

std::vector<OverrideRule> mpiio_override_rules() {
  return {{"mpiio.buffer", "platform.mpiio.by_stripe", "where aggregators move whole stripes",
           [](const RunFacts& run) {
             const auto& settings = run.job.machine.get<SharedSettings<MpiIoSettings>>().settings;
             return run.job.has_run("io.mpiio_writes") && run.job.machine.find<FileSystem>() != nullptr &&
                    settings.is_by_stripe.value_or(
                        run.job.machine.get<FileSystem>().kind().gathers_by_stripe);
           }}};
}

}  // namespace

MpiIoSettings read_mpiio(const Section& mpiio) {
  mpiio.expect({&mpiio_schema});
  return {mpiio.get_if_given(by_stripe),
          mpiio.get_if_given(per_target).value_or(0),
          mpiio.get_if_given(buffer).value_or(Bytes(16 << 20)),
          mpiio.get_if_given(copy_rate).value_or(Bandwidth(5e9)),
          mpiio.get_if_given(rank_overhead).value_or(Seconds()),
          mpiio.get_if_given(pack_rate).value_or(Bandwidth::infinite()),
          mpiio.get_if_given(write_behind)};
}

const ModelType MpiIoModel::type{.platform_schemas = {&mpiio_schema},
                                 .make_shared = [](Machine& machine) -> std::unique_ptr<Model> {
                                   return std::make_unique<SharedSettings<MpiIoSettings>>(
                                       read_mpiio(machine.platform.top().child("mpiio")));
                                 },
                                 .override_rules = mpiio_override_rules};

MpiIoModel::MpiIoModel(JobContext& job)
    : engine_(job.engine), storage_(job.get<StorageModel>()), file_system_(storage_.file_system()) {
  if (file_system_ != nullptr)
    two_phase_.emplace(job.machine.get<SharedSettings<MpiIoSettings>>().settings, engine_,
                       job.get<MpiModel>().transport(), *file_system_, lengths_);
}

bool MpiIoModel::run(Thread& thread, const op::ViewAccess& access) {
  (access.writes ? has_written_ : has_read_) = true;
  if (file_system_ == nullptr) return storage_.replay_as_recorded(thread, access.recorded);
  const Client client = storage_.client_of(thread);
  const Call call{.file = file_system_->file_of(client, *access.files, access.index),
                  .writes = access.writes,
                  .where = thread.where()};
  Portion portion{thread.rank(), client, call, View(access.shape), thread.wake(Category::io)};
  if (access.communicator == nullptr) {
    run_independently(portion).start(portion.done);
    return false;
  }

  const auto& members = *access.communicator;
  auto& matcher = matchers_.try_emplace(members.id(), members).first->second;
  auto& instance = matcher.enter(members.member_of(thread.rank()), {.rank = thread.rank(),
                                                                    .library = "MPI-IO ",
                                                                    .name = access.writes ? "write" : "read",
                                                                    .where = thread.where()});
  auto& portions = instance.portions;
  if (!portions.empty() &&
      (portions.front().call.file.id != call.file.id || portions.front().call.writes != call.writes))
    throw InputError(thread.where(),
                     "the ranks of a collective file call must all read, or all write, the same file",
                     access.files->tier == FileSet::Tier::scratch || access.files->is_copied_whole()
                         ? "a file on scratch belongs to one node"
                         : "");
  portions.push_back(std::move(portion));
  if (instance.entered < members.size()) return false;
  const Task task = run_collectively(std::move(portions));
  matcher.close(instance);
  task.start();
  return false;
}

void MpiIoModel::describe_deadlock(Deadlock& deadlock) const {
  for (const auto& [id, matcher] : matchers_) matcher.describe_deadlock(deadlock);
}

void MpiIoModel::add_bottlenecks(Bottlenecks& bottlenecks) const {
  if (two_phase_) two_phase_->add_bottlenecks(bottlenecks);
}

void MpiIoModel::add_activity(Activity& activity) const {
  if (has_read_) activity["io.mpiio_reads"];
  if (has_written_) activity["io.mpiio_writes"];
}

Task MpiIoModel::run_independently(Portion portion) {
  const auto& view = portion.view;
  Call call = portion.call;
  const bool writes = call.writes;
  const auto& hints = call.file.set->hints;
  const bool sieves =
      !view.is_contiguous() && (writes ? hints.sieves_writes : hints.sieves_reads) != Use::disable;
  const Bytes hinted_sieve = writes ? hints.write_sieve : hints.read_sieve;
  constexpr int default_write_sieve = 512 << 10;
  constexpr int default_read_sieve = 4 << 20;
  const auto sieve = hinted_sieve > Bytes() ? byte_count(hinted_sieve)
                     : writes               ? default_write_sieve
                                            : default_read_sieve;
  if (view.bytes() == 0) co_await Pause(engine_, {});
  for (std::int64_t done = 0; done < view.bytes();) {
    const auto begin = view.place_of(done);
    const auto end = sieves ? std::min(begin + sieve, view.end()) : begin + view.contiguous_from(done);
    const auto useful_bytes = view.bytes_below(end) - done;
    call.offset = to_bytes(begin);
    call.bytes = to_bytes(end - begin);
    if (writes && sieves) co_await file_system_->perform_call(portion.client, lengths_.read_before(call));
    co_await file_system_->perform_call(portion.client, writes ? lengths_.write(call) : call);
    done += useful_bytes;
  }
}

Task MpiIoModel::run_collectively(std::vector<Portion> portions) {
  const auto& hints = portions.front().call.file.set->hints;
  const Use gathers = portions.front().call.writes ? hints.gathers_writes : hints.gathers_reads;
  if (const bool pays_off = interleave(portions) || two_phase_->is_by_stripe(portions.front().call);
      gathers == Use::disable || (gathers == Use::automatic && !pays_off)) {
    for (const auto& portion : portions) run_independently(portion).start(portion.done);
    co_return;
  }
  co_await two_phase_->run(portions);
  for (const auto& portion : portions) engine_.at(engine_.now(), portion.done);
}

}  // namespace forerun::model
