// Turns the messages between a leader and its followers into a work queue.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/text.hpp"
#include "scale/rules/queues.hpp"
#include "scale/rules/step.hpp"

namespace forerun::scale {
namespace {

struct RankSegment {
  Point point;
  const QueueSegment* segment;
};

// Holds the segments of all ranks in one instance of the step.
using SegmentGroup = std::vector<RankSegment>;

class SegmentFitter {
 public:
  explicit SegmentFitter(const StepData& data) : data_(data) {
    for (const auto& instance : data.instances) {
      SegmentGroup group;
      for (const EventRef place : instance.event_refs())
        group.push_back(
            {instance.at(place.rank),
             &data.trace_set().runs[instance.point.run].segments[data.event(instance, place).peer]});
      if (!group.empty()) groups_.push_back(std::move(group));
    }
  }

  Step queue(const std::function<Step(const EventType&)>& local_step) {
    for (auto& group : groups_) {
      const auto busiest = std::ranges::max_element(group, {}, [](const RankSegment& one) {
        return one.segment->sent.size() + one.segment->senders.size();
      });
      std::iter_swap(group.begin(), busiest);
    }
    const QueueSegment& leader = *groups_.back().front().segment;
    // A follower's last message from the leader tells it to stop.
    const auto count_jobs = [](const SegmentGroup& group) {
      return std::max(1.0,
                      static_cast<double>(std::ssize(group.front().segment->sent) - std::ssize(group) + 1));
    };
    const auto stop_bytes = [](const SegmentGroup& group) {
      std::map<Rank, double> last;
      for (const auto& message : group.front().segment->sent) last[message.to] = message.bytes;
      return std::accumulate(last.begin(), last.end(), 0.0,
                             [](double sum, const auto& one) { return sum + one.second; });
    };
    const auto count_followers = [](const SegmentGroup& group) {
      return std::max(1.0, static_cast<double>(group.size() - 1));
    };
    const Rank rank = groups_.back().front().point.rank;
    Step step{.action = queue_action};
    step.keys = {
        {"jobs", fit_statistic(count_jobs)},
        {"leader", rank == 0                                           ? "0"
                   : rank + 1 == data_.trace_set().runs.back().ranks() ? "ranks - 1"
                                                                       : fmt::format("{} % ranks", rank)},
        {"first", leader.begins_with_send ? "leader" : "follower"},
        {"request", fit_statistic([](const SegmentGroup& group) {
           const QueueSegment& leader_segment = *group.front().segment;
           return (sum_of(group, total_bytes) - total_bytes(leader_segment)) /
                  std::max(1.0, static_cast<double>(leader_segment.senders.size()));
         })},
        {"reply", fit_statistic([&](const SegmentGroup& group) {
           return (total_bytes(*group.front().segment) - stop_bytes(group)) / count_jobs(group);
         })},
        {"stop", fit_statistic(
                     [&](const SegmentGroup& group) { return stop_bytes(group) / count_followers(group); })}};
    for (const auto quantity : {Work::time, Work::flops}) {
      const auto per_request = fit_statistic([&](const SegmentGroup& group) {
        const QueueSegment& leader_segment = *group.front().segment;
        return total_work(leader_segment).quantities[quantity] /
               std::max(1.0, static_cast<double>(leader_segment.senders.size()));
      });
      if (per_request != "0")
        step.keys.emplace_back(quantity == Work::time ? "leader_time" : "leader_flops", per_request);
    }
    add_locals(step.body, count_jobs, local_step);
    auto followers = groups_;
    for (auto& group : followers) group.erase(group.begin());
    auto keys = fit_work_keys(followers, [](const RankSegment& member) {
      auto jobs = member.segment->work;  // the compute after the last message is added to the last job
      if (jobs.size() > 1) jobs[jobs.size() - 2].add(jobs.back());
      return std::vector(jobs.begin() + (member.segment->begins_with_send ? 1 : 0),
                         jobs.end() - (jobs.size() > 1 ? 1 : 0));
    });
    step.body.push_back({.action = "compute", .keys = keys.empty() ? KeyValues{{"time", "0"}} : keys});
    return step;
  }

