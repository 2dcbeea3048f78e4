#include "result/result.hpp"

#include <algorithm>

namespace forerun::inline result {

Note omission_note(const std::string& omission, double weight, const std::string& detail) {
  return {"Not modelled: " + omission + (detail.empty() ? "." : ". " + detail), weight, omission};
}

std::vector<std::string> texts_of(const std::vector<Note>& notes) {
  std::vector<std::string> texts;
  texts.reserve(notes.size());
  for (const auto& note : notes) texts.push_back(note.text);
  return texts;
}

double Result::share_of(std::string_view prefix) const {
  const auto largest = std::ranges::find_if(bottlenecks, [&](const Bottleneck& bottleneck) {
    return bottleneck.resource.parameter.starts_with(prefix);
  });
  return largest == bottlenecks.end() ? 0 : std::min(largest->busy / time, 1.0);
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
