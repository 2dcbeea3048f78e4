#include "study/spec/row.hpp"

#include <algorithm>
#include <numeric>

namespace forerun::study {
namespace {

constexpr std::array<std::string_view, 11> status_names{
    "ok",      "reference",    "over budget", "over power cap", "below minimum", "planned",
    "invalid", "does not fit", "failed",      "time limit",     "memory limit"};

Seconds time_for_seed(const std::vector<Seconds>& times, std::optional<std::size_t> seed) {
  return seed ? times[*seed]
              : std::accumulate(times.begin(), times.end(), Seconds()) / static_cast<double>(times.size());
}

}  // namespace

std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

std::optional<Status> status_named(std::string_view name) {
  const auto* found = std::ranges::find(status_names, name);
  return found == status_names.end() ? std::nullopt
                                     : std::optional(static_cast<Status>(found - status_names.begin()));
}

Seconds ApplicationResult::time(std::optional<std::size_t> seed) const {
  return time_for_seed(times, seed);
}

double ApplicationResult::throughput(std::optional<std::size_t> seed) const {
  return times_when_full.empty() ? 0 : copies * work / time_for_seed(times_when_full, seed).value();
}

}  // namespace forerun::study
