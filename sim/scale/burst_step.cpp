// Turns irregular messages into a work queue, or into an exchange between random ranks with the same
// statistics.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/text.hpp"
#include "scale/bursts.hpp"
#include "scale/step.hpp"

namespace forerun::scale {
namespace {

struct Member {
  Point point;
  const Burst* burst;
};

// Holds the segments of all ranks in one instance of the step.
using Meeting = std::vector<Member>;

class BurstFitter {
 public:
  explicit BurstFitter(const Site& site) : site_(site) {
    for (const auto& visit : site.visits) {
      Meeting meeting;
      for (const Place place : visit.places())
        meeting.push_back({visit.at(place.rank),
                           &site.evidence().runs[visit.point.run].bursts[site.event(visit, place).peer]});
      if (!meeting.empty()) meetings_.push_back(std::move(meeting));
    }
  }

  std::vector<Step> exchange(int seed) const {
    const auto per_rank = [&](auto amount_of) {
      return law_of([&](const Meeting& meeting) { return sum_of(meeting, amount_of) / ranks_of(meeting); });
    };
    const auto bytes = per_rank(bytes_of);
    auto messages = per_rank([](const Burst& burst) { return burst.sent.size(); });
    // Data that is divided among ever more ranks ends as one element per message, and further peers get no
    // message.
    if (const double element = element_size(); element > 0)
      messages = fmt::format("min({}, {} / {:.3g})", messages, bytes, element);
    const auto mean_rounds = per_rank([](const Burst& burst) { return burst.rounds; });
    const auto constant = parse_number(mean_rounds);
    const auto rounds = constant ? number_text(std::max(1.0, std::round(*constant)))
                                 : fmt::format("max(1, round({}))", mean_rounds);
    const auto distance = [&](double part) {
      return law_of([&](const Meeting& meeting) { return distance_below(part, meeting); });
    };
    Step loop{.repeat = rounds};
    if (const auto keys = work_of(
            meetings_, [&](const Member& member) { return std::vector{total_work(*member.burst)}; }, rounds);
        !keys.empty())
      loop.body.push_back({.verb = "compute", .keys = keys});
    loop.body.push_back({.verb = exchange_verb,
                         .keys = {{"degree", fmt::format("{} / {}", messages, rounds)},
                                  {"bytes", fmt::format("{} / max(1e-9, {})", bytes, messages)},
                                  {"spread", fmt::format("{:.2g}", spread_of_sizes())},
                                  {"near", distance(0.1)},
                                  {"far", distance(0.9)},
                                  {"seed", std::to_string(seed)}}});
    return {loop};
  }

