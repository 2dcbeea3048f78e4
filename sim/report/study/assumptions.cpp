#include "report/study/assumptions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "report/table.hpp"

namespace forerun::report {
namespace {

void add_scoring(std::vector<std::string>& lines, const study::Study& study,
                 const study::Findings& findings) {
  const auto reference = findings.verdict.reference;
  lines.push_back(
      fmt::format("The score is {}, against {}.", findings.score,
                  study.reference || !reference
                      ? "the reference"
                      : "the first design that ran: " + name_of(study, findings.rows[*reference].point)));
  std::vector<std::string> mix;
  mix.reserve(study.applications.size());
  for (const auto& [name, weight, minimum, work] : study.applications) {
    mix.push_back(fmt::format("{} (weight {:g}{}{})", name, weight,
                              minimum ? fmt::format(", minimum {:g}×", *minimum) : "",
                              work.is_null() ? "" : ", work " + work.text));
  }
  if (mix.size() > 1)
    lines.push_back("The mix is " + join_words(mix) +
                    ". A design's time is the weighted sum of the applications' times.");
  lines.push_back(
      fmt::format("Scores within {} of each other are too close to call. That margin is {}, not a measured "
                  "error of the models.",
                  percent(study.uncertainty).text,
                  study.tree.find("uncertainty") != nullptr ? "set by the study" : "a default estimate"));
  lines.push_back(
      study.seeds.size() > 1
          ? fmt::format("Times are means over {}.", format_count(std::ssize(study.seeds), "seed"))
          : "Each design ran with one seed, so the spread from jitter and random placement is unknown.");
  if (findings.has_throughput) {
    lines.emplace_back(
        "To predict throughput, as many copies of one application as fit start together and share the "
        "network and the storage. Throughput is their total work divided by the time until the last copy "
        "has ended and its data is stored. Copies that start at different times may interfere less.");
  }
}

void add_prices(std::vector<std::string>& lines, const study::Offer& offer, const std::string& owner) {
  for (const auto& [what, entries] : {std::pair("Cost", &offer.cost), std::pair("Power", &offer.power)}) {
    std::vector<std::string> parts;
    parts.reserve(entries->children.size());
    for (const auto& entry : entries->children)
      parts.push_back(entries->children.size() == 1 ? entry.text : entry.key + " = " + entry.text);
    if (!parts.empty()) lines.push_back(fmt::format("{}{}: {}.", what, owner, join_words(parts)));
  }
}

}  // namespace

std::string to_string(const study::CountedNote& note, const study::Findings& findings) {
  const auto designs = static_cast<std::int64_t>(note.designs);
  const auto designs_run = std::ranges::count_if(findings.rows, &study::Row::has_run);
  return designs >= designs_run ? note.text
                                : fmt::format("{} ({} of {})", note.text, format_integer(designs),
                                              format_count(designs_run, "design"));
}

std::vector<std::string> assumptions_of(const study::Study& study, const study::Findings& findings) {
  std::vector<std::string> lines;
  add_scoring(lines, study, findings);
  add_prices(lines, study.common, "");
  for (const auto& offer : study.offers) add_prices(lines, offer, " of " + offer.name);
  if (std::ranges::any_of(findings.rows, [](const study::Row& row) { return row.power.has_value(); })) {
    lines.emplace_back(
        "Energy is the machine's stated power, multiplied by the job's share of the nodes and by the job's "
        "time. The power does not vary with the load.");
  }
  for (const auto& constraint : study.constraints)
    lines.push_back("Only designs with " + constraint.text + " count.");
  if (study.options.exact) lines.emplace_back("Every event was solved exactly.");
  for (const auto& note : findings.notes) lines.push_back(to_string(note, findings));
  return lines;
}

}  // namespace forerun::report
