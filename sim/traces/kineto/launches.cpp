#include "traces/kineto/launches.hpp"

namespace forerun::traces::kineto {
namespace {

using ByCorrelation = ExternalSorter<Activity, ByField<&Activity::correlation>>;

struct Queueing : Period {
  StreamNumber stream = 0;
  Seconds since;  // when the launch call returned
  Location where;
};

// Scans records in the order of a field, and finds the last record that has a given value in it.
template <auto Field, class Records>
class Lookup {
 public:
  using Record = std::remove_cvref_t<decltype(*std::declval<Records>().read())>;

  explicit Lookup(Records& records) : reader_(records.read()) {}

  // Keys must not decrease from call to call. A missing record is returned as a default one.
  Record at(std::int64_t key) {
    for (; reader_ && (*reader_).*Field <= key; ++reader_) last_record_ = *reader_;
    return last_record_.*Field == key ? last_record_ : Record();
  }

 private:
  typename Records::Reader reader_;
  Record last_record_;
};

// An operator's work is assigned to its longest kernel. Its other kernels only prepare or clean up.
void join_operators(Profile& profile, ByCorrelation& activities) {
  Lookup<&Operator::operation, decltype(profile.operators)> operators(profile.operators);
  std::optional<std::int64_t> previous;
  for (auto stamped = profile.activities.read(); stamped; ++stamped) {
    Activity activity = profile.with_times(*stamped);
    const auto owner = operators.at(activity.operation);
    if (std::exchange(previous, activity.operation) != activity.operation &&
        activity.kind == Activity::Kind::kernel)
      activity.work = owner.work;
    if (activity.communication.group == nullptr) activity.communication = owner.communication;
    activities.add(activity);
  }
}

void join_synchronisations(Profile& profile, Launches& launches) {
  Lookup<&Synchronisation::correlation, decltype(profile.synchronisations)> synchronisations(
      profile.synchronisations);
  for (auto stamped = profile.calls.read(); stamped; ++stamped) {
    Call call = profile.with_times(*stamped);
    call.synchronisation = synchronisations.at(call.correlation);
    launches.calls.add(call);
  }
}

// An activity is launched by the first call that has its correlation. An activity without a call was launched
// before the profile began if its correlation is lower than any call's, and it runs before the launched
// activities of its stream.
void join_calls(Profile& profile, ByCorrelation& activities, Launches& launches,
                InTimeOrder<Queueing>& queues) {
  auto call = profile.calls.read();
  const auto first = call ? call->correlation : std::numeric_limits<std::int64_t>::max();
  std::map<StreamNumber, Seconds> first_starts;  // of launched activities
  ExternalSorter<Activity, InsertionOrder> without_call;
  for (auto activity = activities.read(); activity; ++activity) {
    while (call && call->correlation < activity->correlation) ++call;
    Period call_period;
    if (call && call->correlation == activity->correlation) {
      call_period = profile.period_of(call->stamp);
      launches.launched.add({*activity, call_period.start, call->where.line});
      Seconds& start = first_starts.try_emplace(activity->stream, activity->start).first->second;
      start = std::min(start, activity->start);
    } else {
      without_call.add(*activity);
    }
    queues.add({*activity, activity->stream, call_period.end, activity->where});
  }
  for (auto activity = without_call.read(); activity; ++activity) {
    const auto start = first_starts.find(activity->stream);
    const bool is_earlier =
        activity->correlation < first && (start == first_starts.end() || activity->start <= start->second);
    (is_earlier ? launches.earlier : launches.unlaunched).add(*activity);
  }
}

Seconds mean_gap(InTimeOrder<Queueing>& queues) {
  std::map<StreamNumber, Seconds> ends;
  Seconds sum;
  double count = 0;
  for (auto activity = queues.read(); activity; ++activity) {
    const Seconds before = std::exchange(ends[activity->stream], activity->end);
    if (before <= activity->since || activity->start - before >= max_reaction_time) continue;
    sum += activity->start - before;
    ++count;
  }
  return std::max(sum, Seconds()) / std::max(count, 1.0);
}

void order_memory(Profile& profile, Launches& launches) {
  std::optional<std::int64_t> previous;
  Bytes resident;
  for (auto stamped = profile.memory.read(); stamped; ++stamped) {
    const MemoryChange change = profile.with_times(*stamped);
    launches.memory.add(change);
    if (std::exchange(previous, change.address) == change.address || change.bytes >= Bytes()) continue;
    launches.inherited.add(change);
    resident += change.bytes;
  }
  if (const auto first = launches.memory.read()) resident += first->total - first->bytes;
  launches.resident = std::max(resident, Bytes());
}

}  // namespace

Launches::Launches(Profile& profile)
    : states_synchronisations(!profile.synchronisations.empty()), host_end(profile.host_end) {
  ByCorrelation activities;
  InTimeOrder<Queueing> queues;
  join_operators(profile, activities);
  join_synchronisations(profile, *this);
  join_calls(profile, activities, *this, queues);
  gap = mean_gap(queues);
  order_memory(profile, *this);
}

}  // namespace forerun::traces::kineto
