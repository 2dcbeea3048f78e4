#include "model/storage/file_system.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "fabric/pause.hpp"
#include "model/storage/placement_effects.hpp"
#include "model/storage/statistics.hpp"

namespace forerun::model {
namespace {

using Tier = FileSet::Tier;

constexpr Statistic growth{.is_counter = true};

}  // namespace

FileSystem::FileSystem(const Section& storage, FlowEngine& engine, Network& network)
    : settings_(storage, network.nodes()),
      engine_(engine),
      servers_(settings_, engine, network),
      metadata_(settings_, engine),
      capacity_(settings_, servers_.layouts()),
      cache_(settings_, engine, servers_),
      write_back_(settings_, engine, servers_),
      staging_(settings_, engine, servers_, metadata_, capacity_),
      client_time_({"platform.storage.client.rate", subsystem::storage,
                    "a single thread moves file data at its highest rate"}) {}

// A job's files are placed after the files of the earlier jobs.
File FileSystem::file_of(const Client& client, const FileSet& files, std::int64_t index) const {
  const auto hash = hash_of(files.name);
  const Tier tier = files.is_copied_whole() ? Tier::scratch : files.tier;
  return {.set = &files,
          .id = key_of(hash, client.jobs_before, index, tier == Tier::scratch ? client.endpoint.node : -1),
          .place = static_cast<std::uint64_t>(index +
                                              (files.is_shared ? client.jobs_before : client.ranks_before)),
          .first = hash >> 32U,
          .size = files.size_of(index),
          .tier = tier,
          .index = index};
}

Task FileSystem::stage(const Client& client, const FileSet& files, const Location& where) {
  File first = file_of(client, files, 0);
  first.tier = files.tier;
  first.id = hash_of(files.name);
  return staging_.stage(client, first, where);
}

void FileSystem::check_layout(const FileSet& files) const {
  if (files.tier == Tier::file_system) servers_.layouts().extents_of(files, {});
}

bool FileSystem::is_cached(const Call& call) const {
  return settings_.cache_for(call.file).size > Bytes() && !call.is_direct() && call.bytes > Bytes();
}

bool FileSystem::caches_writes(const File& file) const {
  return settings_.cache_for(file).dirty > Bytes() && file.set->caching != FileSet::Caching::direct;
}

// Some clients cannot hold a small write that jumps beside its neighbours, so each one costs a request.
bool FileSystem::is_partial_piece(const Call& call) const {
  const Bytes unit = settings_.kind.caching.merged_unit;
  const bool jumps = !call.is_consecutive() || (!call.follows_on && call.offset > Bytes());
  return unit > Bytes() && jumps && call.file.tier != Tier::scratch && call.each() < settings_.request_size &&
         !is_multiple(call.each(), unit);
}

void FileSystem::count_call(const Client& client, const Call& call) {
  has_weights_ |= client.weight > 1;
  (call.writes ? writes_ : reads_) += call.calls * client.weight;
  (call.writes ? bytes_written_ : bytes_read_) += call.bytes * client.weight;
  if (!call.writes && call.file.size > Bytes() && is_cached(call))
    read_of_set_[call.file.set] += call.bytes * client.weight;
}

void FileSystem::require_one_node(const Client& client, const Call& call) {
  const auto& files = *call.file.set;
  const NodeIndex node = client.endpoint.node;
  auto& writer = scratch_writers_.use(key_of(hash_of(files.name), client.jobs_before, call.file.index));
  if (const NodeIndex other = std::exchange(writer, node + 1) - 1; other >= 0 && other != node)
    throw Conflict(
        place_of(files, call.where),
        fmt::format("nodes {} and {} write the same file {}, which is on scratch; each node has its own "
                    "scratch disk, so they cannot share a file",
                    other, node, files.title()),
        "write one file for each rank or node, or use tier: burst_buffer");
}

Task FileSystem::perform_call(Client client, Call call, bool is_metadata) {
  if (!is_metadata) count_call(client, call);
  if (call.file.set->is_copied_whole()) co_await stage(client, *call.file.set, call.where);
  servers_.require_tier(call.file, call.where);
  if (call.writes && call.file.tier == Tier::scratch) require_one_node(client, call);
  capacity_.count_call(client, call);
  const Seconds overhead = settings_.client.overhead * call.calls;
  if (overhead > Seconds() || call.bytes == Bytes()) co_await Pause(engine_, overhead);
  if (call.writes || settings_.targets.seek > Seconds()) {
    const Bytes previous_end =
        std::exchange(positions_.use(key_of(call.file.id, client.rank, client.thread)), call.end());
    call.follows_on |= previous_end == call.offset && previous_end > Bytes();
  }
  if (!call.writes && write_back_.is_dirty(call.file))
    co_await write_back_.sync_others(client.endpoint.node, call);
  if (!call.writes && is_cached(call)) {
    Seconds busy;
    co_await cache_.read(client, call, busy);
    client_time_.add(client.thread, client.rank, engine_.now(), overhead + busy);
    co_return;
  }

  auto plan = servers_.plan(client, call, true);
  const bool is_local = call.file.tier == Tier::scratch;
  const bool writes_back = call.writes && is_cached(call) && caches_writes(call.file) &&
                           plan.is_contended.empty() && !is_partial_piece(call);
  Bandwidth rate = call.is_gpu_direct || is_local ? Bandwidth::infinite() : settings_.client.rate;
  if (writes_back) rate = std::min(rate, settings_.client.cached_rate);
  client_time_.add(client.thread, client.rank, engine_.now(), overhead + call.bytes / rate);
  if (!call.writes && !is_local) fetched_ += call.bytes * client.weight;
  if (call.writes && is_cached(call)) cache_.note_write(client, call);
  const Task moving = writes_back ? write_back_.write(client, call, plan.spreads.front().targets.front())
                                  : servers_.move(client, call, std::move(plan));
  co_await moving;
}

void FileSystem::access(Client client, const op::FileAccess& access, const Location& where, Callback done) {
  const Call call{.file = file_of(client, *access.files, access.index),
                  .offset = access.offset,
                  .bytes = access.bytes,
                  .writes = access.writes,
                  .calls = static_cast<double>(access.calls),
                  .where = where,
                  .is_gpu_direct = access.is_on_gpu && settings_.client.has_gpu_direct,
                  .stride = access.calls > 1 ? access.stride : Bytes(),
                  .is_scattered = access.calls > 1 && access.is_scattered};
  perform_call(client, call, access.is_metadata).start(done);
}

Task FileSystem::access_metadata(Client client, op::FileMetadata call, Location where) {
  using enum FileAction;
  const File file = file_of(client, *call.files, call.index);
  const auto action = call.action;
  if (call.files->is_copied_whole()) co_await this->stage(client, *call.files, where);
  const bool flushes_on_close = settings_.kind.caching.writes == WritePolicy::flush_on_close;
  if (action == sync || (action == close && flushes_on_close && file.tier != Tier::scratch))
    co_await write_back_.sync(client.endpoint.node, file.id);
  if (action == evict || action == remove) cache_.evict(client, file);
  if (action == remove) capacity_.remove(client, file, where);
  if (action == evict || action == FileAction::stage || file.tier == Tier::scratch) {
    co_await Pause(engine_, settings_.client.overhead);
    co_return;
  }
  metadata_calls_ += client.weight;
  if (action != close && action != sync) file_operations_ += client.weight;
  // A progressive layout gets the objects of a component only when the file reaches it.
  const auto layout = servers_.layouts().layout_of(file, where, action == create ? Bytes() : file.size);
  const bool has_objects = file.tier == Tier::file_system && settings_.kind.layout.files_choose_stripes();
  // Of the ranks that create one file, only the first creates its objects.
  const bool finds_objects =
      action == create && layout.count > 1 && std::exchange(created_.use(file.id), true);
  if (action == remove && created_.find(file.id) != nullptr) created_.use(file.id) = false;
  co_await metadata_.ask(client, file, action, has_objects && !finds_objects ? layout.count : 1);
}

bool FileSystem::must_flush_at_exit(NodeIndex node) const {
  return settings_.kind.caching.writes == WritePolicy::flush_on_close && write_back_.is_dirty(node);
}

void FileSystem::note_end_of_thread() {
  ended_at_ = engine_.elapsed();
  dirty_at_end_ = write_back_.dirty();
}

void FileSystem::add_backlogs(Backlogs& backlogs, Seconds /*since*/, const Statistics& so_far) const {
  const double written = so_far[statistic::data_bytes_written];
  backlogs[{"dirty data", 0}] = {write_back_.dirty().value(), written};
  backlogs[{"data that the burst buffer has not drained", 0}] = {servers_.undrained().value(), written};
  backlogs[{"data on tiers with a limited capacity", 0}] = {capacity_.on_tiers().value()};
  backlogs[{"data before the last component of a layout", 0}] = {servers_.in_early_components().value()};
}

void FileSystem::add_thread_backlogs(Backlogs& backlogs, const Thread& /*thread*/) const {
  backlogs[{"dirty data", 0}] = {
      .level =
          time_on_slowest_target(0, write_back_.dirty() + servers_.undrained(), settings_.targets).value(),
      .is_time = true};
}

bool FileSystem::is_representative(const LoopSample& sample) const {
  return has_representative_targets(sample, settings_, servers_.layouts());
}

// A window does not see the steps that reach a slow target, or a later component of a progressive layout.
bool FileSystem::allows_window(const EpochWindow& window, const FileSet& files) const {
  const bool is_progressive = settings_.layout.size() > 1 || files.components.size() > 1;
  return settings_.targets.slow.empty() && !(window.appends && is_progressive);
}

void FileSystem::add_statistics(Statistics& statistics) const {
  const auto add = [&](const Statistic& statistic, double value) { statistics.add(statistic, value, false); };
  add(statistic::data_reads, std::round(reads_));
  add(statistic::data_bytes_read, bytes_read_.value());
  add(statistic::data_writes, std::round(writes_));
  add(statistic::data_bytes_written, bytes_written_.value());
  add(statistic::metadata_calls, std::round(metadata_calls_));
  add(statistic::bytes_fetched, (fetched_ + cache_.fetched() + staging_.bytes()).value());
  add(statistic::bytes_staged, staging_.bytes().value());
  add(statistic::staging_time, staging_.time().value());
  add(growth, capacity_.growth().value());
  statistics.add(statistic::dirty_bytes, dirty_at_end_.value(), writes_ > 0);
  const Seconds stored_at = std::max(write_back_.drained_at(), ended_at_);
  statistics.add(statistic::drain_time, (stored_at - ended_at_).value(), writes_ > 0);
  const Seconds buffer_drain = std::max(servers_.drained_at() - stored_at, Seconds());
  statistics.add(statistic::buffer_drain_time, buffer_drain.value(), buffer_drain > Seconds());
  if (const Bytes capacity = settings_.capacity(); capacity < Bytes::infinite())
    statistics.add(statistic::capacity, capacity.value());
  add(statistic::file_operations, file_operations_);
}

void FileSystem::add_bottlenecks(Bottlenecks& bottlenecks) const {
  servers_.add_bottlenecks(bottlenecks);
  metadata_.add_bottlenecks(bottlenecks);
  bottlenecks.push_back(client_time_.bottleneck());
}

void FileSystem::explain(const Result& result, Findings& findings) const {
  if (!statistic::uses_files(result.statistics)) return;
  if (capacity_.growth() > Bytes())
    capacity_.check_extrapolated(result.statistics[growth] / capacity_.growth().value());
  servers_.advice().explain(result, findings);
  explain_writes(result, findings);
  explain_caches(result, findings);
}

void FileSystem::explain_writes(const Result& result, Findings& findings) const {
  const Bytes written(result.statistics[statistic::data_bytes_written]);
  const auto later = to_string(Seconds(result.statistics[statistic::drain_time]));
  if (written == Bytes()) return;
  std::string text = fmt::format("The time includes storing all of the {} written.", to_string(written));
  if (dirty_at_end_ > Bytes()) {
    text = fmt::format(
        "{} of the {} written is still dirty in the nodes' caches at the end, and is stored {} later. "
        "A sync step would wait for it.",
        to_string(dirty_at_end_), to_string(written), later);
  }
  if (const Seconds more(result.statistics[statistic::buffer_drain_time]); more > Seconds())
    text += fmt::format(" The burst buffer needs another {} to drain to the file system.", to_string(more));
  findings.summary_lines.push_back({"Writes", text});
}

void FileSystem::explain_caches(const Result& result, Findings& findings) const {
  const Bytes cache = settings_.cache.size;
  const double share = result.share_of(Category::io);
  if (cache == Bytes()) return;

  std::set<std::string> sets_that_fit;
  bool is_any_warm = false;
  for (const auto& [files, read] : read_of_set_) {
    is_any_warm |= files->caching == FileSet::Caching::warm;
    // A recording reads many small files just once. Those fit in the cache too, but need no warning.
    const bool has_declared_size = files->size > Bytes();
    const Bytes set_size = has_declared_size
                               ? files->size * static_cast<double>(files->count)
                               : std::accumulate(files->sizes.begin(), files->sizes.end(), Bytes());
    const bool matters = read > (bytes_read_ + bytes_written_) / 20;
    if (set_size <= cache && matters && sets_that_fit.size() < 3 &&
        (has_declared_size || read > set_size || files->caching == FileSet::Caching::warm))
      sets_that_fit.insert(fmt::format("{}{} ({})", files->title(),
                                       files->paths.size() > 1 ? " and similar files" : "",
                                       to_string(set_size)));
  }
  if (!sets_that_fit.empty())
    findings.warnings.push_back(
        fmt::format("all of {} fits in a node's cache of {}, so repeated reads do not reach the servers; a "
                    "larger data set would be slower{}",
                    join_words({sets_that_fit.begin(), sets_that_fit.end()}), to_string(cache),
                    has_weights_ ? ". A sampled window has fewer cache hits than the whole run would" : ""));
  if (reads_ > 0)
    findings.notes.push_back({is_any_warm
                                  ? "File caches start warm, with as much of the data as fits."
                                  : "File caches start cold; --set workload.caches=warm fills them first.",
                              sets_that_fit.empty() && !is_any_warm ? share / 4 : share});
  if (cache_.has_overflowed())
    findings.notes.push_back(
        {"The caches hold more segments than the simulation can track, so some were evicted early.", share});
}

}  // namespace forerun::model
