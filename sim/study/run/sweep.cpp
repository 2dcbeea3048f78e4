#include "study/run/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/yaml.hpp"
#include "core/error.hpp"
#include "study/rank/measure.hpp"
#include "study/search/search.hpp"

namespace forerun::study {
namespace {

void count_notes(std::vector<CountedNote>& counted_notes, const std::vector<std::string>& design_notes) {
  constexpr std::size_t max_notes = 200;
  std::set<std::string> seen;
  for (const auto& text : design_notes) {
    if (!seen.insert(text).second) continue;
    const auto found = std::ranges::find(counted_notes, text, &CountedNote::text);
    if (found != counted_notes.end()) {
      ++found->designs;
    } else if (counted_notes.size() < max_notes) {
      counted_notes.push_back({text, 1});
    }
  }
}

}  // namespace

Sweep::Sweep(const Study& study, RunnerOptions options)
    : study_(study), designs_(study), options_(std::move(options)) {
  auto& rows = findings_.rows;
  if (study.reference) rows.push_back(designs_.plan({.is_reference = true}).value());
  list_designs();
  require_prices();
  const Point sample = rows.back().point;
  ranker_.emplace(study, rows.back());
  findings_.score = ranker_->score().expression();
  findings_.scores_throughput = ranker_->score().needs_throughput();
  findings_.has_throughput = ranker_->needs_throughput();
  for (std::size_t i = 0; i < study.applications.size(); ++i) {
    evaluate_work(study, designs_, sample, i, {.ranks = 1, .nodes = {1}});
  }
  make_sensitivity_probes(study, designs_.inputs(sample), {});

  runner_.emplace(study, designs_, findings_.has_throughput, options_);
  runner_->check(rows);
  const auto is_invalid = [](const Row& row) { return row.status == Status::invalid; };
  if (study.reference && is_invalid(rows.front()))
    throw InputError::relayed(runner_->first_conflict() + "\n  in the reference");
  if (study.reference && rows.front().status != Status::planned) {
    throw ProgramFailure("the reference cannot run: " + rows.front().reason);
  }
  if (study.search) {
    check_each_value();
  } else if (std::all_of(rows.begin() + (study.reference ? 1 : 0), rows.end(), is_invalid)) {
    throw InputError::relayed(runner_->first_conflict() +
                              (study.axes.empty() ? "" : "\n  no design of the study can run"));
  }
  findings_.simulations = runner_->count_simulations(rows);
  findings_.anchors = anchors_of(study);
  for (const auto& anchor : findings_.anchors)
    anchor_rows_.push_back(
        {.point = anchor.point, .applications = std::vector<ApplicationResult>(study.applications.size())});
  runner_->check(anchor_rows_);
}

// A search lists only its first design.
void Sweep::list_designs() {
  const auto count = static_cast<std::uint64_t>(std::min<double>(study_.combinations(), max_designs));
  for (std::uint64_t number = 0; number < count; ++number) {
    options_.on_progress("planned", number, count);
    auto row = designs_.plan(designs_.point_at(number));
    if (!row) {
      findings_.dropped += study_.search ? 0 : 1;
      continue;
    }
    findings_.rows.push_back(std::move(*row));
    if (study_.search) return;
  }
  // In a large space, the constraints may drop all early combinations but not all later ones.
  Random random(0);
  for (std::uint64_t draw = 0; draw < count && study_.search; ++draw) {
    if (auto row = designs_.plan(
            designs_.point_at(static_cast<std::uint64_t>(random.uniform() * study_.combinations())))) {
      return findings_.rows.push_back(std::move(*row));
    }
  }
  if (study_.search || findings_.dropped == count)
    throw InputError(study_.constraints.front().where, "the constraints drop every design");
}

// Checks each value before the search starts, so that a typing error is found at once. A long range is
// sampled.
void Sweep::check_each_value() {
  constexpr std::size_t max_values = 100;
  std::vector<Row> rows;
  for (std::size_t axis = 0; axis < study_.axes.size(); ++axis) {
    const auto size = study_.axes[axis].steps.size();
    for (std::size_t step = 0; step < size; step += (size + max_values - 1) / max_values) {
      auto point = findings_.rows.back().point;
      point.steps[axis] = step;
      if (auto row = designs_.plan(point)) rows.push_back(std::move(*row));
    }
  }
  runner_->check(rows);
}

// A design without a price would appear to be free.
void Sweep::require_prices() const {
  const auto require = [&](Node Offer::*price, const char* name, bool is_limited, const char* limit) {
    const auto lacks = [&](const Offer& offer) { return (offer.*price).children.empty(); };
    if (!lacks(study_.common)) return;
    if (std::ranges::all_of(study_.offers, lacks)) {
      if (is_limited)
        throw InputError(study_.tree.find(limit)->place(),
                         fmt::format("the study sets {}, but has no {}", limit, name));
    } else if (const auto found = std::ranges::find_if(study_.offers, lacks); found != study_.offers.end()) {
      throw InputError(study_.axes.front().steps[found - study_.offers.begin()].front().where,
                       fmt::format("this offer has no {}, but other offers have one", name));
    }
  };
  require(&Offer::cost, "cost", study_.budget.has_value(), "budget");
  require(&Offer::power, "power", study_.power_cap.has_value(), "power_cap");
}

void Sweep::collect(std::span<Row> rows, const Store& store) {
  for (auto& row : rows) {
    if (row.status != Status::planned) continue;
    std::vector<Predictions> predictions;
    std::vector<std::string> warnings;
    std::vector<std::string> notes;
    for (const auto& application : row.applications) {
      const auto& [alone, full] = application.fingerprints;
      predictions.push_back({runner_->predictions(alone, store),
                             full.empty() ? std::vector<Prediction>() : runner_->predictions(full, store)});
      scale(predictions.back(), anchor_factor(findings_.anchors, row.point, predictions.size() - 1));
      const auto& first = predictions.back().alone.front();
      const auto prefix =
          row.applications.size() > 1 ? study_.applications[predictions.size() - 1].name + ": " : "";
      for (const auto& warning : first.warnings) warnings.push_back(prefix + warning);
      notes.insert(notes.end(), first.notes.begin(), first.notes.end());
    }
    measure(row, predictions, study_, designs_);
    if (!row.point.changes.empty()) continue;
    count_notes(findings_.warnings, warnings);
    count_notes(findings_.notes, notes);
  }
}

void Sweep::predict_anchors(const Store& store) {
  runner_->run(anchor_rows_, store);
  for (std::size_t i = 0; i < anchor_rows_.size(); ++i) {
    auto& anchor = findings_.anchors[i];
    const Row& row = anchor_rows_[i];
    const auto fail = [&](const std::string& reason) {
      throw ProgramFailure(fmt::format("{} has an anchor, but cannot run without the swept values: {}",
                                       name_of(study_, row.point), reason));
    };
    if (row.status != Status::planned) fail(row.reason);
    for (const auto& prediction :
         runner_->predictions(row.applications[anchor.application].fingerprints.front(), store)) {
      if (prediction.status != Status::ok) fail(prediction.reason);
      anchor.predicted += prediction.time / static_cast<double>(study_.seeds.size());
    }
  }
}

void Sweep::search(const Store& store) {
  auto& rows = findings_.rows;
  const auto [runs, seed] = study_.search.value();
  std::vector<Surrogate::Extent> extents;
  extents.reserve(study_.axes.size());
  for (const auto& axis : study_.axes) extents.push_back({axis.steps.size(), axis.is_ordered()});
  Search search(
      extents,
      [&](const Steps& steps) {
        const auto row = designs_.plan({steps});
        return row && !ranker_->exclusion(*row);
      },
      runs, seed);

  for (auto done = rows.size();; done = rows.size()) {
    if (const Row* reference = ranker_->reference_among(rows)) ranker_->score_rows(rows, *reference);
    std::vector<Search::Outcome> so_far;
    for (const auto& row : rows) {
      if (!row.point.is_reference) so_far.push_back({row.point.steps, row.score, row.status == Status::ok});
    }
    runner_->report_progress_as("searched", so_far.size(), runs);
    for (const auto& steps : search.next(so_far)) rows.push_back(designs_.plan({steps}).value());
    if (rows.size() == done) break;
    const auto batch = std::span(rows).subspan(done);
    runner_->check(batch);
    runner_->run(batch, store);
    collect(batch, store);
  }
  // The reference stays first, whether it is the study's reference or the first design.
  std::stable_sort(rows.begin() + 1, rows.end(),
                   [](const Row& a, const Row& b) { return a.point.steps < b.point.steps; });
}

void Sweep::probe(const Row& best, const Store& store) {
  for (std::size_t i = 0; i < study_.applications.size(); ++i)
    findings_.best_inputs.push_back(runner_->resolved(best.point, i));
  const auto resolved = parse_yaml(Source::keep({.text = findings_.best_inputs.front()}));
  std::vector<Row> probes;
  for (const auto& change : make_sensitivity_probes(study_, designs_.inputs(best.point), resolved)) {
    probes.push_back({.point = {best.point.steps, false, {change}},
                      .applications = std::vector<ApplicationResult>(best.applications.size())});
  }
  runner_->run_once();
  runner_->check(probes);
  runner_->run(probes, store);
  collect(probes, store);
  findings_.sensitivities = sensitivities_of(probes, best);
}

bool Sweep::run(const Store& store, Share shard) {
  auto& rows = findings_.rows;
  const bool is_complete = runner_->run(rows, store, study_.search ? Share() : shard);
  if (is_complete) {
    predict_anchors(store);
    collect(rows, store);
    if (study_.search) search(store);
    findings_.verdict = ranker_->decide(rows);
    findings_.effects = effects_of(study_, rows);
    if (const auto best = findings_.verdict.best) probe(rows[*best], store);
  }
  findings_.simulations = runner_->needed();
  findings_.simulated = runner_->simulated();
  return is_complete;
}

}  // namespace forerun::study
