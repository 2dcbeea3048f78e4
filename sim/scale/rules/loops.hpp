// Folds columns that repeat into loops.
#pragma once

#include "scale/rules/columns.hpp"

namespace forerun::scale {

constexpr int max_loop_depth = 8;

// A column, or a loop. All iterations of a loop have the same structure.
struct LoopItem {
  int column = none;
  std::vector<std::vector<LoopItem>> iterations;
  bool grows = false;  // the number of iterations differs between runs

  std::uint64_t structure = 0;
  std::uint64_t runs = 0;    // one bit for each run that has the item
  std::vector<int> columns;  // the columns of the first iteration
  int depth = 0;
};

std::uint64_t runs_in(std::span<const LoopItem> items);

// First folds the loops whose length depends on the run, in which peers may change from iteration to
// iteration. Then folds plain repeats, which only make the model shorter.
std::vector<LoopItem> fold(const Columns& columns, const TraceSet& trace_set);

}  // namespace forerun::scale
