// The axes of a study's sweep: lists, ranges and zipped paths.
#pragma once

#include <string>
#include <vector>

#include "config/section.hpp"

namespace forerun::study {

constexpr std::size_t max_designs = 100'000;

struct Axis {
  std::vector<std::string> paths;        // more than one if paths are zipped
  std::vector<std::vector<Node>> steps;  // Each step has one value per path.

  std::string label(std::size_t position) const;

  // Returns whether neighbouring steps are similar, which is true of numbers but not of names.
  bool is_ordered() const;
};

std::vector<Axis> read_axes(const Section& sweep);

// Returns the entries of a map whose keys are paths. A nested map extends the path, unless `is_value` is true
// for it.
std::vector<Node> by_path(const Node& map, bool (*is_value)(const Node&));

// Formats a value as it would be written after `--set PATH=`.
std::string label_of(const Node& value);

extern const Schema range_schema;

}  // namespace forerun::study