  std::vector<Step> queue(const std::function<Step(const Form&)>& local_step) {
    for (auto& meeting : meetings_) {
      const auto busiest = std::ranges::max_element(
          meeting, {}, [](const Member& one) { return one.burst->sent.size() + one.burst->senders.size(); });
      std::iter_swap(meeting.begin(), busiest);
    }
    const Burst& leader = *meetings_.back().front().burst;
    // A follower's last message from the leader tells it to stop.
    const auto jobs_of = [](const Meeting& meeting) {
      return std::max(1.0,
                      static_cast<double>(std::ssize(meeting.front().burst->sent) - std::ssize(meeting) + 1));
    };
    const auto stop_of = [](const Meeting& meeting) {
      std::map<Rank, double> last;
      for (const auto& message : meeting.front().burst->sent) last[message.to] = message.bytes;
      return std::accumulate(last.begin(), last.end(), 0.0,
                             [](double sum, const auto& one) { return sum + one.second; });
    };
    const auto followers_of = [](const Meeting& meeting) {
      return std::max(1.0, static_cast<double>(meeting.size() - 1));
    };
    const Rank rank = meetings_.back().front().point.rank;
    Step step{.verb = queue_verb};
    step.keys = {
        {"jobs", law_of(jobs_of)},
        {"leader", rank == 0                                ? "0"
                   : rank + 1 == ranks_of(meetings_.back()) ? "ranks - 1"
                                                            : fmt::format("{} % ranks", rank)},
        {"first", leader.begins_with_send ? "leader" : "follower"},
        {"request", law_of([](const Meeting& meeting) {
           const Burst& own = *meeting.front().burst;
           return (sum_of(meeting, bytes_of) - bytes_of(own)) /
                  std::max(1.0, static_cast<double>(own.senders.size()));
         })},
        {"reply", law_of([&](const Meeting& meeting) {
           return (bytes_of(*meeting.front().burst) - stop_of(meeting)) / jobs_of(meeting);
         })},
        {"stop", law_of([&](const Meeting& meeting) { return stop_of(meeting) / followers_of(meeting); })}};
    for (const auto amount : {Work::time, Work::flops}) {
      const auto each = law_of([&](const Meeting& meeting) {
        const Burst& own = *meeting.front().burst;
        return total_work(own).amounts[amount] / std::max(1.0, static_cast<double>(own.senders.size()));
      });
      if (each != "0") step.keys.emplace_back(amount == Work::time ? "leader_time" : "leader_flops", each);
    }
    add_locals(step.body, jobs_of, local_step);
    auto followers = meetings_;
    for (auto& meeting : followers) meeting.erase(meeting.begin());
    auto keys = work_of(followers, [](const Member& member) {
      auto jobs = member.burst->work;  // the compute after the last message is added to the last job
      if (jobs.size() > 1) jobs[jobs.size() - 2].add(jobs.back());
      return std::vector(jobs.begin() + (member.burst->begins_with_send ? 1 : 0),
                         jobs.end() - (jobs.size() > 1 ? 1 : 0));
    });
    step.body.push_back({.verb = "compute", .keys = keys.empty() ? Keys{{"time", "0"}} : keys});
    return {step};
  }

  // Returns whether messages go both ways between a leader and its followers.
  bool is_answered() const {
    return std::ranges::all_of(meetings_.back(),
                               [](const Member& one) { return !one.burst->senders.empty(); }) &&
           meetings_.back().size() > 1;
  }

 private:
  static double bytes_of(const Burst& burst) {
    return std::accumulate(burst.sent.begin(), burst.sent.end(), 0.0,
                           [](double sum, const auto& one) { return sum + one.bytes; });
  }

  static Work total_work(const Burst& burst) {
    Work total;
    for (const auto& work : burst.work) total.add(work);
    return total;
  }

  template <class AmountOf>
  static double sum_of(const Meeting& meeting, AmountOf amount_of) {
    double sum = 0;
    for (const auto& member : meeting) sum += static_cast<double>(amount_of(*member.burst));
    return sum;
  }

  int ranks_of(const Meeting& meeting) const {
    return site_.evidence().runs[meeting.front().point.run].ranks();
  }

  std::string law_of(const std::function<double(const Meeting&)>& statistic) const {
    std::vector<Sample> samples;
    samples.reserve(meetings_.size());
    for (const auto& meeting : meetings_) samples.push_back({meeting.front().point, statistic(meeting)});
    Setting alike = site_.setting;  // the rounds differ by chance, which must not be fitted as a trend
    alike.grows.assign(alike.grows.size(), false);
    return fit_amount(samples, alike, Spread::ignored, site_.terms).text;
  }

  Keys work_of(const std::vector<Meeting>& meetings,
               const std::function<std::vector<Work>(const Member&)>& pieces_of,
               const std::string& divisor = "") const {
    std::array<std::vector<Sample>, 3> samples;
    for (const auto& meeting : meetings) {
      for (const auto& member : meeting) {
        for (const auto& work : pieces_of(member)) {
          for (std::size_t at = 0; at < samples.size(); ++at)
            samples[at].push_back({member.point, work.amounts[at]});
        }
      }
    }
    auto keys = work_keys(samples, site_.setting, site_.terms);
    for (auto& [key, value] : keys) {
      if (key != "jitter" && !divisor.empty()) value += " / " + divisor;
    }
    return keys;
  }

