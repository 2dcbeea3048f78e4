#include "model/storage/server/target_settings.hpp"

#include <fmt/core.h>

#include <cmath>

#include "fabric/network.hpp"

namespace forerun::model {
namespace {

constexpr Parameter<int> targets_per_server{
    "targets_per_server", "1", "Number of storage targets (OSTs or NSDs) behind each server", Range{1, 1024}};
constexpr Parameter<Seconds> jitter{"target.jitter", no_default,
                                    "Delay of the slowest target: waiting for k targets takes jitter x "
                                    "(sqrt(k) - 1) longer than for one; equal "
                                    "to target.latency by default on Lustre and BeeGFS, and otherwise 0"};
constexpr Parameter<Bandwidth> stream_rate{"target.stream_rate", no_default,
                                           "Rate of one stream of requests, apart from the targets' own "
                                           "time, so that the targets need many streams to "
                                           "reach their bandwidth; unlimited by default",
                                           positive};
constexpr Parameter<int> slow_targets{"slow.targets", no_default,
                                      "List of the degraded targets, numbered from 0"};
constexpr Parameter<double> slow_speed{"slow.speed", required,
                                       "Fraction of its normal rates that each degraded target achieves",
                                       positive_fraction};
constexpr Parameter<int> failed_targets{"failed", no_default,
                                        "List of the failed targets, numbered from 0; they hold no files"};
constexpr Parameter<double> background{
    "background", no_default,
    "Fraction of the servers' rates that other users of the file system take; 0 by default", Range{0, 0.99}};
constexpr Parameter<Node> all_pools{
    "pools", no_default, "Further pools of targets behind the same servers, such as flash, by name"};

// The parameters of one tier. They are spelled out for each tier, because a schema needs their full names.
struct TierKeys {
  Parameter<Bytes> size;
  Parameter<Bandwidth> read;
  Parameter<Bandwidth> write;
  Parameter<Frequency> iops;
  Parameter<Seconds> latency;
};

// The further parameters of the file system's own targets.
struct DeviceKeys {
  Parameter<Seconds> seek;
  Parameter<int> data;
  Parameter<int> parity;
  Parameter<Bytes> chunk;
};

constexpr std::string_view size_help = "Raw capacity of one target, including parity; unlimited by default";
constexpr std::string_view iops_help = "Requests per second that one target can serve; unlimited by default";
constexpr std::string_view latency_help = "Latency that a target adds to every read and write";
constexpr std::string_view seek_help =
    "Time for which a non-sequential request occupies a target; 0 by default";
constexpr std::string_view data_help =
    "Data chunks in a RAID or erasure-coded group; 1 by default, for replication";
constexpr std::string_view parity_help = "Parity chunks or further copies in a group; 0 by default";
constexpr std::string_view chunk_help = "Size of a chunk of such a group; 128 KiB by default";

constexpr TierKeys target_keys{
    {"target.size", no_default, size_help, positive},
    {"target.read", required, "Read bandwidth of one target", positive},
    {"target.write", required, "Write bandwidth of one target, including parity", positive},
    {"target.iops", no_default, iops_help, positive},
    {"target.latency", "200 us", latency_help}};
constexpr DeviceKeys target_device{{"target.seek", no_default, seek_help},
                                   {"target.redundancy.data", no_default, data_help, Range{1, 1024}},
                                   {"target.redundancy.parity", no_default, parity_help, Range{0, 1024}},
                                   {"target.redundancy.chunk", no_default, chunk_help, positive}};
constexpr TierKeys pool_keys{{"size", no_default, size_help, positive},
                             {"read", required, "Read bandwidth of one target", positive},
                             {"write", required, "Write bandwidth of one target, including parity", positive},
                             {"iops", no_default, iops_help, positive},
                             {"latency", "200 us", latency_help}};
constexpr DeviceKeys pool_device{{"seek", no_default, seek_help},
                                 {"redundancy.data", no_default, data_help, Range{1, 1024}},
                                 {"redundancy.parity", no_default, parity_help, Range{0, 1024}},
                                 {"redundancy.chunk", no_default, chunk_help, positive}};
constexpr TierKeys scratch_keys{
    {"scratch.size", required, "Capacity of the scratch disk in each node", positive},
    {"scratch.read", required, "Read bandwidth of one scratch disk", positive},
    {"scratch.write", required, "Write bandwidth of one scratch disk", positive},
    {"scratch.iops", no_default, "Requests per second that one scratch disk can serve; unlimited by default",
     positive},
    {"scratch.latency", "100 us", "Latency that a scratch disk adds to every read and write"}};
constexpr TierKeys buffer_keys{
    {"burst_buffer.size", required, "Total capacity of the burst buffer, over all its servers", positive},
    {"burst_buffer.read", required, "Read bandwidth of one burst-buffer server", positive},
    {"burst_buffer.write", required, "Write bandwidth of one burst-buffer server", positive},
    {"burst_buffer.iops", no_default,
     "Requests per second that one burst-buffer server can serve; unlimited by default", positive},
    {"burst_buffer.latency", "100 us", "Latency that the burst buffer adds to every read and write"}};

TargetSettings read_tier(const Section& section, const TierKeys& keys, std::string path, std::string noun) {
  return {.path = std::move(path),
          .noun = std::move(noun),
          .read = section.get(keys.read),
          .write = section.get(keys.write),
          .iops = section.get_if_given(keys.iops),
          .latency = section.get(keys.latency),
          .size = keys.size.fallback == required || section.has(keys.size) ? section.get(keys.size)
                                                                           : Bytes::infinite()};
}

// `section` is the storage, or one of its pools.
void read_devices(const Section& storage, const Section& section, const DeviceKeys& keys,
                  TargetSettings& targets) {
  auto& [data, parity, chunk] = targets.redundancy;
  data = section.get_if_given(keys.data).value_or(data);
  parity = section.get_if_given(keys.parity).value_or(parity);
  chunk = section.get_if_given(keys.chunk).value_or(chunk);
  targets.seek = section.get_if_given(keys.seek).value_or(Seconds());
  targets.servers = count_storage_servers(storage);
  targets.more = set_option("platform.storage.servers", 2 * targets.servers);
  targets.count = targets.servers * section.get(targets_per_server);
  targets.size = targets.size * (static_cast<double>(targets.count) * data / (data + parity));
  targets.free_share = 1 - storage.get_if_given(background).value_or(0);
  targets.stream_rate = storage.get_if_given(stream_rate);
}

std::vector<int> read_numbers(const Section& storage, const Parameter<int>& list, int targets) {
  if (!storage.has(list)) return {};
  auto numbers = storage.get_list(list);
  for (const int number : numbers) {
    if (number >= targets)
      storage.fail(list, fmt::format("names target {}, and they go from 0 to {}", number, targets - 1));
  }
  return numbers;
}

}  // namespace

const Schema storage_targets_schema{
    "storage-targets",
    "platform.storage",
    "The file system's targets: their rates, capacity, parity and faults",
    {targets_per_server, target_keys.read, target_keys.write, target_keys.iops, target_keys.latency,
     target_device.seek, jitter, stream_rate, target_keys.size, target_device.data, target_device.parity,
     target_device.chunk, slow_targets, slow_speed, failed_targets, background, all_pools}};

const Schema storage_pool_schema{
    "storage-pool",
    "platform.storage.pools.NAME",
    "A further pool of targets, which a file or a component of its layout can choose",
    {targets_per_server, pool_keys.read, pool_keys.write, pool_keys.iops, pool_keys.latency, pool_device.seek,
     pool_keys.size, pool_device.data, pool_device.parity, pool_device.chunk}};

const Schema storage_tiers_schema{
    "storage-tiers",
    "platform.storage",
    "Scratch disks in the nodes, and a burst buffer",
    {scratch_keys.size, scratch_keys.read, scratch_keys.write, scratch_keys.iops, scratch_keys.latency,
     scratch_readahead, buffer_keys.size, buffer_keys.read, buffer_keys.write, buffer_keys.iops,
     buffer_keys.latency, buffer_drains}};

// A write of less than a whole group reads the old data and parity first.
double Redundancy::cost_of_write(Bytes request) const {
  const double chunks = std::min<double>(std::ceil(request / chunk), data);
  return parity == 0 ? 1 : (chunks + parity) / chunks * (chunks < data ? 2 : 1);
}

TargetSettings read_main_targets(const Section& storage, bool has_jitter) {
  auto targets = read_tier(storage, target_keys, "platform.storage.target.", "target");
  read_devices(storage, storage, target_device, targets);
  targets.jitter = storage.get_if_given(jitter).value_or(has_jitter ? targets.latency : Seconds());
  for (const int target : read_numbers(storage, slow_targets, targets.count))
    targets.slow[target] = storage.get(slow_speed);
  for (const int target : read_numbers(storage, failed_targets, targets.count)) targets.failed.insert(target);
  if (std::ssize(targets.failed) == targets.count) storage.fail(failed_targets, "leaves no target");
  targets.size = targets.size * (1 - static_cast<double>(targets.failed.size()) / targets.count);
  return targets;
}

std::vector<TargetSettings> read_pools(const Section& storage, const TargetSettings& main) {
  std::vector<TargetSettings> pools;
  const auto entries = storage.child(all_pools.name);
  for (const auto& entry : entries.node().children) {
    if (entry.is_null()) continue;
    const auto section = entries.child(entry.key).expect({&storage_pool_schema});
    auto& pool = pools.emplace_back(
        read_tier(section, pool_keys, "platform.storage.pools." + entry.key + ".", entry.key + " target"));
    read_devices(storage, section, pool_device, pool);
    pool.name = entry.key;
    pool.jitter = main.latency > Seconds() ? main.jitter * (pool.latency / main.latency) : main.jitter;
  }
  return pools;
}

std::optional<TargetSettings> read_scratch(const Section& storage) {
  if (!storage.child("scratch").exists()) return std::nullopt;
  return read_tier(storage, scratch_keys, "platform.storage.scratch.", "scratch disk");
}

std::optional<TargetSettings> read_burst_buffer(const Section& storage) {
  if (!storage.child("burst_buffer").exists()) return std::nullopt;
  auto buffer = read_tier(storage, buffer_keys, "platform.storage.burst_buffer.", "burst-buffer server");
  buffer.count = buffer.servers = count_buffer_servers(storage);
  buffer.first_server = count_storage_servers(storage);
  buffer.more = set_option("platform.storage.burst_buffer.servers", 2 * buffer.servers);
  return buffer;
}

}  // namespace forerun::model
