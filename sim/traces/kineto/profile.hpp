// One rank's profile as it is read. Its events come in any order, so each kind is kept in the order in which
// it is joined to the others.
#pragma once

#include <filesystem>
#include <list>
#include <map>
#include <optional>
#include <set>

#include "core/containers/external_sorter.hpp"
#include "traces/kineto/events.hpp"
#include "traces/trace_warnings.hpp"

namespace forerun::traces::kineto {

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

// Orders by operator, with each operator's longest kernel first.
struct ByOperator {
  static auto key(const Stamped<Activity>& one) {
    return std::tuple(one.operation, one.kind, -one.stamp.length, one.stamp.start);
  }
  bool operator()(const auto& one, const auto& other) const { return key(one) < key(other); }
};

struct Profile {
  // Events that are skipped or repaired are counted in `trace_warnings`.
  Profile(const std::filesystem::path& path, TraceWarnings& trace_warnings);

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
  std::map<std::int64_t, std::string> devices;
  std::set<std::int64_t> used_devices;
  double origin = HUGE_VAL;
  Seconds host_end;
  Seconds end;

  std::set<std::string, std::less<>> names;
  std::list<Group> groups;

  ExternalSorter<Stamped<Call>, ByFieldAndStamp<&Call::correlation>> calls;
  ExternalSorter<Synchronisation, ByField<&Synchronisation::correlation>> synchronisations;
  ExternalSorter<Stamped<Activity>, ByOperator> activities;
  ExternalSorter<Operator, ByField<&Operator::operation>> operators;
  ExternalSorter<Stamped<MemoryChange>, ByFieldAndStamp<&MemoryChange::address>> memory;
};

}  // namespace forerun::traces::kineto