  // Returns whether messages go both ways between a leader and its followers.
  bool is_answered() const {
    return std::ranges::all_of(groups_.back(),
                               [](const RankSegment& one) { return !one.segment->senders.empty(); }) &&
           groups_.back().size() > 1;
  }

 private:
  static double total_bytes(const QueueSegment& segment) {
    return std::accumulate(segment.sent.begin(), segment.sent.end(), 0.0,
                           [](double sum, const auto& one) { return sum + one.bytes; });
  }

  static Work total_work(const QueueSegment& segment) {
    Work total;
    for (const auto& work : segment.work) total.add(work);
    return total;
  }

  template <class QuantityOf>
  static double sum_of(const SegmentGroup& group, QuantityOf quantity_of) {
    double sum = 0;
    for (const auto& member : group) sum += static_cast<double>(quantity_of(*member.segment));
    return sum;
  }

  std::string fit_statistic(const std::function<double(const SegmentGroup&)>& statistic) const {
    std::vector<Sample> samples;
    samples.reserve(groups_.size());
    for (const auto& group : groups_) samples.push_back({group.front().point, statistic(group)});
    StepContext without_trend =
        data_.context;  // the iterations differ by chance, which must not be fitted as a trend
    without_trend.grows.assign(without_trend.grows.size(), false);
    return fit_quantity(samples, without_trend, RankSpread::ignored, data_.evaluator).text;
  }

  KeyValues fit_work_keys(const std::vector<SegmentGroup>& groups,
                          const std::function<std::vector<Work>(const RankSegment&)>& intervals_of) const {
    std::array<std::vector<Sample>, 3> samples;
    Work total;
    for (const auto& group : groups) {
      for (const auto& member : group) {
        for (const auto& work : intervals_of(member)) {
          total.add(work);
          for (std::size_t i = 0; i < samples.size(); ++i)
            samples[i].push_back({member.point, work.quantities[i]});
        }
      }
    }
    return as_measured(work_keys(samples, data_.context, data_.evaluator), total);
  }

  // Adds a step for each type of local call that followers make, with its mean count per job and its mean
  // size.
  void add_locals(std::vector<Step>& body, const std::function<double(const SegmentGroup&)>& count_jobs,
                  const std::function<Step(const EventType&)>& local_step) const {
    Numbering<int> event_types;
    for (const auto& member : groups_.back()) {
      for (const auto& event : member.segment->locals) event_types.number_of(event.type);
    }
    for (int i = 0; i < event_types.size(); ++i) {
      const EventType& type = data_.trace_set().symbols.event_types[event_types[i]];
      const auto total = [&](const SegmentGroup& group, int quantity) {
        return sum_of(group, [&](const QueueSegment& segment) {
          double sum = 0;
          for (const auto& event : segment.locals)
            sum += event.type != event_types[i] ? 0 : quantity == none ? 1 : event.quantities.at(quantity);
          return sum;
        });
      };
      Step step = local_step(type);
      step.repeat =
          fit_statistic([&](const SegmentGroup& group) { return total(group, none) / count_jobs(group); }) +
          " + random";
      for (int quantity = 0; quantity < std::ssize(type.quantities); ++quantity) {
        const auto mean = fit_statistic([&](const SegmentGroup& group) {
          return total(group, quantity) / std::max(1.0, total(group, none));
        });
        step.keys.emplace_back(
            type.quantities[quantity],
            type.quantities[quantity] == "gpu" || type.has_shape() ? "round(" + mean + ")" : mean);
      }
      body.push_back(std::move(step));
    }
  }

  const StepData& data_;
  std::vector<SegmentGroup> groups_;
};

}  // namespace

std::optional<Step> queue_step(const StepData& data,
                               const std::function<Step(const EventType&)>& local_step) {
  SegmentFitter fitter(data);
  return fitter.is_answered() ? std::optional(fitter.queue(local_step)) : std::nullopt;
}

}  // namespace forerun::scale
