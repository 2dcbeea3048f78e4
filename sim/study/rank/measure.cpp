#include "study/rank/measure.hpp"

#include <algorithm>

#include "core/statistics.hpp"

namespace forerun::study {
namespace {

constexpr Parameter<double> work{"work", required, "", positive};

Prediction mean_of(const std::vector<Prediction>& repeats) {
  Prediction mean = repeats.front();
  mean.warnings = mean.notes = {};
  const auto average = [&](auto time_in) {
    Seconds sum;
    for (const auto& repeat : repeats) sum += time_in(repeat);
    time_in(mean) = sum / static_cast<double>(repeats.size());
  };
  average([](auto& prediction) -> auto& { return prediction.time; });
  for (const auto category : Breakdown::categories) {
    average([&](auto& prediction) -> decltype(auto) { return prediction.breakdown[category]; });
  }
  for (std::size_t job = 0; job < mean.jobs.size(); ++job) {
    for (const auto field : {&JobResult::wait, &JobResult::time, &JobResult::alone}) {
      average([&](auto& prediction) -> auto& { return prediction.jobs[job].*field; });
    }
  }
  if (auto& interval = mean.interval) {
    const double factor = mean.time / repeats.front().time;
    interval = {interval->low * factor, interval->high * factor};
  }
  return mean;
}

void sum_applications(Row& row, const Study& study) {
  std::vector<double> by_seed(row.applications.front().times.size());
  Interval total_interval;
  for (std::size_t i = 0; i < row.applications.size(); ++i) {
    const auto& result = row.applications[i];
    const double weight = study.applications[i].weight;
    row.time += result.mean.time * weight;
    const auto [low, high] = result.mean.interval.value_or(Interval{result.mean.time, result.mean.time});
    total_interval = {total_interval.low + low * weight, total_interval.high + high * weight};
    row.is_calibrated |= result.mean.is_calibrated;
    row.energy += result.energy * weight;
    for (const auto category : Breakdown::categories)
      row.breakdown[category] += result.mean.breakdown[category] * weight;
    for (std::size_t seed = 0; seed < by_seed.size(); ++seed)
      by_seed[seed] += result.times[seed].value() * weight;
  }
  if (total_interval.low < total_interval.high) row.interval = total_interval;
  row.time_of_first_seed = Seconds(by_seed.front());
  if (by_seed.size() > 1) row.spread = standard_deviation(by_seed) / mean(by_seed);
}

}  // namespace

void measure(Row& row, const std::vector<Predictions>& applications, const Study& study, Designs& designs) {
  for (std::size_t i = 0; i < applications.size(); ++i) {
    const auto& [alone, when_full] = applications[i];
    for (const auto* repeats : {&alone, &when_full}) {
      const auto failure = std::ranges::find_if(
          *repeats, [](const Prediction& prediction) { return prediction.status != Status::ok; });
      if (failure != repeats->end()) return mark_failed(row, *failure, study, i);
    }
    auto& result = row.applications[i];
    result.mean = mean_of(alone);
    for (const auto& repeat : alone) result.times.push_back(repeat.time);
    for (const auto& repeat : when_full)
      result.times_when_full.push_back(repeat.time + repeat.buffer_drain());
    if (!when_full.empty()) {
      result.copies = when_full.front().jobs.front().copies;
      result.cause_when_full = when_full.front().cause;
    }
    result.work = evaluate_work(study, designs, row.point, i, result.mean);
    const double share =
        static_cast<double>(result.mean.nodes.used) / static_cast<double>(result.mean.nodes.available);
    result.energy = row.power.value_or(Watts()) * result.mean.time * share;
  }
  row.status = Status::ok;
  sum_applications(row, study);
}

void scale(Predictions& predictions, double factor) {
  for (auto* repeats : {&predictions.alone, &predictions.when_full}) {
    for (auto& prediction : *repeats) {
      prediction.time = prediction.time * factor;
      for (const auto category : Breakdown::categories)
        prediction.breakdown[category] = prediction.breakdown[category] * factor;
      if (prediction.interval)
        prediction.interval = {prediction.interval->low * factor, prediction.interval->high * factor};
    }
  }
}

double evaluate_work(const Study& study, Designs& designs, const Point& point, std::size_t application,
                     const Prediction& run) {
  const auto& expression = study.applications[application].work;
  if (expression.is_null()) return run.own_work().value_or(1);
  return designs.inputs(point, application)
      .evaluate(expression, work, {{"ranks", run.ranks}, {"nodes", run.nodes.used}});
}

void mark_failed(Row& row, const Prediction& failure, const Study& study, std::size_t application) {
  row.status = failure.status;
  row.reason = study.applications.size() > 1 ? study.applications[application].name + ": " + failure.reason
                                             : failure.reason;
}

}  // namespace forerun::study
