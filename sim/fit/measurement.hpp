// One row of a measurement table: what was run, and how long it took.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/location.hpp"
#include "core/units.hpp"

namespace forerun::fit {

struct Measurement {
  std::string benchmark;
  std::optional<int> nodes;
  std::optional<int> ranks;
  std::optional<Bytes> bytes;
  std::optional<int> stripe_count;
  std::optional<Bytes> stripe_size;
  bool has_unknown_stripes = false;  // so that the row cannot be predicted
  Seconds time;
  std::optional<double> spread;  // the coefficient of variation

  std::string workload;  // of a whole run, as it is written
  std::string settings;  // as for --set, one after another
  Seconds startup;       // part of the time, and of no prediction
  std::optional<double> limit;
  std::string machine;
  std::string date;  // as in 2026-12-25
  bool is_fitted = false;
  int repeats = 1;
  Location where;

  // "mpi.allreduce, 4 nodes, 512 ranks, 1,024 B". Rows with the same name measured the same thing.
  std::string name() const;

  // Tells this very measurement from another of the same thing.
  std::string fingerprint() const;

  // The same, whichever workload stands for the program.
  std::string fingerprint_of_run() const;
};

using Measurements = std::vector<Measurement>;

// Keeps those of one machine, or refuses a mix if `machine` is empty.
Measurements of_one_machine(Measurements all, const std::string& machine);

// The repeats of one day become one row with their median, where the first of them stood.
Measurements pooled(const Measurements& all);

}  // namespace forerun::fit
