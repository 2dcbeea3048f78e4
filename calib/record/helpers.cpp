#include "helpers.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace forerun::record {
namespace {

using namespace std::chrono_literals;

// A sample costs a system call for each helper. This interval per helper keeps that under 1% of the time.
constexpr Ticks sample_interval_per_helper = 100us;

constexpr Ticks long_wait = 2ms;

// Returns the time that a thread has waited for a core, which is the second field of its schedstat.
Ticks time_queued(int thread) {
  const auto fields = read_start_of(("/proc/self/task/" + std::to_string(thread) + "/schedstat").c_str());
  const auto blank = fields.find(' ');
  if (blank == std::string::npos) return wall_clock();  // as if the thread never had a core
  return std::chrono::duration_cast<Ticks>(std::chrono::nanoseconds(std::atoll(&fields[blank])));
}

clockid_t own_clock() {
  clockid_t clock{};
  pthread_getcpuclockid(pthread_self(), &clock);
  return clock;
}

}  // namespace

Ticks read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::duration_cast<Ticks>(std::chrono::seconds(time.tv_sec) +
                                           std::chrono::nanoseconds(time.tv_nsec));
}

void HelperThreads::enter() {
  const std::lock_guard lock(mutex_);
  running_[own_clock()] = {{}, ended_, gettid(), {}};
}

void HelperThreads::leave() {
  const std::lock_guard lock(mutex_);
  const auto entry = running_.extract(own_clock());
  if (!entry) return;
  const auto& [seen, after, thread, queued] = entry.mapped();
  const Ticks work = read_clock(entry.key()) - seen;
  ended_ = std::max(ended_, after + work);
  ended_work_ += work;
  if (work > long_wait) ended_queued_ = std::max(ended_queued_, time_queued(thread) - queued);
}

std::size_t HelperThreads::size() {
  const std::lock_guard lock(mutex_);
  return running_.size();
}

// Returns the time that the main thread waited for a core, plus the longest such time of a helper.
Ticks HelperThreads::time_without_core() {
  const auto since = [](Ticks& before, int thread) {
    const Ticks earlier = std::exchange(before, time_queued(thread));
    return before - earlier;
  };
  Ticks maximum = std::exchange(ended_queued_, Ticks());
  for (auto& [clock, helper] : running_) maximum = std::max(maximum, since(helper.queued, helper.thread));
  return maximum + since(own_queued_, gettid());
}

Ticks HelperThreads::work_awaited(Ticks now, Ticks own_work, Ticks off_cpu) {
  own_work_ += own_work;
  if (now < next_sample_) return {};
  const std::lock_guard lock(mutex_);
  next_sample_ = now + sample_interval_per_helper * (std::ssize(running_) + 1);
  Ticks longest = std::exchange(ended_, Ticks());
  Ticks total = std::exchange(ended_work_, Ticks());
  for (auto& [clock, helper] : running_) {
    const Ticks seen = read_clock(clock);
    longest = std::max(longest, helper.after + seen - helper.seen);
    total += seen - std::exchange(helper.seen, seen);
    helper.after = {};
  }
  // Threads that run one at a time, as Python's do, leave cores idle. The scheduler's statistics distinguish
  // that from a lack of cores.
  const Ticks blocked =
      off_cpu > long_wait && total > long_wait ? std::min(off_cpu - time_without_core(), total) : Ticks();
  return std::clamp(std::max(longest - std::exchange(own_work_, Ticks()), blocked), Ticks(), off_cpu);
}

}  // namespace forerun::record
