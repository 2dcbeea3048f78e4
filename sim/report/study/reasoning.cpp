#include "report/study/reasoning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "report/study/cautions.hpp"
#include "report/terminal.hpp"

namespace forerun::report {
namespace {

std::int64_t count_designs(const study::Findings& findings, bool (*passes)(const study::Row&)) {
  return std::ranges::count_if(findings.rows,
                               [&](const study::Row& row) { return !row.point.is_reference && passes(row); });
}

class VerdictWriter {
 public:
  VerdictWriter(const study::Study& study, const study::Findings& findings)
      : study_(study), findings_(findings), verdict_(findings.verdict) {}

  VerdictText write() {
    if (verdict_.best) {
      best_ = &findings_.rows[*verdict_.best];
      reasoning_.is_in_doubt = !verdict_.too_close.empty() || !verdict_.other_winners.empty();
      reasoning_.headline = headline();
      add("Why", why());
      add_cautions();
      add("Interval", interval());
      add("Anchor", anchors());
      add("Bottleneck", bottleneck());
      add_training();
      add("Close call", close_call_text());
      add("Runner-up", runner_up());
      add("Best value", value());
      add("Formula", formula());
      add("Sensitivity", sensitivity());
    } else if (verdict_.undecided) {
      reasoning_.is_in_doubt = true;
      reasoning_.headline = "No verdict: the designs differ in something that forerun could not model";
      add("Why", why_undecided(*verdict_.undecided));
      add_cautions();
    } else {
      reasoning_.is_in_doubt = true;
      reasoning_.headline = verdict_.reference ? "No design meets the limits"
                            : study_.reference ? "No verdict: the reference did not run"
                                               : "No verdict: no design ran";
      add_cautions();
    }
    add("Excluded", excluded());
    add("Not run", not_run());
    if (study_.search)
      add("Search", "Only the designs that the search chose were simulated, so a better design may exist.");
    add("Accuracy", accuracy());
    return reasoning_;
  }

 private:
  void add(std::string label, std::string text) {
    if (!text.empty()) reasoning_.points.push_back({std::move(label), std::move(text)});
  }

  void add_cautions() {
    for (const auto& caution : cautions_about(study_, findings_)) {
      add("Caution", caution);
      reasoning_.is_in_doubt = true;
    }
  }

  // A name that contains commas is put in brackets, to separate it from the sentence.
  std::string name(const study::Row& row) const {
    const auto text = name_of(study_, row.point);
    return study_.axes.size() > (study_.has_offers() ? 1U : 0U) && !row.point.is_reference ? "[" + text + "]"
                                                                                           : text;
  }

  const study::Row& row(std::size_t pos) const { return findings_.rows[pos]; }
  static double score(const study::Row& row) { return row.score.value_or(0); }
  std::string percent_behind(const study::Row& other) const {
    return percent(score(*best_) > 0 ? std::max(1 - score(other) / score(*best_), 0.0) : 0).text;
  }

  std::string headline() const {
    const auto best = name_of(study_, best_->point);
    if (!verdict_.too_close.empty()) return "Too close to call. Highest score: " + best;
    return (verdict_.other_winners.empty() ? "Best design: " : "Best by this study's formula: ") + best;
  }

