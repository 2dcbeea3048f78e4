#include "traces/native/selections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "ops/box.hpp"

namespace forerun::traces::native {
namespace {

enum Form : Field { whole, regular, blocks, points, bounds, empty };

class FieldCursor {
 public:
  explicit FieldCursor(Fields fields) : rest_(fields) {}

  bool has_more() const { return !rest_.empty(); }

  Extents take(Field count) {
    if (count < 0 || count > std::ssize(rest_)) throw Malformed("a dataset or a selection lacks fields");
    const auto taken = std::exchange(rest_, rest_.subspan(count)).first(count);
    return {taken.begin(), taken.end()};
  }

 private:
  Fields rest_;
};

// Returns from + steps * stride, clamped because a call that failed may have recorded any numbers.
Field clamped_offset(Field from, Field steps, Field stride) {
  constexpr double max_offset = 1e18;
  return static_cast<Field>(
      std::clamp(static_cast<double>(from) + static_cast<double>(steps) * static_cast<double>(stride),
                 -max_offset, max_offset));
}

// Blocks that touch along a dimension are merged along that dimension.
std::vector<Box> regular_boxes(FieldCursor& cursor, Field dimensions) {
  constexpr double max_boxes = 4096;
  const auto start = cursor.take(dimensions);
  const auto stride = cursor.take(dimensions);
  auto count = cursor.take(dimensions);
  auto block = cursor.take(dimensions);
  double box_count = 1;
  for (Field at = 0; at < dimensions; ++at)
    box_count *= stride[at] == block[at] ? 1 : static_cast<double>(count[at]);
  for (Field at = 0; at < dimensions; ++at) {
    if (count[at] > 1 && (stride[at] == block[at] || box_count > max_boxes))
      block[at] = clamped_offset(block[at], std::exchange(count[at], 1) - 1, stride[at]);
  }
  std::vector<Box> boxes;
  for (auto repeats = points_of({Extents(dimensions), count}); const Extents* repeat = repeats.next();) {
    auto& box = boxes.emplace_back(Box{start, block});
    for (Field at = 0; at < dimensions; ++at)
      box.corner[at] = clamped_offset(start[at], (*repeat)[at], stride[at]);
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

Dataset decode_dataset(const Record& definition) {
  constexpr Field contiguous = 1;
  constexpr Field chunked = 2;
  const auto& fields = definition.fields;
  Dataset dataset{.name = std::string(definition.text), .element = fields[2], .exists = false};
  FieldCursor cursor(fields.subspan(7));
  const Field dimensions = cursor.take(1).front();
  dataset.shape = cursor.take(dimensions);
  const auto chunk = cursor.take(dimensions);
  if (fields[3] == chunked) {
    dataset.chunk = chunk;
    dataset.cache_bytes = std::max<Field>(fields[5], 0);
    dataset.cache_slots = std::max<Field>(fields[6], 0);
  }
  if (fields[4] > 0) dataset.address = fields[4];
  for (; cursor.has_more(); cursor.take(cursor.take(1).front()))
    dataset.filter = {name_of_filter(cursor.take(1).front())};

  auto bytes = static_cast<double>(dataset.element);
  for (const auto extent : dataset.shape) bytes *= static_cast<double>(std::max<Field>(extent, 0));
  const bool is_valid = bytes > 0 && bytes < 1e17 &&
                        std::ranges::all_of(dataset.chunk, [](Field extent) { return extent > 0; });
  if (!is_valid || (fields[3] != contiguous && fields[3] != chunked)) dataset.shape.clear();
  return dataset;
}

std::vector<std::int64_t> decode_boxes(Fields form, const Extents& array) {
  const auto dimensions = std::ssize(array);
  FieldCursor cursor(form.subspan(1));
  std::vector<Box> boxes;
  if (form[0] == whole || form[0] == empty)
    boxes.push_back({Extents(dimensions), form[0] == whole ? array : Extents(dimensions)});
  if (form[0] == regular) boxes = regular_boxes(cursor, dimensions);
  while ((form[0] == blocks || form[0] == points || form[0] == bounds) && cursor.has_more()) {
    auto& box = boxes.emplace_back(Box{cursor.take(dimensions)});
    box.extents = form[0] == points ? box.corner : cursor.take(dimensions);
    for (Field at = 0; at < dimensions; ++at)
      box.extents[at] = clamped_offset(box.extents[at], -1, box.corner[at]) + 1;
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
