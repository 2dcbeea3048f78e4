#include "model/storage/server/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "result/remedy.hpp"

namespace forerun::model {
namespace {

// A target's requests flow on a link of their own, on which each counts as a byte.
constexpr Bytes one_request{1};

std::string name_of_both(const TargetSettings& targets) {
  return targets.noun + " reads and writes together";
}

Resource client_resource(Bandwidth rate) {
  const std::string path = "platform.storage.client.bandwidth";
  return {path, "storage", "the busiest node's file-system client moves its limit of " + to_string(rate),
          set_option(path, rate * 2)};
}

Resource in_flight_resource(const StorageSettings& storage) {
  const std::string path = "platform.storage.client.in_flight";
  return {path, "storage",
          fmt::format("a call has only {} of {} in flight to a target",
                      counted(storage.client.in_flight, "request"), to_string(storage.request_size)),
          set_option(path, 2 * storage.client.in_flight)};
}

}  // namespace

Targets::Targets(const TargetSettings& own, const StorageSettings& storage, FlowEngine& engine,
                 Network& network)
    : own_(own),
      storage_(storage),
      engine_(engine),
      network_(network),
      reads_(family(own.noun + " reads", "read",
                    "reads at its limit of " + to_string(own.read * own.free_share))),
      writes_(family(own.noun + " writes", "write",
                     "writes at its limit of " + to_string(own.write * own.free_share))),
      both_(own.seek > Seconds() ? family(own.noun + " time", "seek",
                                          "moves data, and seeks for " + to_string(own.seek) + " a request")
                                 : family(name_of_both(own), own.read > own.write ? "read" : "write",
                                          "moves " + to_string(std::max(own.read, own.write)) +
                                              " of reads and writes together")),
      requests_(family(own.noun + " requests", "iops",
                       "serves its limit of " + to_string(own.iops.value_or(Frequency())))),
      clients_(engine.links().add_family("file-system clients",
                                         client_resource(storage.client.bandwidth.value_or(Bandwidth())))),
      in_flight_(engine.links().add_family("requests in flight", in_flight_resource(storage))),
      latency_({own.path + "latency", "storage", "a rank waits out the latency of its reads and writes",
                set_option(own.path + "latency", own.latency / 2)}),
      busy_(own.count) {}

Links::Family& Targets::family(const std::string& name, std::string_view figure, const std::string& subject) {
  return engine_.links().add_family(name, {own_.path + std::string(figure), "storage",
                                           fmt::format("the busiest {} {}", own_.noun, subject), own_.more});
}

double Targets::speed_of(int target) const {
  const auto slow = own_.slow.find(target);
  return own_.free_share * (slow == own_.slow.end() ? 1 : slow->second);
}

// The streams to a spread's targets are one flow, with the weight of them all.
void Targets::find_route(const Client& client, const Call& call, const Spread& spread) {
  const auto count = static_cast<double>(spread.targets.size());
  route_.clear();
  for (const int target : spread.targets) {
    const double speed = speed_of(target);
    route_.add(call.writes ? writes_.at(target, own_.write * speed) : reads_.at(target, own_.read * speed),
               1 / count);
    route_.add(both_.at(target, std::max(own_.read, own_.write) * speed), 1 / count);
    const Seconds one_way =
        is_local() ? Seconds()
                   : network_.add_storage_path(client.endpoint, own_.first_server + target % own_.servers,
                                               call.writes, 1 / count / storage_.link_efficiency, route_);
    route_.latency = std::max(route_.latency, one_way * 2 + own_.latency);
  }
  route_.priority = count;
  if (is_local()) return;
  if (const auto& rate = storage_.client.bandwidth) route_.add(clients_.at(client.endpoint.node, *rate));
  route_.merge_repeated_links();
  route_.cap = storage_.client.rate * (spread.bytes * count / call.bytes);
  const Bytes window = storage_.request_size * storage_.client.in_flight;
  if (spread.bytes > window && window / route_.latency < (call.writes ? own_.write : own_.read))
    in_flight_.cap(route_, window * count / route_.latency, client.rank);
}

// What a shaped link could have sent in its pause, up to the burst, takes no time.
Bytes Targets::spend_tokens(Connection& connection, Bytes bytes) const {
  Bandwidth rate = Bandwidth::infinite();
  for (const auto& hop : route_.hops) rate = std::min(rate, engine_.links()[hop.link].capacity / hop.share);
  const Seconds pause = engine_.now() + route_.latency - connection.idle_since;
  connection.tokens = std::min(storage_.link_burst, connection.tokens + rate * pause);
  const Bytes at_once = std::min(bytes, connection.tokens);
  connection.tokens -= at_once;
  return at_once;
}

// Their latency and priority are those of the data.
void Targets::add_requests(const Call& call, const Spread& spread, Latch& parts) {
  const auto count = static_cast<double>(spread.targets.size());
  const double requests = std::ceil(spread.bytes / storage_.request_size);
  const auto send = [&](Bytes each) {
    route_.merge_repeated_links();
    engine_.transfer(engine_.now(), route_, each * count * call.times, parts.hold());
  };
  route_.cap = Bandwidth::infinite();
  route_.capped_by = Route::unnamed;
  if (own_.iops) {
    route_.hops.clear();
    for (const int target : spread.targets)
      route_.add(requests_.at(target, one_request * *own_.iops * speed_of(target)), 1 / count);
    send(one_request * requests);
  }
  if (own_.seek == Seconds()) return;
  const bool has_company = std::ranges::any_of(spread.targets, [&](int target) { return busy_[target] > 1; });
  const Bandwidth fastest = std::max(own_.read, own_.write);
  route_.hops.clear();
  for (const int target : spread.targets) route_.add(both_.at(target, fastest * speed_of(target)), 1 / count);
  send(fastest * own_.seek * (has_company ? requests : call.follows_on ? 0 : 1));
}

Task Targets::move(Client client, Call call, Spread spread, bool waits) {
  (call.writes ? has_written_ : has_read_) = true;
  const auto turn = std::make_shared<Latch>();
  const Callback end_turn = turn->hold();
  const Seconds asked_at = engine_.now();
  Connection* connection = nullptr;
  if (storage_.kind.has_plain_client && !is_local() && spread.targets.size() == 1) {
    connection = &connections_[key_of(client.endpoint.node, spread.targets.front(), call.writes)];
    const auto before = std::exchange(connection->latest, turn);
    if (before) co_await *before;
  }
  const auto count_calls = [&](int more) {
    if (own_.seek == Seconds()) return;
    for (const int target : spread.targets) busy_[target] += more;
  };
  count_calls(1);
  find_route(client, call, spread);
  route_.latency = std::max(Seconds(), route_.latency * call.times - (engine_.now() - asked_at));
  if (waits) latency_.add(client.rank, route_.latency);
  Bytes bytes = spread.bytes * static_cast<double>(spread.targets.size());
  if (connection != nullptr) bytes -= spend_tokens(*connection, bytes);
  Latch parts;
  engine_.transfer(engine_.now(), route_, bytes * call.times, parts.hold());
  add_requests(call, spread, parts);
  co_await parts;
  count_calls(-1);
  if (connection != nullptr) connection->idle_since = engine_.now();
  end_turn();
}

void Targets::fill(NodeIndex node, Bytes more, const Location& where, std::string_view what) {
  const Bytes filled = filled_[is_local() ? node : 0] += more;
  if (filled <= own_.size) return;
  throw Conflict(
      where,
      fmt::format("with {}, {} would hold {}, and {}size is {}", what,
                  is_local() ? fmt::format("the scratch disk of node {}", node) : "the burst buffer",
                  to_string(filled), own_.path, to_string(own_.size)),
      is_local() ? "stage: share or stage: patches needs less room" : "");
}

void Targets::refine(std::vector<Bottleneck>& bottlenecks) const {
  if (has_read_ && has_written_) return;
  std::erase_if(bottlenecks,
                [&](const Bottleneck& limit) { return limit.resource.equipment == name_of_both(own_); });
}

}  // namespace forerun::model
