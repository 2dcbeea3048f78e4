#include "result/statistics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "core/units.hpp"

namespace forerun::inline result {

Statistics::Entry& Statistics::entry_of(const Statistic& statistic) {
  const auto found = std::ranges::find(entries, &statistic, &Entry::statistic);
  return found != entries.end() ? *found : entries.emplace_back(Entry{&statistic});
}

void Statistics::add(const Statistic& statistic, double value, bool is_relevant) {
  auto& entry = entry_of(statistic);
  entry.value = statistic.across_jobs == Statistic::Combination::sum ? entry.value + value
                                                                     : std::max(entry.value, value);
  entry.is_relevant |= is_relevant;
}

void Statistics::set_text(const Statistic& statistic, std::string text) {
  auto& entry = entry_of(statistic);
  if (!text.empty()) entry = {&statistic, 0, std::move(text), true};
}

double Statistics::operator[](const Statistic& statistic) const {
  const auto found = std::ranges::find(entries, &statistic, &Entry::statistic);
  return found != entries.end() ? found->value : 0;
}

std::string Statistics::text_of(const Statistic& statistic) const {
  const auto found = std::ranges::find(entries, &statistic, &Entry::statistic);
  return found != entries.end() ? found->text : "";
}

std::string value_text(const Statistics::Entry& entry) {
  switch (entry.statistic->unit) {
    case Statistic::Unit::count: return format_integer(std::llround(entry.value));
    case Statistic::Unit::bytes: return to_string(Bytes(entry.value));
    case Statistic::Unit::seconds: return to_string(Seconds(entry.value));
    case Statistic::Unit::ratio: return fmt::format("{:.3g}", entry.value);
    case Statistic::Unit::text: break;
  }
  return entry.text;
}

}  // namespace forerun::inline result
