// One rank's profile as it is read. Its events come in any order, so each kind is kept in the order in which
// it is joined to the others.
#pragma once

#include <cmath>
#include <list>
#include <map>
#include <optional>
#include <set>

#include "core/containers/external_sorter.hpp"
#include "traces/profiles/events.hpp"

namespace forerun::traces::profiles {

// A time as the file gives it, in microseconds. The profile's start is known only after the whole file is
// read.
struct Stamp {
  double start = 0;
  double length = 0;
};

template <class Event>
struct Stamped : Event {
  Stamp stamp;
};

// Orders by a field, and then by time.
template <auto Field>
struct ByFieldAndStamp {
  bool operator()(const auto& one, const auto& other) const {
    return std::pair(one.*Field, one.stamp.start) < std::pair(other.*Field, other.stamp.start);
  }
};

// Orders by thread and time, with each range before the ranges that it contains.
struct OutermostFirst {
  static auto key(const auto& one) { return std::tuple(one.thread, one.stamp.start, -one.stamp.length); }
  bool operator()(const auto& one, const auto& other) const { return key(one) < key(other); }
};

// A profiler's reader fills this.
struct Profile {
  explicit Profile(const Location& file) : where(file) {}

  // Stores the name or the sizes, and returns a view that lives as long as the profile.
  std::string_view intern(std::string_view name) { return *names.emplace(name).first; }
  std::span<const Bytes> intern(std::vector<Bytes> blocks) {
    return *block_lists.insert(std::move(blocks)).first;
  }

  // Makes the profile cover an event. Every event that has a duration must be passed.
  void include(Stamp stamp, bool is_on_host) {
    origin = std::min(origin, stamp.start);
    const auto keep_later = [&](std::optional<Stamp>& kept) {
      if (!kept || stamp.start - kept->start > kept->length - stamp.length) kept = stamp;
    };
    keep_later(last);
    if (is_on_host) keep_later(last_on_host);
  }

  Seconds end_of(const std::optional<Stamp>& stamp) const {
    return stamp ? period_of(*stamp).end : Seconds();
  }

  Period period_of(Stamp stamp) const {
    const Seconds start((stamp.start - origin) * 1e-6);
    return {start, start + Seconds(stamp.length * 1e-6)};
  }

  template <class Event>
  Event with_times(Stamped<Event> event) const {
    static_cast<Period&>(event) = period_of(event.stamp);
    return event;
  }

  Location where;
  std::optional<Rank> rank;
  int ranks = 1;
  std::map<std::int64_t, std::string> devices;  // the names of the GPUs that the process could use
  std::set<std::int64_t> used_devices;
  double origin = HUGE_VAL;
  std::optional<Stamp> last;  // the event that ends last
  std::optional<Stamp> last_on_host;
  std::optional<Stamp> first_barrier;    // the first MPI call that all ranks leave at the same time
  bool states_synchronisations = false;  // The profile says which event each stream waits for.

  std::set<std::string, std::less<>> names;
  std::set<std::vector<Bytes>> block_lists;
  std::list<Group> groups;
  std::vector<Group> configured_groups;  // all groups that the process has created, if the profile lists them

  ExternalSorter<Stamped<Call>, ByFieldAndStamp<&Call::correlation>> calls;
  ExternalSorter<Synchronisation, ByField<&Synchronisation::correlation>> synchronisations;
  ExternalSorter<Stamped<Activity>, ByFieldAndStamp<&Activity::correlation>> activities;
  ExternalSorter<Stamped<Operator>, OutermostFirst> operators;
  ExternalSorter<Stamped<HostCall>, InsertionOrder> host_calls;
  ExternalSorter<Stamped<MemoryChange>, ByFieldAndStamp<&MemoryChange::address>> memory;
  // Every operator and Python call that PyTorch's profiler spent time on.
  ExternalSorter<Stamp, InsertionOrder> operator_stamps;
  ExternalSorter<Stamp, InsertionOrder> python_stamps;
};

}  // namespace forerun::traces::profiles