  std::string why() const {
    const study::Row& reference = row(verdict_.reference.value());
    std::string text = ranks_by_time(study_, findings_)
                           ? "The best design takes " + to_string(best_->time)
                           : fmt::format("The best design scores {:.3g}", score(*best_));
    std::vector<std::string> limits;
    if (best_->cost)
      limits.push_back("costs " + study::money(*best_->cost, study_) +
                       (study_.budget ? " (budget " + study::money(*study_.budget, study_) + ")" : ""));
    if (best_->power)
      limits.push_back("draws " + to_string(*best_->power) +
                       (study_.power_cap ? " (cap " + to_string(*study_.power_cap) + ")" : ""));
    limits.insert(limits.begin(), text);
    text = join_words(limits) + ".";
    if (&reference == best_)
      return text + (verdict_.runner_up ? " It is the baseline, and no other design beats it." : "");

    std::vector<std::string> gains;
    gains.reserve(best_->applications.size());
    for (std::size_t i = 0; i < best_->applications.size(); ++i) {
      gains.push_back(
          fmt::format("{} {}", study_.applications[i].name, times(best_->applications[i].improvement).text));
    }
    text += fmt::format(" {} over the {}: {}.", findings_.scores_throughput ? "Throughput" : "Speedup",
                        study_.reference ? "reference" : "baseline", join_words(gains));
    const auto saved = [&](Category category) {
      return reference.breakdown[category] - best_->breakdown[category];
    };
    const auto largest = std::ranges::max(Breakdown::categories, {}, saved);
    if (saved(largest) < reference.time * 0.02 || best_->time >= reference.time) return text;
    return text + fmt::format(" Largest saving{1}: {0}, from {2} to {3}.", title_of(largest),
                              findings_.scores_throughput ? " for a run alone" : "",
                              to_string(reference.breakdown[largest]), to_string(best_->breakdown[largest]));
  }

  std::string why_undecided(const study::Verdict::Undecided& doubt) const {
    return fmt::format(
        "{} and {} could change places, because {}. This leaves {} of the time of {} in doubt.",
        name(row(doubt.leader)), name(row(doubt.rival)), doubt.cause.reason, percent(doubt.cause.share).text,
        study_.applications[doubt.cause.application].name);
  }

  // Describes the bottleneck of the application that takes the largest part of the mix's time.
  std::string bottleneck() const {
    std::size_t longest = 0;
    const auto time = [&](std::size_t pos) {
      const auto& result = best_->applications[pos];
      return (findings_.scores_throughput ? result.times_when_full.front() : result.mean.time) *
             study_.applications[pos].weight;
    };
    for (std::size_t i = 1; i < best_->applications.size(); ++i) {
      if (time(i) > time(longest)) longest = i;
    }
    const auto& result = best_->applications[longest];
    const auto subject = study_.applications.size() > 1
                             ? study_.applications[longest].name + " (the longest application)"
                             : "the best design";
    return findings_.scores_throughput
               ? fmt::format("With the machine full, the bottleneck of {} is {}.", subject,
                             result.cause_when_full)
               : fmt::format("The bottleneck of {} is {}.", subject, result.mean.cause);
  }

  std::string interval() const {
    if (!best_->interval) return {};
    return fmt::format(
        "The best design's time is between {} and {}, so its score is between {:.3g} and {:.3g}.{}",
        to_string(best_->interval->low), to_string(best_->interval->high), best_->lowest_score,
        best_->highest_score,
        best_->is_calibrated ? "" : " This range does not include the error of the platform model.");
  }

  std::string anchors() const {
    std::string text;
    for (const auto& [point, application, is_offer_specific, stated, predicted] : findings_.anchors) {
      text += fmt::format(
          "{}{} is stated to take {} on {}, and predicted to take {}; {} are multiplied by {:.3g}.",
          text.empty() ? "" : " ", study_.applications[application].name, to_string(stated),
          name_of(study_, point), to_string(predicted),
          is_offer_specific ? "its times on that offer" : "its times", stated / predicted);
    }
    return text;
  }

  std::string close_call_text() const {
    if (verdict_.too_close.empty()) return {};
    const study::Row& rival = row(verdict_.too_close.front());
    const auto rivals = std::ssize(verdict_.too_close);
    const bool has_intervals =
        best_->interval || std::ranges::any_of(verdict_.too_close, [&](std::size_t pos) {
          return row(pos).interval.has_value();
        });
    auto text = fmt::format(
        "{} {} within {}the study's uncertainty of {}{}. ", format_count(rivals, "other design"),
        rivals == 1 ? "is" : "are", has_intervals ? "the predictions' intervals or " : "",
        percent(study_.uncertainty).text, study_.seeds.size() > 1 ? ", or the noise between seeds" : "");
    text += fmt::format("{} scores {} less", name(rival), percent_behind(rival));
    if (!rival.cost || !best_->cost) return text + ".";
    if (*rival.cost >= *best_->cost) {
      return text + (rivals > 1 ? ", and none of them costs less than the best."
                     : *rival.cost == *best_->cost
                         ? ", and costs the same."
                         : ", and costs " + study::money(*rival.cost - *best_->cost, study_) + " more.");
    }
    return text + fmt::format(" and costs {} less{}.", study::money(*best_->cost - *rival.cost, study_),
                              rivals > 1 ? ", which makes it the cheapest of them" : "");
  }

