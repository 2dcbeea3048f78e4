#include "traces/native/selections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "ops/box.hpp"

namespace forerun::traces::native {
namespace {

enum Form : Field { whole, regular, blocks, points, bounds, empty };

class Numbers {
 public:
  explicit Numbers(Fields fields) : rest_(fields) {}

  bool are_left() const { return !rest_.empty(); }

  Extents take(Field count) {
    if (count < 0 || count > std::ssize(rest_)) throw Malformed("a dataset or a selection lacks fields");
    const auto taken = std::exchange(rest_, rest_.subspan(count)).first(count);
    return {taken.begin(), taken.end()};
  }

 private:
  Fields rest_;
};

// Returns from + steps * stride, clamped because a call that failed may have recorded any numbers.
Field stepped(Field from, Field steps, Field stride) {
  constexpr double far = 1e18;
  return static_cast<Field>(std::clamp(
      static_cast<double>(from) + static_cast<double>(steps) * static_cast<double>(stride), -far, far));
}

// Blocks that touch along a dimension are merged along that dimension.
std::vector<Box> regular_boxes(Numbers& numbers, Field dimensions) {
  constexpr double max_boxes = 4096;
  const auto start = numbers.take(dimensions);
  const auto stride = numbers.take(dimensions);
  auto count = numbers.take(dimensions);
  auto block = numbers.take(dimensions);
  double all = 1;
  for (Field at = 0; at < dimensions; ++at)
    all *= stride[at] == block[at] ? 1 : static_cast<double>(count[at]);
  for (Field at = 0; at < dimensions; ++at) {
    if (count[at] > 1 && (stride[at] == block[at] || all > max_boxes))
      block[at] = stepped(block[at], std::exchange(count[at], 1) - 1, stride[at]);
  }
  std::vector<Box> boxes;
  for (auto repeats = points_of({Extents(dimensions), count}); const Extents* repeat = repeats.next();) {
    auto& box = boxes.emplace_back(Box{start, block});
    for (Field at = 0; at < dimensions; ++at) box.corner[at] = stepped(start[at], (*repeat)[at], stride[at]);
  }
  return boxes;
}

}  // namespace

std::string name_of_filter(Field number) {
  static const std::map<Field, std::string> names{
      {1, "deflate"},     {2, "shuffle"}, {3, "fletcher32"}, {4, "szip"},    {5, "nbit"},
      {6, "scaleoffset"}, {32000, "lzf"}, {32001, "blosc"},  {32004, "lz4"}, {32015, "zstd"}};
  return names.contains(number) ? names.at(number) : fmt::format("filter {}", number);
}

Dataset dataset_of(const Record& definition) {
  constexpr Field contiguous = 1;
  constexpr Field chunked = 2;
  const auto& fields = definition.fields;
  Dataset dataset{.name = std::string(definition.text), .element = fields[2], .exists = false};
  Numbers numbers(fields.subspan(7));
  const Field dimensions = numbers.take(1).front();
  dataset.shape = numbers.take(dimensions);
  const auto chunk = numbers.take(dimensions);
  if (fields[3] == chunked) {
    dataset.chunk = chunk;
    dataset.cache_bytes = std::max<Field>(fields[5], 0);
    dataset.cache_slots = std::max<Field>(fields[6], 0);
  }
  if (fields[4] > 0) dataset.address = fields[4];
  for (; numbers.are_left(); numbers.take(numbers.take(1).front()))
    dataset.filter = {name_of_filter(numbers.take(1).front())};

  auto bytes = static_cast<double>(dataset.element);
  for (const auto extent : dataset.shape) bytes *= static_cast<double>(std::max<Field>(extent, 0));
  const bool is_valid = bytes > 0 && bytes < 1e17 &&
                        std::ranges::all_of(dataset.chunk, [](Field extent) { return extent > 0; });
  if (!is_valid || (fields[3] != contiguous && fields[3] != chunked)) dataset.shape.clear();
  return dataset;
}

std::vector<std::int64_t> boxes_of(Fields form, const Extents& array) {
  const auto dimensions = std::ssize(array);
  Numbers numbers(form.subspan(1));
  std::vector<Box> boxes;
  if (form[0] == whole || form[0] == empty)
    boxes.push_back({Extents(dimensions), form[0] == whole ? array : Extents(dimensions)});
  if (form[0] == regular) boxes = regular_boxes(numbers, dimensions);
  while ((form[0] == blocks || form[0] == points || form[0] == bounds) && numbers.are_left()) {
    auto& box = boxes.emplace_back(Box{numbers.take(dimensions)});
    box.extents = form[0] == points ? box.corner : numbers.take(dimensions);
    for (Field at = 0; at < dimensions; ++at)
      box.extents[at] = stepped(box.extents[at], -1, box.corner[at]) + 1;
  }
  // A call that failed may have asked for more than there is.
  std::vector<std::int64_t> flat;
  for (auto& [corner, extents] : boxes) {
    for (Field at = 0; at < dimensions; ++at) {
      corner[at] = std::clamp<Field>(corner[at], 0, array[at]);
      extents[at] = std::clamp<Field>(extents[at], 0, array[at] - corner[at]);
    }
    flat.insert(flat.end(), corner.begin(), corner.end());
    flat.insert(flat.end(), extents.begin(), extents.end());
  }
  return flat;
}

}  // namespace forerun::traces::native
