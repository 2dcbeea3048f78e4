#include "model/storage/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "ops/file_settings.hpp"

namespace forerun::model {
namespace {

constexpr auto kind_names = [] {
  std::array<char, 128> names{};
  for (auto* end = names.begin(); const auto& kind : file_system_kinds) {
    end = std::ranges::copy(kind.name, end).out;
    *end++ = ' ';
  }
  return names;
}();

constexpr Parameter<std::string> model{
    "model", file_system_kinds.front().name,
    "Kind of file system, which decides its layout, locking, readahead and caching", kind_names.data()};
constexpr Parameter<Bytes> stripe_size{
    "stripe.size", no_default,
    "Bytes of a file on one target before the next target begins: the size of "
    "a stripe, block or shard; the default depends on the model",
    Range{1}};
constexpr Parameter<int> stripe_count{"stripe.count", no_default,
                                      "Number of targets that one file is striped over, or all; 1 by default "
                                      "on Lustre, 4 on BeeGFS, and always "
                                      "all on the others",
                                      positive};
constexpr Parameter<Bytes> request{
    "request_size", no_default,
    "Largest amount of data in one request from a client to a target; the default depends on the model",
    positive};
constexpr Parameter<double> efficiency{"link.efficiency", no_default,
                                       "Fraction of a link's bandwidth that file data achieves; 1 by default",
                                       positive_fraction};
constexpr Parameter<Bytes> burst{"link.burst", no_default,
                                 "For a sharded file system, the burst size of a traffic shaper: bytes that "
                                 "pass at once after the link was idle"};
constexpr Parameter<Seconds> handover{
    "locks.handover", no_default,
    "Time to take a file lock from another node; twice target.latency by default"};
constexpr Parameter<double> sharing{
    "locks.sharing", no_default,
    "Fraction by which a target's time for a write grows with each doubling of a file's writing nodes for "
    "each of its stripes; 0.03 by default on Lustre, and otherwise 0",
    Range{0, 10}};
constexpr Parameter<Bytes> server_cache_size{
    "server_cache", no_default,
    "Size of each server's cache of recently read and written data; none by default"};
constexpr Parameter<int> metadata_servers{"metadata.servers", "1", "Number of metadata servers",
                                          Range{1, 1 << 16}};
constexpr Parameter<Frequency> metadata_rate{
    "metadata.rate", "40000 op/s", "Metadata calls per second that one server can answer", positive};
constexpr Parameter<Frequency> change_rate{
    "metadata.change_rate", no_default,
    "Creates and removes per second that one metadata server can answer; equal to metadata.rate by default",
    positive};
constexpr Parameter<Frequency> directory_rate{
    "metadata.directory_rate", no_default,
    "Creates and removes per second within one directory; unlimited by default", positive};
constexpr Parameter<Seconds> metadata_latency{
    "metadata.latency", "100 us",
    "Round-trip time of a metadata call, excluding its service time at the server"};

constexpr Parameter<Seconds> per_object{"metadata.per_object", no_default,
                                        "Time that each further stripe of a file adds to a create, an open, "
                                        "a stat and a remove; 5 us by default"};
constexpr Parameter<Bytes> cache_size{"client.cache", no_default,
                                      "Size of each node's cache of file data, or 0 for none; half of the "
                                      "node's memory by default, but 4 GiB on "
                                      "GPFS, 64 MiB on BeeGFS and 0 on DAOS"};
constexpr Parameter<Bytes> readahead{"client.readahead", no_default,
                                     "Largest readahead window; the default depends on the model"};
constexpr Parameter<Bytes> dirty{"client.dirty", no_default,
                                 "Most written data that a node holds before sending it; a quarter of the "
                                 "cache by default, or 0 on a sharded file system and on DAOS"};
constexpr Parameter<Bytes> dirty_per_target{"client.dirty_per_target", no_default,
                                            "Most written data that a node holds for one target; 2,000 MiB "
                                            "by default on Lustre, and otherwise unlimited",
                                            positive};
constexpr Parameter<Bandwidth> cached_rate{
    "client.cached_rate", "10 GB/s", "Rate at which one thread reads from and writes to the node's cache",
    positive};
constexpr Parameter<Bandwidth> thread_rate{"client.rate", no_default,
                                           "Highest rate at which one thread moves file data to or from the "
                                           "servers, or unlimited; the default depends on the model",
                                           positive};
constexpr Parameter<bool> gpu_direct{
    "client.gpu_direct", no_default,
    "Whether file data moves straight between the adapters and a GPU's memory (GPUDirect Storage); false by "
    "default"};
constexpr Parameter<Bandwidth> node_rate{
    "client.bandwidth", no_default,
    "Highest rate at which one node moves file data to or from the servers; unlimited by default", positive};
constexpr Parameter<Seconds> overhead{"client.overhead", no_default,
                                      "CPU time of every read and write call, whether or not it hits the "
                                      "cache; the default depends on the model"};
constexpr Parameter<int> in_flight{
    "client.in_flight", no_default,
    "Number of requests that one node can have in flight to one target; the default depends on the model",
    positive};

std::vector<Component> read_layout(const Section& storage, const FileSystemKind& kind, int targets) {
  const Bytes size = storage.get_if_given(stripe_size).value_or(kind.defaults.stripe_size);
  if (!kind.layout.files_choose_stripes())
    return {{.stripe_size = size, .stripe_count = FileSet::all_targets}};
  const bool is_over_all = storage.is_word(stripe_count, "all") || storage.is_word(stripe_count, "-1");
  const int count =
      is_over_all
          ? FileSet::all_targets
          : storage.get_if_given(stripe_count).value_or(std::min(kind.defaults.stripe_count, targets));
  auto layout = read_components(storage);
  if (layout.empty()) layout.emplace_back();
  for (auto& component : layout) {
    if (component.stripe_size == Bytes()) component.stripe_size = size;
    const bool has_own_count = component.stripe_count != 0;
    if (!has_own_count) component.stripe_count = count;
    if (component.stripe_count > targets && component.pool.empty())
      storage.fail(has_own_count ? Declaration(progressive_layout) : Declaration(stripe_count),
                   fmt::format("is more than the {}", format_count(targets, "target")), "write all");
  }
  return layout;
}

// Refuses stripes that the real file system would refuse. A stored platform has to open, so the stripe size
// in a file gets only a warning, which is returned.
std::string check_layout(const Section& storage, const StorageSettings& settings) {
  if (!settings.kind.layout.files_choose_stripes()) return {};
  for (const auto& component : settings.layout) {
    if (const auto& name = component.pool;
        !name.empty() && std::ranges::count(settings.pools, name, &TargetSettings::name) == 0)
      storage.fail(progressive_layout, fmt::format("names the pool {}, which storage.pools lacks", name));
    const auto fault = settings.kind.layout.fault_of(component);
    if (fault.empty()) continue;
    if (storage.has(progressive_layout)) storage.fail(progressive_layout, "is not possible: " + fault);
    const Node* size = storage.find(stripe_size);
    if (size == nullptr || size->where.source->kind == Source::Kind::option)
      storage.fail(size == nullptr ? Declaration(stripe_count) : Declaration(stripe_size),
                   "is not possible: " + fault);
    return "the platform's stripes are not possible: " + fault;
  }
  return {};
}

// Lustre limits its cache to half of the memory. The same share is assumed for other users of Linux's page
// cache.
Bytes page_cache_size(const Nodes& nodes) {
  Bytes least = Bytes::infinite();
  for (const auto& type : nodes.types()) least = std::min(least, type.memory.value_or(least));
  constexpr Bytes assumed_memory{64.0 * (1 << 30)};
  return (least < Bytes::infinite() ? least : assumed_memory) / 2;
}

NodeCacheSettings read_cache(const Section& storage, Bytes default_size, Bytes window, bool writes_back) {
  const Bytes size = storage.get_if_given(cache_size).value_or(default_size);
  return {size, std::min(size / 4, window),
          std::min(size, storage.get_if_given(dirty).value_or(writes_back ? size / 4 : Bytes()))};
}

}  // namespace

const Schema file_system_schema{"lustre",
                                "platform.storage",
                                "The parallel file system: its kind, striping, locks and metadata servers",
                                {model, stripe_size, stripe_count, progressive_layout, request, efficiency,
                                 burst, handover, sharing, server_cache_size, metadata_servers, metadata_rate,
                                 change_rate, directory_rate, metadata_latency, per_object}};

const Schema storage_client_schema{"storage-client",
                                   "platform.storage",
                                   "The file-system client on each node: its cache, readahead and write-back",
                                   {cache_size, readahead, dirty, dirty_per_target, cached_rate, thread_rate,
                                    node_rate, overhead, in_flight, gpu_direct}};

StorageSettings::StorageSettings(const Section& storage, const Nodes& nodes)
    : kind(*std::ranges::find(file_system_kinds, storage.get(model), &FileSystemKind::name)),
      targets(read_main_targets(storage, kind.layout.files_choose_stripes())),
      pools(read_pools(storage, targets)),
      scratch(read_scratch(storage)),
      burst_buffer(read_burst_buffer(storage)),
      drains_buffer(burst_buffer && storage.get_if_given(buffer_drains).value_or(true)),
      layout(read_layout(storage, kind, targets.count - static_cast<int>(targets.failed.size()))),
      request_size(storage.get_if_given(request).value_or(kind.defaults.request_size)),
      link_efficiency(storage.get_if_given(efficiency).value_or(1)),
      link_burst(storage.get_if_given(burst).value_or(Bytes())),
      lock_handover(storage.get_if_given(handover).value_or(targets.latency * 2)),
      sharing_cost(storage.get_if_given(sharing).value_or(kind.locking.sharing_cost)),
      server_cache(storage.get_if_given(server_cache_size).value_or(Bytes()) * targets.servers),
      stripe_warning(check_layout(storage, *this)),
      metadata{storage.get(metadata_servers),
               storage.get(metadata_rate),
               storage.get_if_given(change_rate).value_or(storage.get(metadata_rate)),
               storage.get_if_given(directory_rate),
               storage.get(metadata_latency),
               storage.get_if_given(per_object).value_or(Seconds(5e-6))},
      cache(read_cache(storage, kind.caching.own_size.value_or(page_cache_size(nodes)),
                       storage.get_if_given(readahead).value_or(kind.readahead.default_window),
                       kind.caching.writes != WritePolicy::write_through)),
      scratch_cache(
          read_cache(storage, page_cache_size(nodes),
                     storage.get_if_given(scratch_readahead).value_or(linux_readahead.default_window), true)),
      client{
          .dirty_per_target = storage.get_if_given(dirty_per_target).value_or(kind.caching.dirty_per_target),
          .cached_rate = storage.get(cached_rate),
          .rate = storage.is_word(thread_rate, "unlimited")
                      ? Bandwidth::infinite()
                      : storage.get_if_given(thread_rate).value_or(kind.defaults.thread_rate),
          .bandwidth = storage.get_if_given(node_rate),
          .overhead = storage.get_if_given(overhead).value_or(kind.defaults.overhead),
          .in_flight = storage.get_if_given(in_flight).value_or(kind.defaults.in_flight),
          .has_gpu_direct = storage.get_if_given(gpu_direct).value_or(false)} {}

Bytes StorageSettings::capacity() const {
  Bytes sum = targets.size;
  for (const auto& other : pools) sum += other.size;
  return sum;
}

}  // namespace forerun::model
