#include "model/storage/server/striping.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace forerun::model {

std::vector<ObjectRun> plan_stripes(StripeLayout layout, Bytes offset, Bytes bytes) {
  const auto size = static_cast<std::int64_t>(layout.size.value());
  const auto begin = static_cast<std::int64_t>(offset.value());
  const auto end = begin + static_cast<std::int64_t>(bytes.value());
  if (end == begin) return {};

  // The number of the file's first `length` bytes that lie in an object.
  const auto bytes_in_object = [&](int object, std::int64_t length) {
    const auto stripes = length / size;
    const auto last = stripes % layout.count;
    return stripes / layout.count * size + (object < last ? size : object == last ? length % size : 0);
  };
  const auto touched_objects = std::min<std::int64_t>((end - 1) / size - begin / size + 1, layout.count);
  const auto first =
      touched_objects == layout.count ? 0 : begin / size;  // Equivalent accesses then get equal runs.

  std::vector<ObjectRun> runs;
  for (std::int64_t step = 0; step < touched_objects; ++step) {
    const auto object = static_cast<int>((first + step) % layout.count);
    const Bytes share(static_cast<double>(bytes_in_object(object, end) - bytes_in_object(object, begin)));
    if (runs.empty() || runs.back().bytes != share) runs.push_back({object, 0, share});
    ++runs.back().count;
  }
  return runs;
}

std::vector<ObjectRun> plan_strided(StripeLayout layout, Bytes offset, Bytes bytes, double calls,
                                    Bytes stride) {
  const auto size = byte_count(layout.size);
  const auto first = static_cast<int>(byte_count(offset) / size % layout.count);
  const bool keeps_to_stripes = byte_count(stride) % size == 0 && bytes / calls <= layout.size;
  const auto step = keeps_to_stripes ? static_cast<int>(byte_count(stride) / size % layout.count) : 1;
  const double stripes = std::ceil(keeps_to_stripes ? calls : stride * calls / layout.size);
  const int reached = layout.count / std::gcd(step, layout.count);
  const auto objects = static_cast<int>(std::min<double>(stripes, reached));
  return {{first, objects, bytes / objects, step}};
}

double objects_per_call(StripeLayout layout, Bytes bytes) {
  return std::clamp<double>(std::ceil(bytes / layout.size), 1, layout.count);
}

}  // namespace forerun::model