  std::string runner_up() const {
    if (!verdict_.runner_up) return study_.axes.empty() ? "" : "No other design ran and meets the limits.";
    const study::Row& second = row(*verdict_.runner_up);
    const auto text = fmt::format("{} scores {} less", name(second), percent_behind(second));
    const bool is_named = !verdict_.too_close.empty() && verdict_.too_close.front() == verdict_.runner_up;
    if (!second.cost) return is_named ? "" : text + ".";
    const auto cost_text = (is_named ? name(second) + " costs " : text + ", and costs ") +
                           study::money(*second.cost, study_) + ". ";
    if (!verdict_.break_even) return cost_text + "No price would make it win.";
    const auto price = study::money(*verdict_.break_even, study_);
    if (verdict_.score_counts_cost) return cost_text + "It would win at a price below " + price + ".";
    return cost_text +
           (*second.cost < *verdict_.break_even
                ? "On score per cost, it beats the best design as long as its own price is at most " + price +
                      "."
                : "On score per cost, it would beat the best design if its own price were below " + price +
                      ".");
  }

  std::string value() const {
    if (!verdict_.best_value || verdict_.best_value == verdict_.best ||
        verdict_.best_value == verdict_.runner_up || !best_->cost)
      return {};
    const study::Row& best_value = row(*verdict_.best_value);
    return fmt::format("{} has the highest score per cost: {} of the best design's score for {} of its cost.",
                       name(best_value), percent(score(best_value) / score(*best_)).text,
                       percent(best_value.cost.value_or(0) / *best_->cost).text);
  }

  std::string formula() const {
    if (verdict_.other_winners.empty()) {
      return verdict_.formulas_tried == 0
                 ? ""
                 : "The winner is the same under " +
                       format_count(verdict_.formulas_tried, "other scoring formula") + ".";
    }
    std::string text = "The winner depends on the scoring formula.";
    for (const auto& [other, pos, margin] : verdict_.other_winners)
      text += fmt::format(" By {}, {} wins by {}.", other, name(row(pos)), percent(margin).text);
    return text;
  }

  std::string sensitivity() const {
    std::string text;
    if (findings_.effects.size() > 1) {
      const auto& [axis, on_time, on_score] = findings_.effects.front();
      text = fmt::format("Of the swept parameters, {} changes the time most, by {}. ",
                         name_of(study_, study_.axes[axis]), times(on_time).text);
    }
    if (!findings_.sensitivities.empty()) {
      const auto& largest = findings_.sensitivities.front();
      text += fmt::format(
          "The best design's time is most sensitive to {}: it changes by {} between half and double the "
          "value.",
          largest.path, times(largest.swing()).text);
    }
    if (text.empty() || !findings_.scores_throughput) return std::string(trimmed(text));
    return std::string(trimmed(text)) +
           " This applies to applications that run alone, not with the machine full.";
  }

  // A small study lists the layout of every design, and a large one that of the best.
  void add_training() {
    constexpr std::size_t max_listed = 6;
    for (const auto& design : findings_.rows) {
      if (!design.has_run() || (findings_.rows.size() > max_listed && &design != best_)) continue;
      for (std::size_t i = 0; i < design.applications.size(); ++i) {
        const auto& run = design.applications[i].mean;
        if (run.layout.empty()) continue;
        const auto days = run.data_metrics.find("days");
        add("Training",
            fmt::format(
                "{}{} has an MFU of {:.0f}%{}, as {}.",
                design.applications.size() > 1 ? study_.applications[i].name + " on " : "", name(design),
                100 * run.data_metrics.at("mfu"),
                days != run.data_metrics.end() ? fmt::format(" and takes {:.4g} days", days->second) : "",
                run.layout));
      }
    }
  }

