#include "model/storage/server/striping.hpp"

#include <algorithm>
#include <cstdint>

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

}  // namespace forerun::model
