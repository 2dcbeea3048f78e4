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
  for (std::size_t i = 0; i < array.size(); ++i) position = position * array[i] + point[i];
  return position;
}

std::string to_string(const Extents& extents) {
  return fmt::to_string(fmt::join(extents, " x "));
}

Extents chunk_grid(const Dataset& dataset) {
  return chunks_under({Extents(dataset.shape.size()), dataset.shape}, dataset.chunk).extents;
}

Box chunks_under(const Box& box, const Extents& chunk) {
  Box chunks = box;
  for (std::size_t i = 0; i < chunk.size(); ++i) {
    chunks.corner[i] /= chunk[i];
    chunks.extents[i] = divide_up(box.corner[i] + box.extents[i], chunk[i]) - chunks.corner[i];
  }
  return chunks;
}

Box part_in(const Box& box, const Extents& chunk, const Extents& chunk_index) {
  Box part = box;
  for (std::size_t i = 0; i < chunk.size(); ++i) {
    const auto first = box.corner[i] - chunk_index[i] * chunk[i];
    part.corner[i] = std::max<std::int64_t>(first, 0);
    part.extents[i] = std::min(first + box.extents[i], chunk[i]) - part.corner[i];
  }
  return part;
}

Generator<Extents> points_of(Box box) {
  Extents point = box.corner;
  for (auto left = volume(box.extents); left > 0; --left) {
    co_yield point;
    for (auto i = point.size(); i-- > 0 && ++point[i] == box.corner[i] + box.extents[i];)
      point[i] = box.corner[i];
  }
}

Generator<Run> runs_of(Extents array, Box box, Extents memory) {
  std::int64_t length = 1;
  for (auto i = array.size(); i-- > 0;) {
    const auto extent = std::exchange(box.extents[i], 1);
    length *= extent;
    if (extent != array[i] || extent != memory[i]) break;
  }
  for (auto starts = points_of(box); const Extents* start = starts.next();) {
    const Run run{position_in(array, *start), length};
    co_yield run;
  }
}

std::vector<std::int64_t> view_of(const Extents& array, const Box& box, std::int64_t element,
                                  std::int64_t address) {
  std::vector<std::int64_t> shape{address + position_in(array, box.corner) * element, element};
  for (auto i = array.size(); i-- > 0; element *= array[i])
    shape.insert(shape.end(), {box.extents[i], element});
  return shape;
}

}  // namespace forerun::inline ops
