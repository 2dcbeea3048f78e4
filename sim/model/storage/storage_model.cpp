#include "model/storage/storage_model.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "fabric/pause.hpp"
#include "model/delay/delay_model.hpp"
#include "model/gpu/gpu_model.hpp"
#include "model/storage/file_system.hpp"
#include "model/storage/statistics.hpp"
#include "model/training/training_model.hpp"

namespace forerun::model {
namespace {

constexpr Statistic calls_as_recorded{.is_counter = true};
constexpr Statistic bytes_without_storage{.is_counter = true};

// A learned model has no recorded times for its file calls. They may be left out only if they hardly matter.
void require_little_data(Bytes data, std::size_t nodes, Seconds run_time) {
  constexpr double max_share = 0.05;
  constexpr Bandwidth rate_of_node{1e9};
  if (data / (rate_of_node * static_cast<double>(nodes)) <= run_time * max_share) return;
  throw Conflict({},
                 fmt::format("the model reads and writes {} in a run of {}, and the platform has no storage",
                             to_string(data), to_string(run_time)),
                 "add a storage section to the platform");
}

std::unique_ptr<Model> make_file_system(Machine& machine) {
  const auto storage = machine.platform.top().child("storage");
  return storage.exists() ? std::make_unique<FileSystem>(storage, machine.engine, *machine.network) : nullptr;
}

bool has_fixed_stripes(const RunFacts& run) {
  const auto* file_system = run.job.machine.find<FileSystem>();
  return run.uses_files() && file_system != nullptr && !file_system->kind().layout.files_choose_stripes();
}

bool has_own_stripe_counts(const RunFacts& run) {
  return run.uses_files() && std::ranges::any_of(run.job.facts.files, [](const FileSet* files) {
           return files->stripe_count != 0 || !files->components.empty();
         });
}

bool has_own_stripe_sizes(const RunFacts& run) {
  return run.uses_files() && std::ranges::any_of(run.job.facts.files, [](const FileSet* files) {
           return files->stripe_size > Bytes() || !files->components.empty();
         });
}

bool has_single_stripes(const RunFacts& run) {
  const auto count = run.word_at("storage.stripe.count");
  return run.uses_files() && !has_fixed_stripes(run) && !has_own_stripe_counts(run) &&
         (count == "1" || (count.empty() && run.word_at("storage.model") == "lustre"));
}

bool has_spare_server_links(const RunFacts& run) {
  const double link = run.number_at(run.is_stated("storage.link.bandwidth") ? "storage.link.bandwidth"
                                                                            : "network.link.bandwidth");
  const double target = std::max(run.number_at("storage.target.read"), run.number_at("storage.target.write"));
  return run.uses_files() && run.number_at("storage.targets_per_server") * target <= link;
}

std::vector<OverrideRule> storage_override_rules() {
  using enum OverrideRule::Other;
  constexpr auto uses_files = &RunFacts::uses_files;
  return {
      {"storage.nics", "platform.storage.target", "where a server's targets cannot fill one link",
       has_spare_server_links},
      {"storage.stripe.size", "platform.storage.stripe.count", "where a file has one stripe",
       has_single_stripes},
      {"network.link.bandwidth", "platform.storage.link.bandwidth", "for the servers' links", uses_files,
       stated},
      {"network.link.latency", "platform.storage.link.latency", "for the servers' links", uses_files, stated},
      {"storage.metadata.rate", "platform.storage.metadata.change_rate", "for creates and removes",
       uses_files, stated},
      {"storage.stripe.count", "platform.storage.model", "where every file lies on all targets",
       has_fixed_stripes},
      {"storage.stripe.count", "workload.files", "for files with stripes of their own",
       has_own_stripe_counts},
      {"storage.stripe.size", "workload.files", "for files with stripes of their own", has_own_stripe_sizes},
      {"storage.stripe.", "platform.storage.layout", "for components with stripes of their own", uses_files,
       stated},
      {"storage.slow.speed", "platform.storage.slow.targets", "for as long as it is not given",
       [](const RunFacts&) { return true; }, absent}};
}

}  // namespace

const ModelType StorageModel::type{
    .platform_schemas = {&file_system_schema, &storage_targets_schema, &storage_pool_schema,
                         &storage_client_schema, &storage_tiers_schema},
    .make_shared = make_file_system,
    .calibration = {{"io", "file I/O", Category::io, {"storage.", "mpiio."}}},
    .override_rules = storage_override_rules,
    .add_free_parameters = add_storage_parameters};

StorageModel::StorageModel(JobContext& job) : job_(job), file_system_(job.machine.find<FileSystem>()) {
  if (file_system_ == nullptr) return;
  for (const FileSet* files : job.facts.files) file_system_->check_layout(*files);
}

Client StorageModel::client_of(const Thread& thread) const {
  return {job_.ranks_before + thread.rank(),
          job_.placement[thread.rank()].endpoint,
          job_.number,
          job_.ranks_before,
          static_cast<int>(job_.placement.nodes().size()),
          job_.threads_before + thread.index(),
          thread.weight(),
          job_.flow_owner()};
}

bool StorageModel::replay_as_recorded(Thread& thread, Seconds recorded, Bytes data) {
  if (!job_.facts.recorded && !job_.facts.is_learned)
    throw Conflict(thread.where(), "this step uses a file, and the platform has no storage");
  ++calls_as_recorded_;
  bytes_without_storage_ += data * thread.weight();
  return job_.get<DelayModel>().run(thread, {recorded, Category::io});
}

bool StorageModel::run(Thread& thread, const op::FileAccess& access) {
  if (!access.is_metadata)
    (access.writes ? write_sizes_ : read_sizes_).add(access.bytes / static_cast<double>(access.calls));
  if (file_system_ == nullptr) return replay_as_recorded(thread, access.recorded, access.bytes);
  const Callback done = thread.wake(Category::io);
  if (access.is_on_gpu && job_.node_of(thread.rank()).gpus > 0) {
    access_from_gpu(client_of(thread), thread.rank(), access, thread.where()).start(done);
  } else {
    file_system_->access(client_of(thread), access, thread.where(), done);
  }
  return false;
}

// With GPUDirect Storage, the data crosses the host link as it arrives. Otherwise it is staged in the host's
// memory, and copied after a read or before a write.
Task StorageModel::access_from_gpu(Client client, Rank rank, op::FileAccess access, Location where) {
  auto& gpus = job_.get<GpuModel>().devices;
  const op::Copy copy{access.bytes, access.writes ? op::Copy::To::host : op::Copy::To::gpu};
  Latch stage;
  if (file_system_->has_gpu_direct()) {
    Route route;
    gpus.count_use(rank);
    gpus.links().add_host_link(gpus.links().address_of(rank), access.writes, 1, route);
    job_.transfer(job_.engine.now(), route, access.bytes, stage.hold());
  } else if (access.writes) {
    gpus.copy(rank, copy, where, stage.hold());
    co_await stage;
  }
  file_system_->access(client, access, where, stage.hold());
  co_await stage;
  if (file_system_->has_gpu_direct() || access.writes) co_return;
  gpus.copy(rank, copy, where, stage.hold());
  co_await stage;
}

bool StorageModel::run(Thread& thread, const op::FileMetadata& call) {
  if (file_system_ == nullptr) return replay_as_recorded(thread, call.recorded);
  file_system_->access_metadata(client_of(thread), call, thread.where()).start(thread.wake(Category::io));
  return false;
}

bool StorageModel::finish(Thread& thread) {
  if (file_system_ == nullptr) return true;
  const NodeIndex node = job_.placement.node_of(thread.rank());
  if (!file_system_->must_flush_at_exit(node) || !flushed_.insert(thread.index()).second) {
    file_system_->note_end_of_thread();
    return true;
  }
  flush(node).start(thread.wake(Category::io));
  return false;
}

// A thread must not be woken before it has stopped.
Task StorageModel::flush(NodeIndex node) {
  co_await file_system_->flush_node(node);
  co_await Pause(job_.engine, {});
}

void StorageModel::on_mark(Thread& thread, const op::Mark& mark) {
  if (mark.what == op::Mark::Of::wanted && file_system_ != nullptr)
    bytes_wanted_ += Bytes(mark.amount * thread.weight());
}

// The FileSystem counts the calls. This model lists the statistics, so that JSON has them on every platform,
// and marks them as relevant for a job that loads datasets or trains.
void StorageModel::add_statistics(Statistics& statistics) const {
  using namespace statistic;
  const bool loads_data = bytes_wanted_ > Bytes() || job_.get<TrainingModel>().has_epochs();
  for (const Statistic* entry :
       {&data_reads, &data_bytes_read, &data_writes, &data_bytes_written, &metadata_calls, &bytes_wanted,
        &bytes_fetched, &bytes_staged, &staging_time})
    statistics.add(*entry, entry == &bytes_wanted ? bytes_wanted_.value() : 0, loads_data);
  for (const Statistic* entry : {&dirty_bytes, &drain_time, &buffer_drain_time, &capacity})
    statistics.add(*entry, 0);
  statistics.add(calls_as_recorded, static_cast<double>(calls_as_recorded_));
  statistics.add(bytes_without_storage, bytes_without_storage_.value());
}

void StorageModel::add_activity(Activity& activity) const {
  if (!read_sizes_.is_empty()) activity["io.reads"] = read_sizes_;
  if (!write_sizes_.is_empty()) activity["io.writes"] = write_sizes_;
}

void StorageModel::explain(const Result& result, Findings& findings) const {
  const auto& values = result.statistics;
  const auto bytes = [&](const Statistic& entry) { return to_string(Bytes(values[entry])); };
  if (job_.facts.is_learned)
    require_little_data(Bytes(values[bytes_without_storage]), job_.placement.nodes().size(), result.time);
  if (calls_as_recorded_ > 0)
    findings.warnings.push_back(
        job_.facts.is_learned
            ? "the platform has no storage, so the model's file calls take no time"
            : fmt::format("the platform has no storage, so the recorded time is used for {}",
                          format_count(std::llround(values[calls_as_recorded]), "file call")));
  if (values[statistic::bytes_wanted] > 0)
    findings.summary_lines.push_back(
        {"Reads", fmt::format("{} is read to get the {} that the program asks for (a factor of {:.3g}), in "
                              "{}; the targets send {}.",
                              bytes(statistic::data_bytes_read), bytes(statistic::bytes_wanted),
                              values[statistic::data_bytes_read] / values[statistic::bytes_wanted],
                              format_count(std::llround(values[statistic::data_reads]), "call"),
                              bytes(statistic::bytes_fetched))});
  if (values[statistic::bytes_staged] > 0)
    findings.summary_lines.push_back(
        {"Stage", fmt::format("Copying {} to the scratch disks takes {}.", bytes(statistic::bytes_staged),
                              to_string(Seconds(values[statistic::staging_time])))});
}

}  // namespace forerun::model
