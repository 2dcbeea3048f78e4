// Folds columns that repeat into loops.
#pragma once

#include "scale/columns.hpp"

namespace forerun::scale {

constexpr int deepest_nest = 8;

// A column, or a loop. All rounds of a loop have the same structure.
struct Item {
  int column = none;
  std::vector<std::vector<Item>> rounds;
  bool grows = false;  // some runs go round more often than others

  std::uint64_t structure = 0;
  std::uint64_t runs = 0;    // a bit for each that is in it
  std::vector<int> columns;  // of its first round
  int depth = 0;
};

std::uint64_t runs_in(std::span<const Item> items);

// First come the loops whose length depends on the run. In those, peers may move on from round to round. Then
// come plain repeats, which only make the model shorter.
std::vector<Item> fold(const Columns& columns, const Evidence& evidence);

}  // namespace forerun::scale
