#include "model/mpiio/mpi_io_model.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "fabric/pause.hpp"
#include "model/mpi/mpi_model.hpp"
#include "model/mpiio/independent.hpp"

namespace forerun::model {
namespace {

constexpr Parameter<std::string> io_library{
    "library", no_default,
    "Implementation of MPI-IO. By default it is ROMIO on Lustre or with hints that only ROMIO obeys; "
    "otherwise that of a recording; otherwise OMPIO if mpi.library is given as openmpi",
    "romio ompio"};
constexpr Parameter<bool> by_stripe{
    "by_stripe", no_default,
    "Whether stripes are assigned to the aggregators round-robin, as in ROMIO's Lustre driver, instead of "
    "one contiguous range to each; true by default on Lustre"};
constexpr Parameter<int> per_target{"per_target", no_default,
                                    "Number of aggregators per target of a file, as in Cray MPICH; by "
                                    "default one per node, and with by_stripe at most one per target",
                                    positive};
constexpr Parameter<Bytes> buffer{"buffer", no_default,
                                  "Size of an aggregator's buffer, unless the hint cb_buffer_size is given; "
                                  "by default 16 MiB in ROMIO and 32 MiB in OMPIO",
                                  Range{1}};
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

const Schema mpiio_schema{
    "mpiio",
    "platform.mpiio",
    "The MPI library's collective file access",
    {io_library, by_stripe, per_target, buffer, copy_rate, pack_rate, rank_overhead, write_behind}};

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
          mpiio.get_if_given(buffer).value_or(Bytes()),
          mpiio.get_if_given(copy_rate).value_or(Bandwidth(5e9)),
          mpiio.get_if_given(rank_overhead).value_or(Seconds()),
          mpiio.get_if_given(pack_rate).value_or(Bandwidth::infinite()),
          mpiio.get_if_given(write_behind),
          !mpiio.has(io_library)             ? IoHints::Library::unknown
          : mpiio.get(io_library) == "romio" ? IoHints::Library::romio
                                             : IoHints::Library::ompio};
}

const ModelType MpiIoModel::type{.platform_schemas = {&mpiio_schema},
                                 .make_shared = [](Machine& machine) -> std::unique_ptr<Model> {
                                   const auto& top = machine.platform.top();
                                   auto settings = read_mpiio(top.child("mpiio"));
                                   const Node* stated = top.child("mpi").node().find("library");
                                   if (stated != nullptr)
                                     settings.of_mpi = stated->text == "openmpi" ? IoHints::Library::ompio
                                                                                 : IoHints::Library::romio;
                                   return std::make_unique<SharedSettings<MpiIoSettings>>(settings);
                                 },
                                 .override_rules = mpiio_override_rules};

MpiIoModel::MpiIoModel(JobContext& job)
    : settings_(job.machine.get<SharedSettings<MpiIoSettings>>().settings),
      engine_(job.engine),
      storage_(job.get<StorageModel>()),
      file_system_(storage_.file_system()) {
  if (file_system_ == nullptr) return;
  planner_.emplace(settings_, *file_system_);
  two_phase_.emplace(settings_, engine_, job.get<MpiModel>().transport(), *file_system_, lengths_);
}

