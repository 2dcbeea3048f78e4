// What a study varies: lists, ranges and zipped paths.
#pragma once

#include <string>
#include <vector>

#include "config/section.hpp"

namespace forerun::study {

constexpr std::size_t most_designs = 100'000;

struct Axis {
  std::vector<std::string> paths;        // several when they are zipped
  std::vector<std::vector<Node>> steps;  // each has a value for every path

  std::string label(std::size_t position) const;

  // Whether neighbouring steps are alike, as numbers are and names are not.
  bool is_ordered() const;
};

std::vector<Axis> read_axes(const Section& sweep);

// The entries of a map whose keys are paths. A nested map spells a path too, unless `is_value` claims it.
std::vector<Node> by_path(const Node& map, bool (*is_value)(const Node&));

// As it would be written after `--set PATH=`.
std::string label_of(const Node& value);

extern const Schema range_schema;

}  // namespace forerun::study
