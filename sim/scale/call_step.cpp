// Builds the steps for collectives, GPU work and file calls.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "scale/guards.hpp"
#include "scale/step.hpp"

namespace forerun::scale {
namespace {

Membership who_calls(const Site& site) {
  Membership ranks;
  for (const auto& visit : site.visits) {
    if (site.setting.without_repeats(visit.point) != visit.point) continue;
    auto place = visit.places().begin();
    for (Rank rank = 0; rank < site.evidence().runs[visit.point.run].ranks(); ++rank) {
      const bool is_in = place != visit.places().end() && place->rank == rank;
      if (is_in) ++place;
      if (site.evidence().splits.seat(site.setting.split, visit.point.run, rank).member != none)
        (is_in ? ranks.in : ranks.out).push_back(visit.at(rank));
    }
  }
  return ranks;
}

// Returns whether an expression reproduces all samples of the largest run.
bool gives(const std::string& text, const std::vector<Sample>& samples, const Site& site) {
  const Expression& expression = site.terms[text];
  return std::ranges::all_of(samples, [&](const Sample& sample) {
    site.terms.move_to(sample.point, site.setting.split);
    return sample.point.run < samples.back().point.run || std::abs(expression() - sample.value) < 0.5;
  });
}

// Fits a number that grows linearly with the counter of each enclosing loop, and perhaps with the rank. Each
// increment is written as a multiple of the expression `unit`, and of `ranks`, where it is one.
std::optional<std::string> fit_progression(const std::vector<Sample>& samples, const std::string& unit,
                                           const Site& site) {
  const int ranks = site.evidence().runs[samples.back().point.run].ranks();
  const auto first =
      std::ranges::find(samples, samples.back().point.run, [](const Sample& one) { return one.point.run; });
  site.terms.move_to(first->point);
  const double size = site.terms[unit]();
  std::string text;
  const auto add = [&](double amount, const std::string& factor) {
    if (amount == 0) return;
    const bool is_in_units = !unit.empty() && size > 0 && std::fmod(amount, size) == 0;
    if (is_in_units) amount /= size;
    const bool is_for_all = is_in_units && std::fmod(amount, ranks) == 0;
    std::string product = is_for_all ? " * ranks" : "";
    if (is_in_units) product += parse_number(unit) ? " * " + unit : " * round(" + unit + ")";
    product = number_text(is_for_all ? amount / ranks : amount) + product + factor;
    text += (text.empty() ? "" : " + ") + product.substr(product.starts_with("1 * ") ? 4 : 0);
  };
  double start = first->value;
  for (int depth = none; depth < std::ssize(site.setting.grows); ++depth) {
    Point next = first->point;
    const int from = (depth == none ? next.rank : next.round[depth])++;
    const auto found = std::ranges::find(first, samples.end(), next, &Sample::point);
    if (found == samples.end()) continue;
    add(found->value - first->value, " * " + (depth == none ? "rank" : counter_name(depth)));
    start -= from * (found->value - first->value);
  }
  add(start, "");
  if (text.empty()) text = "0";
  return gives(text, samples, site) ? std::optional(text) : std::nullopt;
}

std::string root_of(const Site& site) {
  std::vector<Sample> roots;
  for (const auto& visit : site.visits) {
    for (const Place place : visit.places())
      roots.push_back({visit.at(place.rank), static_cast<double>(site.event(visit, place).peer)});
  }
  const std::string size = site.setting.split == 0 ? "ranks" : group_size;
  std::vector<std::string> candidates{"0", size + " - 1"};
  for (int depth = 0; depth < std::ssize(site.setting.grows); ++depth) {
    for (const char* pattern : {"{} % {}", "({} + 1) % {}"})
      candidates.push_back(fmt::format(fmt::runtime(pattern), counter_name(depth), size));
  }
  for (const auto& text : candidates) {
    if (gives(text, roots, site)) return text;
  }
  return fmt::format("{} % {}", roots.back().value, size);
}

// Adds the keys of a file call. If the offset follows no rule it is left out, and the access then continues
// from the previous one, with the ranks' data side by side.
void add_file_keys(const Site& site, const Form& form, Keys& keys) {
  const bool is_shared = std::ranges::count(form.settings, "shared", &Keys::value_type::first) > 0;
  const auto numbers = site.samples(file_number);
  const auto number = fit_progression(numbers, "", site).value_or(number_text(numbers.back().value));
  if (number != "0")
    keys.emplace_back("index", is_shared ? number : fmt::format("({}) * ranks + rank", number));
  if (form.amounts.empty()) return;
  const auto bytes = keys.front().second;
  const auto pieces = site.samples(file_piece);
  if (pieces.back().value > 0 && pieces.back().value < site.samples(file_bytes).back().value) {
    const auto piece =
        fmt::format("max(1, round({}))", fit_amount(pieces, site.setting, Spread::ignored, site.terms).text);
    keys.front().second = fmt::format(
        "round({0} / {1}) * {1}",
        fit_amount(site.samples(file_bytes), site.setting, Spread::ignored, site.terms).text, piece);
    keys.insert(keys.end(),
                {{"call_size", piece}, {"stride", is_shared ? "ranks * " + piece : "2 * " + piece}});
  } else if (bytes.find("random") == std::string::npos) {
    if (const auto offset = fit_progression(site.samples(file_offset), bytes, site))
      keys.emplace_back("offset",
                        offset->find("-") == std::string::npos ? *offset : "max(0, " + *offset + ")");
  }
}

// Returns the expression for the blocks of an alltoallv. If a rank has blocks for only some members, the
// model sends them to the members that follow the rank.
std::string blocks_of(const Site& site, const std::string& block) {
  const auto counts = site.samples(1);
  const std::string size = site.setting.split == 0 ? "ranks" : group_size;
  if (gives(size, counts, site)) return block;
  const auto count = gives(size + " - 1", counts, site)
                         ? size + " - 1"
                         : fit_amount(counts, site.setting, Spread::ignored, site.terms).text;
  return fmt::format("if((peer - {} - 1) % {} + hash(rank, peer) < {}, {}, 0)",
                     site.setting.split == 0 ? "rank" : group_rank, size, count, block);
}

}  // namespace

std::vector<Sample> Site::samples(std::size_t amount) const {
  std::vector<Sample> all;
  for (const auto& visit : visits) {
    for (const Place place : visit.places())
      all.push_back({visit.at(place.rank), event(visit, place).amounts.at(amount)});
  }
  return all;
}

Step call_step(const Site& site, bool& is_rough) {
  const Form& form = site.evidence().form_of(*site.visits.back().column);
  const bool is_collective = form.role == Form::Role::collective;
  const auto ranks = who_calls(site);
  const auto guard = fit_guard(ranks, site.setting, 0, site.terms);
  Step step{.when = guard.value_or(""), .is_collective = is_collective, .verb = form.verb};
  is_rough |= !guard;
  if (!guard && !is_collective)
    step.when = fmt::format("random < {:.3g}", static_cast<double>(ranks.in.size()) /
                                                   static_cast<double>(ranks.in.size() + ranks.out.size()));

  if (form.verb == "kernel") {
    step.keys = work_keys({site.samples(0), site.samples(1), site.samples(2)}, site.setting, site.terms);
    if (step.keys.empty()) step.keys = {{"time", "0"}};
    return step;
  }
  if (!form.amounts.empty()) {
    const auto spread = is_collective && form.file.empty() ? Spread::ignored : Spread::kept;
    step.keys.emplace_back("bytes", fit_amount(site.samples(0), site.setting, spread, site.terms).jittered());
  }
  if (form.amounts.size() > 1) {  // the peer GPU of a copy, which depends on the rank's own GPU
    const double gpus = std::ranges::max(site.samples(1), {}, &Sample::value).value + 1;
    const Sample last = site.samples(1).back();
    step.keys.emplace_back("gpu", fmt::format("(rank + {}) % {}", last.value - last.point.rank, gpus));
  }
  if (form.has_blocks) step.keys.front().second = blocks_of(site, step.keys.front().second);
  if (const auto root = form.has_root ? root_of(site) : "0"; root != "0")
    step.keys.emplace_back("root", root);
  if (!form.file.empty()) add_file_keys(site, form, step.keys);
  return step;
}

}  // namespace forerun::scale
