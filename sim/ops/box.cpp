#include "ops/box.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"

namespace forerun::inline ops {

std::int64_t volume(const Extents& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies());
}

std::int64_t position_in(const Extents& array, const Extents& point) {
  std::int64_t position = 0;
  for (std::size_t at = 0; at < array.size(); ++at) position = position * array[at] + point[at];
  return position;
}

std::string to_string(const Extents& extents) {
  return fmt::to_string(fmt::join(extents, " x "));
}

Extents chunk_grid(const Dataset& dataset) {
  return chunks_under({Extents(dataset.shape.size()), dataset.shape}, dataset.chunk).extents;
}

Box chunks_under(const Box& box, const Extents& chunk) {
  Box under = box;
  for (std::size_t at = 0; at < chunk.size(); ++at) {
    under.corner[at] /= chunk[at];
    under.extents[at] = divide_up(box.corner[at] + box.extents[at], chunk[at]) - under.corner[at];
  }
  return under;
}

Box part_in(const Box& box, const Extents& chunk, const Extents& which) {
  Box part = box;
  for (std::size_t at = 0; at < chunk.size(); ++at) {
    const auto first = box.corner[at] - which[at] * chunk[at];
    part.corner[at] = std::max<std::int64_t>(first, 0);
    part.extents[at] = std::min(first + box.extents[at], chunk[at]) - part.corner[at];
  }
  return part;
}

Generator<Extents> points_of(Box box) {
  Extents point = box.corner;
  for (auto left = volume(box.extents); left > 0; --left) {
    co_yield point;
    for (auto at = point.size(); at-- > 0 && ++point[at] == box.corner[at] + box.extents[at];)
      point[at] = box.corner[at];
  }
}

Generator<Run> runs_of(Extents array, Box box, Extents memory) {
  std::int64_t length = 1;
  for (auto at = array.size(); at-- > 0;) {
    const auto extent = std::exchange(box.extents[at], 1);
    length *= extent;
    if (extent != array[at] || extent != memory[at]) break;
  }
  for (auto starts = points_of(box); const Extents* start = starts.next();) {
    const Run run{position_in(array, *start), length};
    co_yield run;
  }
}

std::vector<std::int64_t> view_of(const Extents& array, const Box& box, std::int64_t element,
                                  std::int64_t address) {
  std::vector<std::int64_t> shape{address + position_in(array, box.corner) * element, element};
  for (auto at = array.size(); at-- > 0; element *= array[at])
    shape.insert(shape.end(), {box.extents[at], element});
  return shape;
}

}  // namespace forerun::inline ops
