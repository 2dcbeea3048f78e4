#include "model/storage/server/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "core/text.hpp"
#include "fabric/pause.hpp"
#include "result/remedy.hpp"

namespace forerun::model {
namespace {

// A target's IOPS limit is modelled as a separate link, on which one byte represents one request.
constexpr Bytes one_request{1};

Resource in_flight_resource(const StorageSettings& storage) {
  const std::string path = "platform.storage.client.in_flight";
  return {path, subsystem::storage,
          fmt::format("a node has only {} of {} in flight to a target",
                      format_count(storage.client.in_flight, "request"), to_string(storage.request_size)),
          set_option(path, 2 * storage.client.in_flight)};
}

}  // namespace

Resource client_resource(const StorageSettings& storage) {
  const std::string path = "platform.storage.client.bandwidth";
  const Bandwidth rate = storage.client.bandwidth.value_or(Bandwidth());
  return {path, subsystem::storage,
          "the busiest node's file-system client moves its limit of " + to_string(rate),
          set_option(path, rate * 2)};
}

Targets::Targets(const TargetSettings& tier, const StorageSettings& storage, FlowEngine& engine,
                 Network& network)
    : tier_(tier),
      storage_(storage),
      engine_(engine),
      network_(network),
      reads_(family(tier.noun + " reads", "read",
                    "reads at its limit of " + to_string(tier.read * tier.free_share))),
      writes_(family(tier.noun + " writes", "write",
                     "writes at its limit of " + to_string(tier.write * tier.free_share))),
      reads_and_writes_(tier.seek > Seconds()
                            ? family(tier.noun + " time", "seek",
                                     "moves data, and seeks for " + to_string(tier.seek) + " a request")
                            : family(tier.noun + " reads and writes together",
                                     tier.read > tier.write ? "read" : "write",
                                     "moves " + to_string(std::max(tier.read, tier.write)) +
                                         " of reads and writes together")),
      requests_(family(tier.noun + " requests", "iops",
                       "serves its limit of " + to_string(tier.iops.value_or(Frequency())))),
      clients_(engine.links().add_family("file-system clients", client_resource(storage))),
      windows_(engine.links().add_family("requests in flight", in_flight_resource(storage))),
      slots_(engine),
      latency_({tier.path + "latency", subsystem::storage,
                "a thread waits for the latency of its reads and writes",
                set_option(tier.path + "latency", tier.latency / 2)}),
      slot_time_(in_flight_resource(storage)),
      busy_(tier.count),
      streams_(tier.count) {}

Links::Family& Targets::family(const std::string& name, std::string_view key, const std::string& subject) {
  return engine_.links().add_family(name,
                                    {tier_.path + std::string(key), subsystem::storage,
                                     fmt::format("the busiest {} {}", tier_.noun, subject), tier_.more});
}

double Targets::speed_of(int target) const {
  const auto slow = tier_.slow.find(target);
  return tier_.free_share * (slow == tier_.slow.end() ? 1 : slow->second);
}

// A cache merges the strided writes of a node into whole requests.
double Targets::requests_per_target(const Call& call, const Spread& spread) const {
  const bool is_merged = call.writes && !call.is_awaited && !call.is_scattered;
  return std::max(std::ceil(spread.bytes / storage_.request_size),
                  is_merged ? 1 : calls_per_target(call, spread));
}

// The bytes that a target moves for each byte of the call.
double Targets::cost_of(const Call& call, const Spread& spread) const {
  if (!call.writes) return 1;
  return spread.slowdown * tier_.redundancy.cost_of_write(spread.bytes / requests_per_target(call, spread));
}

void Targets::add_target(int target, bool writes, double share, Route& route) {
  const double speed = speed_of(target);
  route.add(writes ? writes_.at(target, tier_.write * speed) : reads_.at(target, tier_.read * speed), share);
  route.add(reads_and_writes_.at(target, std::max(tier_.read, tier_.write) * speed), share);
  (writes ? has_written_ : has_read_) = true;
  // With traffic in one direction only, the combined limit is no tighter than that direction's limit.
  reads_and_writes_.resource().is_reported = tier_.seek > Seconds() || (has_read_ && has_written_);
}

void Targets::add_to_route(const Call& call, const Spread& spread, double share, Route& route) {
  share /= static_cast<double>(spread.targets.size());
  for (const int target : spread.targets) {
    add_target(target, call.writes, share * cost_of(call, spread), route);
    network_.add_server_link(tier_.first_server + target % tier_.servers, call.writes, share, route);
  }
}

Bandwidth Targets::rate_of_route() const {
  Bandwidth rate = Bandwidth::infinite();
  for (const auto& hop : route_.hops) rate = std::min(rate, engine_.links()[hop.link].capacity / hop.share);
  return rate;
}

// The streams to a spread's targets are merged into one flow, which has the priority of all of them together.
// A stream leaves a target idle while its requests are elsewhere, so n streams get n / (n + target's rate /
// stream's rate) of the target's rate.
void Targets::find_route(const Client& client, const Call& call, const Spread& spread) {
  const auto count = static_cast<double>(spread.targets.size());
  const Bandwidth rate = call.writes ? tier_.write : tier_.read;
  const double cost = cost_of(call, spread);
  const Bytes window = storage_.request_size * storage_.client.in_flight;
  Bandwidth rate_to_one_target;
  route_.clear();
  for (const int target : spread.targets) {
    const double idle = tier_.stream_rate ? rate / *tier_.stream_rate / streams_[target] : 0;
    if (!spread.is_in_cache) add_target(target, call.writes, (cost + idle) / count, route_);
    Seconds latency = spread.is_in_cache ? Seconds() : tier_.latency;
    if (!is_local()) {
      latency += network_.add_storage_path(client.endpoint, tier_.first_server + target % tier_.servers,
                                           call.writes, 1 / count / storage_.link_efficiency, route_) *
                 2;
      if (window / latency < rate && spread.bytes / call.calls > storage_.request_size)
        route_.add(windows_.at(static_cast<std::size_t>(client.endpoint.node) * tier_.count + target,
                               window / latency),
                   1 / count);
    }
    route_.latency = std::max(route_.latency, latency);
    if (call.calls > 1 && target == spread.targets.front()) rate_to_one_target = rate_of_route() / count;
  }
  route_.priority = count;
  if (is_local()) return;
  if (const auto& limit = storage_.client.bandwidth) route_.add(clients_.at(client.endpoint.node, *limit));
  route_.merge_repeated_links();
  if (!call.is_awaited) return;
  Bandwidth cap = call.is_gpu_direct ? Bandwidth::infinite() : storage_.client.rate;
  // The calls of a run go one after another, so they use only a few targets at a time.
  if (call.calls > 1) cap = std::min(cap, rate_to_one_target * objects_per_call(spread.layout, call.each()));
  route_.cap = cap * (spread.bytes * count / call.bytes);
}

// Starts flows for the IOPS limit and for seeks.
void Targets::send_requests(const Call& call, const Spread& spread, Seconds latency, Latch& parts,
                            FlowOwner owner) {
  if (spread.is_in_cache) return;
  const auto count = static_cast<double>(spread.targets.size());
  const double requests = requests_per_target(call, spread);
  const double at_once = call.is_awaited && call.calls > 1 ? objects_per_call(spread.layout, call.each()) *
                                                                 (spread.bytes * count / call.bytes)
                                                           : HUGE_VAL;
  const auto send = [&](Links::Family& links, Bandwidth rate, Bytes bytes_per_target) {
    route_.clear();
    for (const int target : spread.targets) route_.add(links.at(target, rate * speed_of(target)), 1 / count);
    route_.merge_repeated_links();
    route_.latency = latency;
    route_.priority = count;
    route_.cap = rate * at_once;
    engine_.transfer(engine_.now(), route_, bytes_per_target * count, parts.hold(), owner);
  };
  if (tier_.iops)
    send(requests_, one_request * *tier_.iops,
         one_request * requests * (cost_of(call, spread) / spread.slowdown));
  if (tier_.seek == Seconds()) return;
  const bool is_contended =
      std::ranges::any_of(spread.targets, [&](int target) { return busy_[target] > 1; });
  const Bandwidth fastest = std::max(tier_.read, tier_.write);
  const double seeks = is_contended || !call.is_consecutive() ? requests : call.follows_on ? 0 : 1;
  send(reads_and_writes_, fastest, fastest * tier_.seek * seeks);
}

void Targets::count_call(const Call& call, const Spread& spread, int change) {
  if (tier_.seek == Seconds() && !tier_.stream_rate) return;
  for (const int target : spread.targets) {
    busy_[target] += change;
    streams_[target] =
        busy_[target] == 0 ? 0 : streams_[target] + change * call.streams * (spread.bytes / call.bytes);
  }
}

// The targets' rates depend on the number of their streams, so a long transfer looks at that number several
// times.
Task Targets::send_data(Client client, Call call, Spread spread, Bytes bytes) {
  const auto slices = static_cast<int>(std::clamp(spread.bytes / storage_.request_size / 4, 1.0, 8.0));
  for (int slice = 0; slice < slices; ++slice) {
    find_route(client, call, spread);
    route_.latency = {};
    Latch sent;
    engine_.transfer(engine_.now(), route_, bytes / slices, sent.hold(), client.owner);
    co_await sent;
  }
}

// With one connection, a request crosses the network while the earlier ones are served, so its wait shortens
// its latency.
Task Targets::move(Client client, Call call, Spread spread, bool is_first) {
  const bool has_connection = storage_.kind.connections == ConnectionPolicy::one_per_target;
  const bool takes_slot = !is_local() && spread.targets.size() == 1;
  const Quotas::Claim slot{
      key_of(client.endpoint.node, spread.targets.front(), has_connection && call.writes), 1,
      has_connection ? 1.0 : storage_.client.in_flight};
  const Seconds requested_at = engine_.now();
  if (takes_slot && !slots_.try_take(slot)) co_await slots_.take(slot);
  const Seconds waited = engine_.now() - requested_at;

  count_call(call, spread, 1);
  find_route(client, call, spread);
  if (call.is_awaited)
    route_.latency =
        (route_.latency + delay_of_slowest(tier_, objects_per_call(spread.layout, call.each()))) * call.calls;
  if (has_connection) route_.latency = std::max(Seconds(), route_.latency - waited);
  const Seconds latency = route_.latency;
  if (call.is_awaited && is_first) latency_.add(client.thread, client.rank, engine_.now(), latency);
  if (waited > Seconds() && !has_connection) slot_time_.add(client.endpoint.node, latency / slot.limit);
  Bytes bytes = spread.bytes * static_cast<double>(spread.targets.size());
  const bool is_shaped = takes_slot && has_connection && storage_.link_burst > Bytes();
  if (is_shaped) {
    const double calls = call.is_awaited ? calls_per_target(call, spread) : 1;
    bytes -= shapers_[slot.key].spend(bytes / calls, engine_.now() + latency, rate_of_route(),
                                      storage_.link_burst) *
             calls;
  }

  Latch parts;
  if (!tier_.stream_rate) engine_.transfer(engine_.now(), route_, bytes, parts.hold(), client.owner);
  send_requests(call, spread, latency, parts, client.owner);
  if (tier_.stream_rate) {
    co_await Pause(engine_, latency);
    co_await send_data(client, call, spread, bytes);
  }
  co_await parts;
  count_call(call, spread, -1);
  if (is_shaped) shapers_[slot.key].become_idle(engine_.now());
  if (takes_slot) slots_.give_back(slot.key, slot.amount);
}

void Targets::add_bottlenecks(Bottlenecks& bottlenecks) const {
  bottlenecks.push_back(latency_.bottleneck());
  bottlenecks.push_back(slot_time_.bottleneck());
}

}  // namespace forerun::model