  // Returns the given quantile of the distances between senders and receivers, measured round the ring of
  // ranks.
  double distance_below(double part, const Meeting& meeting) const {
    std::vector<int> distances{1};
    for (const auto& [point, burst] : meeting) {
      for (const auto& message : burst->sent) {
        const int apart = std::abs(message.to - point.rank);
        distances.push_back(std::max(1, std::min(apart, ranks_of(meeting) - apart)));
      }
    }
    std::ranges::sort(distances);
    return distances[static_cast<std::size_t>(part * static_cast<double>(distances.size()))];
  }

  // Estimates the mean size of one data element. The element size of a round is the largest number that
  // divides all of its message sizes. Returns 0 for a program that also sends empty messages.
  double element_size() const {
    constexpr std::int64_t widest = 16;                  // the size of a complex double
    std::map<int, std::pair<std::int64_t, double>> all;  // by round: the common divisor, and the bytes
    for (const auto& member : meetings_.back()) {
      for (const auto& message : member.burst->sent) {
        if (message.bytes < 1) return 0;
        auto& [divisor, bytes] = all.try_emplace(message.round, widest, 0).first->second;
        divisor = std::gcd(divisor, std::llround(message.bytes));
        bytes += message.bytes;
      }
    }
    double elements = 0;
    for (const auto& [round, own] : all) elements += own.second / static_cast<double>(own.first);
    return all.empty() ? 0 : sum_of(meetings_.back(), bytes_of) / elements;
  }

  double spread_of_sizes() const {
    double count = 0;
    double squares = 0;
    for (const auto& member : meetings_.back()) {
      for (const auto& message : member.burst->sent) {
        ++count;
        squares += message.bytes * message.bytes;
      }
    }
    const double sum = sum_of(meetings_.back(), bytes_of);
    return sum > 0 ? std::min(3.0, std::sqrt(std::max(0.0, squares * count / (sum * sum) - 1))) : 0;
  }

  // Adds a step for each type of local call that followers make, with its mean count per job and its mean
  // size.
  void add_locals(std::vector<Step>& body, const std::function<double(const Meeting&)>& jobs_of,
                  const std::function<Step(const Form&)>& local_step) const {
    Numbering<int> forms;
    for (const auto& member : meetings_.back()) {
      for (const auto& event : member.burst->locals) forms.number_of(event.form);
    }
    for (int at = 0; at < forms.size(); ++at) {
      const Form& form = site_.evidence().vocabulary.forms[forms[at]];
      const auto total = [&](const Meeting& meeting, int amount) {
        return sum_of(meeting, [&](const Burst& burst) {
          double sum = 0;
          for (const auto& event : burst.locals)
            sum += event.form != forms[at] ? 0 : amount == none ? 1 : event.amounts.at(amount);
          return sum;
        });
      };
      Step step = local_step(form);
      step.repeat = law_of([&](const Meeting& meeting) { return total(meeting, none) / jobs_of(meeting); }) +
                    " + random";
      for (int amount = 0; amount < std::ssize(form.amounts); ++amount) {
        const auto mean = law_of([&](const Meeting& meeting) {
          return total(meeting, amount) / std::max(1.0, total(meeting, none));
        });
        step.keys.emplace_back(form.amounts[amount],
                               form.amounts[amount] == "gpu" ? "round(" + mean + ")" : mean);
      }
      body.push_back(std::move(step));
    }
  }

  const Site& site_;
  std::vector<Meeting> meetings_;
};

}  // namespace

std::vector<Step> burst_steps(const Site& site, int seed,
                              const std::function<Step(const Form&)>& local_step) {
  BurstFitter fitter(site);
  const bool is_queue = site.evidence().form_of(*site.visits.back().column).verb == queue_verb;
  return is_queue && fitter.is_answered() ? fitter.queue(local_step) : fitter.exchange(seed);
}

}  // namespace forerun::scale