  std::string excluded() const {
    if (!verdict_.best_excluded) return {};
    const study::Row& other = row(*verdict_.best_excluded);
    const auto merit = best_ != nullptr && score(*best_) > 0
                           ? "scores " + percent(score(other) / score(*best_) - 1).text + " more"
                           : "scores highest";
    return fmt::format("{} {}, but {}.", name(other), merit, other.reason);
  }

  std::string not_run() const {
    const auto first =
        std::ranges::find_if(findings_.rows, [](const study::Row& row) { return !row.has_run(); });
    if (first == findings_.rows.end()) return {};
    const auto missing =
        std::ranges::count_if(findings_.rows, [](const study::Row& row) { return !row.has_run(); });
    const auto unfinished =
        count_designs(findings_, [](const study::Row& row) { return row.status >= study::Status::failed; });
    return fmt::format(
        "{}{}: {}{}{}", missing > 1 ? format_count(missing, "design") + ", the first of which is " : "",
        name(*first), first->reason, first->reason.ends_with('.') ? "" : ".",
        unfinished > 0 && best_ != nullptr
            ? fmt::format(" {} that did not finish might have won.", format_count(unfinished, "design"))
            : "");
  }

  // Lists the effects that the models leave out, because they may be exactly what the study is about.
  std::string accuracy() const {
    if (best_ == nullptr) return {};
    std::string text = "These are predictions, and are only as accurate as their inputs.";
    std::vector<std::string> omitted;
    for (const auto& row : findings_.rows) {
      for (const auto& application : row.applications) {
        for (const auto& omission : application.mean.omissions) {
          if (std::ranges::count(omitted, omission) == 0) omitted.push_back(omission);
        }
      }
    }
    for (const auto& effect : omitted)
      text += (&effect == &omitted.front() ? " Not modelled: " : "; ") + effect;
    if (!omitted.empty()) text += ".";
    return text;
  }

  const study::Study& study_;
  const study::Findings& findings_;
  const study::Verdict& verdict_;
  const study::Row* best_ = nullptr;
  VerdictText reasoning_;
};

}  // namespace

VerdictText explain_verdict(const study::Study& study, const study::Findings& findings) {
  return VerdictWriter(study, findings).write();
}

std::string scope_of(const study::Study& study, const study::Findings& findings) {
  auto text = format_count(count_designs(findings, [](const study::Row&) { return true; }), "design");
  if (study.search)
    text += " searched out of " + format_integer(static_cast<std::int64_t>(study.combinations()));
  if (findings.dropped > 0)
    text += fmt::format(" ({} more dropped by constraints)",
                        format_integer(static_cast<std::int64_t>(findings.dropped)));
  if (study.reference) text += " and a reference";
  if (study.applications.size() > 1)
    text += ", " + format_count(std::ssize(study.applications), "application");
  if (study.seeds.size() > 1) text += ", " + format_count(std::ssize(study.seeds), "seed");
  return text;
}

std::vector<std::string> recipes_of_best(const study::Findings& findings) {
  std::vector<std::string> recipes;
  if (!findings.verdict.best) return recipes;
  for (const auto& application : findings.rows[*findings.verdict.best].applications) {
    for (const auto& recipe : application.mean.recipes) {
      if (std::ranges::count(recipes, recipe) == 0) recipes.push_back(recipe);
    }
  }
  return recipes;
}

bool ranks_by_time(const study::Study& study, const study::Findings& findings) {
  std::set<double> amounts_of_work;
  for (const auto& row : findings.rows) {
    if (row.has_run()) amounts_of_work.insert(row.applications.front().work);
  }
  return study.applications.size() == 1 && study.applications.front().work.is_null() &&
         amounts_of_work.size() <= 1 && findings.score == "geomean(speedup)";
}

}  // namespace forerun::report
