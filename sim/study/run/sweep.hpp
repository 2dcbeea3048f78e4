// Runs a study: plans and checks its designs, simulates them, and collects the results for the reports.
#pragma once

#include <optional>

#include "study/rank/ranker.hpp"
#include "study/rank/sensitivity.hpp"
#include "study/run/runner.hpp"
#include "study/spec/anchors.hpp"

namespace forerun::study {

// A warning or a note from the simulations, with the number of designs that produced it.
struct CountedNote {
  std::string text;
  std::size_t designs = 0;
};

struct Findings {
  std::vector<Row> rows;    // the reference, and then the designs in sweep order
  std::size_t dropped = 0;  // the number of designs that constraints dropped
  std::string score;        // the expression of the score
  bool scores_throughput = false;
  bool has_throughput = false;

  Verdict verdict;
  std::vector<Anchor> anchors;
  std::vector<Effect> effects;
  std::vector<Sensitivity> sensitivities;
  std::vector<CountedNote> warnings;
  std::vector<CountedNote> notes;
  std::vector<std::string> best_inputs;  // YAML, one text per application

  std::size_t simulations = 0;  // the number that the rows need
  std::size_t simulated = 0;    // the number that this process ran
};

class Sweep {
 public:
  // Checks every design. For a search, checks the first design and each value of each axis. Throws
  // InputError.
  Sweep(const Study& study, RunnerOptions options);

  // Before `run`, the rows are only planned.
  const Findings& findings() const { return findings_; }

  // Returns false if other shards have not finished. A search is not divided in advance: its shards share
  // each batch.
  bool run(const Store& store, Share shard = {});

 private:
  void list_designs();

  void check_each_value();
  void require_prices() const;
  void predict_anchors(const Store& store);
  void search(const Store& store);
  void collect(std::span<Row> rows, const Store& store);
  void probe(const Row& best, const Store& store);

  const Study& study_;
  Designs designs_;
  RunnerOptions options_;
  Findings findings_;
  std::vector<Row> anchor_rows_;
  std::optional<Ranker> ranker_;
  std::optional<Runner> runner_;
};

}  // namespace forerun::study
