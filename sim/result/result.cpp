#include "result/result.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace forerun::inline result {

std::string describe(const Bottleneck& limit, Seconds time) {
  return fmt::format("{}: {}, for {:.0f}% of the run", limit.resource.area, limit.resource.subject,
                     100 * std::min(limit.busy / time, 1.0));
}

std::vector<std::string> texts_of(const std::vector<Note>& notes) {
  std::vector<std::string> texts;
  texts.reserve(notes.size());
  for (const auto& note : notes) texts.push_back(note.text);
  return texts;
}

double Result::share_of(std::string_view prefix) const {
  const auto tightest = std::ranges::find_if(
      bottlenecks, [&](const Bottleneck& limit) { return limit.resource.parameter.starts_with(prefix); });
  return tightest == bottlenecks.end() ? 0 : std::min(tightest->busy / time, 1.0);
}

std::optional<Epoch> steady_epoch(const std::vector<Epoch>& epochs) {
  if (epochs.size() < 2) return std::nullopt;
  const auto count = static_cast<double>(epochs.size() - 1);
  Epoch mean;
  for (const auto& [time, data_stall, in_mpi] : std::span(epochs).subspan(1))
    mean = {mean.time + time / count, mean.data_stall + data_stall / count, mean.in_mpi + in_mpi / count};
  return mean;
}

}  // namespace forerun::inline result