bool MpiIoModel::run(Thread& thread, const op::ViewAccess& access) {
  (access.writes ? has_written_ : has_read_) = true;
  if (file_system_ == nullptr)
    return storage_.replay_as_recorded(thread, access.recorded, to_bytes(View(access.shape).bytes()));
  const Client client = storage_.client_of(thread);
  const Call call{.file = file_system_->file_of(client, *access.files, access.index),
                  .writes = access.writes,
                  .where = thread.where()};
  if (const auto& hints = access.files->hints; hints.recorded != IoHints::Library::unknown &&
                                               hints.recorded != planner_->library_for(call.file, hints))
    replaced_ = hints.recorded;
  Portion portion{thread.rank(),
                  client,
                  call,
                  View(access.shape),
                  thread.wake(Category::io),
                  access.memory_piece,
                  access.has_contiguous_type};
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

void MpiIoModel::explain(const Result& result, Findings& findings) const {
  if (replaced_ != IoHints::Library::unknown) {
    const bool was_ompio = replaced_ == IoHints::Library::ompio;
    findings.notes.push_back({fmt::format("The program was recorded with {}, and is predicted with {}; --set "
                                          "platform.mpiio.library={} keeps its own.",
                                          was_ompio ? "OMPIO" : "ROMIO", was_ompio ? "ROMIO" : "OMPIO",
                                          was_ompio ? "ompio" : "romio"),
                              result.share_of(Category::io)});
  }
  for (const auto& [files, used, has_effect] : hinted_) {
    if (has_effect) continue;
    const auto& hints = files->hints;
    const bool is_ompio = used == IoHints::Library::ompio;
    findings.warnings.push_back(
        fmt::format("the hints do not change the file calls that {} makes on {}{}",
                    is_ompio ? "OMPIO" : "ROMIO", files->title(),
                    is_ompio && hints.needs_romio() ? "; OMPIO obeys only cb_nodes and cb_buffer_size"
                    : !is_ompio && !is_cray() && hints.aggregators > 1 && hints.per_node == 0
                        ? "; ROMIO has at most one aggregator on a node unless cb_config_list allows more"
                        : ""));
  }
}

// Returns the file's entry if the workload gives it hints that have not yet changed a call.
MpiIoModel::HintedFiles* MpiIoModel::hints_without_effect(const File& file) {
  if (!file.set->earlier_hints) return nullptr;
  auto entry = std::ranges::find(hinted_, file.set, &HintedFiles::files);
  if (entry == hinted_.end())
    entry = hinted_.insert(entry, {file.set, planner_->library_for(file, file.set->hints)});
  return entry->has_effect ? nullptr : &*entry;
}

Task MpiIoModel::run_independently(Portion portion) {
  Call call = portion.call;
  const auto& files = *call.file.set;
  const auto is_romio = [&](const IoHints& hints) {
    return planner_->library_for(call.file, hints) == IoHints::Library::romio;
  };
  if (auto* hinted = hints_without_effect(call.file); hinted != nullptr && !portion.is_contiguous()) {
    const auto sieve_with = [&](const IoHints& hints) {
      return is_romio(hints) ? romio_sieve(portion, hints) : -1;
    };
    hinted->has_effect = sieve_with(files.hints) != sieve_with(files.earlier_hints.value());
  }
  if (portion.view.bytes() == 0) co_await Pause(engine_, {});
  auto transfers = is_romio(files.hints) ? romio_transfers(portion, files.hints) : ompio_transfers(portion);
  while (const Transfer* transfer = transfers.next()) {
    call.offset = to_bytes(transfer->range.begin);
    call.bytes = to_bytes(transfer->range.size());
    call.calls = static_cast<double>(transfer->calls);
    if (transfer->reads_first)
      co_await file_system_->perform_call(portion.client, lengths_.read_before(call));
    co_await file_system_->perform_call(portion.client, call.writes ? lengths_.write(call) : call);
  }
}

Task MpiIoModel::run_collectively(std::vector<Portion> portions) {
  std::ranges::stable_sort(portions, {}, &Portion::rank);
  const Owners owners(portions);
  const auto& call = portions.front().call;
  const auto& files = *call.file.set;
  StripeLayout layout{};
  Gathering gathering;
  if (owners.bytes() > 0) {
    layout = file_system_->layout_of(call.file, call.where, to_bytes(owners.whole().end - 1));
    gathering = planner_->decide(portions, owners, layout, files.hints);
    if (auto* hinted = hints_without_effect(call.file))
      hinted->has_effect =
          gathering != planner_->decide(portions, owners, layout, files.earlier_hints.value());
  }
  if (gathering.aggregators == 0) {
    for (const auto& portion : portions) run_independently(portion).start(portion.done);
    co_return;
  }
  const auto plan = planner_->plan(portions, owners, layout, gathering);
  co_await two_phase_->run(portions, owners, *plan, layout);
  for (const auto& portion : portions) engine_.at(engine_.now(), portion.done);
}

}  // namespace forerun::model
