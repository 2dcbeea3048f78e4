#include "report/study/cautions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "study/spec/overlaps.hpp"

namespace forerun::report {
namespace {

void warn_of_uneven_sizes(std::vector<std::string>& cautions, const study::Study& study,
                          const study::Findings& findings) {
  std::vector<std::string> uneven;
  for (std::size_t i = 0; i < study.applications.size(); ++i) {
    std::set<int> ranks;
    for (const auto& row : findings.rows) {
      if (row.has_run() && !row.applications[i].mean.own_work()) ranks.insert(row.applications[i].mean.ranks);
    }
    if (ranks.size() < 2 || !study.applications[i].work.is_null()) continue;
    uneven.push_back(fmt::format("{} runs on {} to {} ranks", study.applications[i].name, *ranks.begin(),
                                 *ranks.rbegin()));
  }
  if (uneven.empty()) return;
  cautions.push_back("Every run counts as the same amount of work, but " + join_words(uneven) +
                     ". If the problem grows with the ranks, the smallest run looks best; in that case set "
                     "work: ranks for the application. If the problem size is fixed, set work: 1.");
}

void warn_of_slow_winner(std::vector<std::string>& cautions, const study::Study& study,
                         const study::Findings& findings, const study::Row& best) {
  if (const double gain = study::mean_improvement(best, study); study.reference && gain < 0.999)
    cautions.push_back(fmt::format(
        "The best design is slower than the reference: its relative performance is {:.3g}.", gain));
  const auto is_faster = [&](const study::Row& row) {
    return row.status != study::Status::ok || &row == &best || row.time < best.time * 0.99;
  };
  const auto names = names_in(findings.score);
  if (findings.verdict.runner_up && std::ranges::count(names, "time") > 0 &&
      !findings.verdict.score_counts_cost && std::ranges::all_of(findings.rows, is_faster)) {
    cautions.emplace_back(
        "The best design is the slowest. A higher score is better, so a formula should divide by time.");
  }
}

void warn_of_slow_drain(std::vector<std::string>& cautions, const study::Study& study,
                        const study::Findings& findings) {
  for (const auto& row : findings.rows) {
    for (std::size_t i = 0; row.status == study::Status::ok && i < row.applications.size(); ++i) {
      const auto& run = row.applications[i].mean;
      if (run.buffer_drain() <= run.time) continue;
      cautions.push_back(
          fmt::format("On {}, {} takes {}, and then the burst buffer drains for {}, so it cannot keep up "
                      "with such runs one "
                      "after another. Only score: throughput counts the drain.",
                      name_of(study, row.point), study.applications[i].name, to_string(run.time),
                      to_string(run.buffer_drain())));
      return;
    }
  }
}

void warn_of_mixed_calibration(std::vector<std::string>& cautions, const study::Study& study,
                               const study::Findings& findings) {
  const auto first = [&](bool is_calibrated) {
    return std::ranges::find_if(findings.rows, [&](const study::Row& row) {
      return row.has_run() && row.is_calibrated == is_calibrated;
    });
  };
  if (first(true) != findings.rows.end() && first(false) != findings.rows.end())
    cautions.push_back(fmt::format(
        "Calibrated designs ({}) are compared with datasheet designs ({}), whose networks usually look "
        "faster than they are. Set efficiencies_of to a calibrated platform for the datasheet designs.",
        name_of(study, first(true)->point), name_of(study, first(false)->point)));
  for (const auto& anchor : findings.anchors) {
    if (anchor.is_offer_specific && anchor.stated < anchor.predicted * 0.8)
      cautions.push_back(fmt::format(
          "{} promises {} for {}, far less than the predicted {}. The ranking uses the promised time.",
          name_of(study, anchor.point), to_string(anchor.stated), study.applications[anchor.application].name,
          to_string(anchor.predicted)));
  }
}

// Warns of unmodelled differences that do not change the winner but make the margins unreliable.
void warn_of_unmodelled_differences(std::vector<std::string>& cautions, const study::Study& study,
                                    const study::Findings& findings, const study::Row& best) {
  constexpr double min_savings = 0.02;
  std::set<std::string> seen;
  for (const auto& row : findings.rows) {
    if (!row.has_run()) continue;
    for (const auto& difference : study::unmodelled_differences(best, row, study)) {
      if (difference.savings >= min_savings && seen.insert(difference.reason).second)
        cautions.push_back(fmt::format("The margin between {} and {} is uncertain, because {}.",
                                       name_of(study, best.point), name_of(study, row.point),
                                       difference.reason));
    }
  }
}

}  // namespace

std::vector<std::string> cautions_about(const study::Study& study, const study::Findings& findings) {
  std::vector<std::string> cautions;
  warn_of_uneven_sizes(cautions, study, findings);
  warn_of_mixed_calibration(cautions, study, findings);
  if (!findings.scores_throughput) warn_of_slow_drain(cautions, study, findings);
  if (const auto best = findings.verdict.best) {
    warn_of_slow_winner(cautions, study, findings, findings.rows[*best]);
    warn_of_unmodelled_differences(cautions, study, findings, findings.rows[*best]);
  }
  std::ranges::move(study::overridden_settings(study), std::back_inserter(cautions));
  const auto has_minimum = [](const study::Application& application) {
    return application.minimum.has_value();
  };
  if (!study.reference && std::ranges::any_of(study.applications, has_minimum))
    cautions.emplace_back(
        "The study has no reference, so each minimum is measured against the first design that ran.");
  return cautions;
}

}  // namespace forerun::report
