// Rectangular selections (boxes) in row-major arrays.
#pragma once

#include <span>
#include <string>

#include "core/generator.hpp"
#include "ops/files.hpp"

namespace forerun::inline ops {

struct Box {
  Extents corner;
  Extents extents;
};

struct Run {
  std::int64_t offset;
  std::int64_t length;
};

std::int64_t volume(const Extents& extents);
std::int64_t position_in(const Extents& array, const Extents& point);

// For example, "256 x 256".
std::string to_string(const Extents& extents);

// The number of chunks of the dataset along each dimension, and the chunks that a box touches.
Extents chunk_grid(const Dataset& dataset);
Box chunks_under(const Box& box, const Extents& chunk);

// The part of a box that lies in one chunk, relative to that chunk's corner.
Box part_in(const Box& box, const Extents& chunk, const Extents& chunk_index);

Generator<Extents> points_of(Box box);

// Yields the runs of elements that are contiguous both in the array and in a buffer with the extents
// `memory`.
Generator<Run> runs_of(Extents array, Box box, Extents memory);

// Converts the box to the argument of `Strided`.
std::vector<std::int64_t> view_of(const Extents& array, const Box& box, std::int64_t element,
                                  std::int64_t address);

}  // namespace forerun::inline ops
