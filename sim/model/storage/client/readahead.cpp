#include "model/storage/client/readahead.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

namespace forerun::model {
namespace {

Page initial_window_size(Page requested, Page limit) {
  const auto size = static_cast<Page>(std::bit_ceil(static_cast<std::uint64_t>(requested)));
  return size <= limit / 32 ? 4 * size : size <= limit / 4 ? 2 * size : limit;
}

Page next_window_size(Page size, Page limit) {
  return size < limit / 16 ? 4 * size : std::min(2 * size, limit);
}

}  // namespace

// If the window's marker is the page that was missed, the next window is fetched together with this one.
Pages LinuxReadahead::open(Pages requested, Page size, Page ahead, Page limit) {
  if (ahead == size) {
    const Page more = next_window_size(size, limit);
    ahead = size + more <= limit ? more : limit / 2;
    size = std::min(size + more, limit);
  }
  window_ = {requested.first, requested.first + size};
  marker_ = window_.end - ahead;
  return window_;
}

Pages LinuxReadahead::on_miss(Pages requested, Page history, Page limit) {
  if (requested.first > 0 && (requested.first == window_.end || requested.first == marker_)) {
    const Page size = next_window_size(window_.count(), limit);
    return open(requested, size, size, limit);
  }
  if (requested.first == 0 || requested.count() > limit || requested.first == previous_ ||
      requested.first == previous_ + 1) {
    const Page size = initial_window_size(requested.count(), limit);
    return open(requested, size, size > requested.count() ? size - requested.count() : size, limit);
  }
  if (history <= requested.count()) return requested;
  return open(requested,
              std::min((history >= requested.first ? 2 * history : history) + requested.count(), limit), 1,
              limit);
}

Pages LinuxReadahead::on_marker(Page limit) {
  window_ = {window_.end, window_.end + next_window_size(window_.count(), limit)};
  marker_ = window_.first;
  return window_;
}

std::vector<Pages> StreamReadahead::after(Pages read, Page request, Page limit) {
  constexpr Page sequential_tolerance = 8;
  constexpr int max_strides_ahead = 32;
  const Pages last = std::exchange(previous_, read);
  if (read.first == last.first && read.end == last.end) return {};
  if (last.end >= 0 && std::abs(read.first - last.end) <= sequential_tolerance) {
    window_ =
        std::min(limit, std::max(request, window_ + (read.end / request - last.end / request) * request));
    const Page until = limit < request ? read.end + limit : (read.end + window_) / request * request;
    std::vector<Pages> ahead;
    // The window is split into a few fetches, so that the reader does not wait for all of it at once.
    const Page step = std::max(request, window_ / 4 / request * request);
    for (Page from = std::max(read.end, fetched_to_); from < until; from += step)
      ahead.push_back({from, std::min(until, from + step)});
    fetched_to_ = std::max(fetched_to_, until);
    return ahead;
  }
  window_ = fetched_to_ = 0;
  const Page stride = read.first - last.first;
  // Rows whose length is not a multiple of a page give strides that differ by one page.
  repeats_ = last.end >= 0 && stride > 0 && std::abs(stride - std::exchange(stride_, stride)) <= 1
                 ? repeats_ + 1
                 : 0;
  std::vector<Pages> ahead;
  for (Page step_count = 1; step_count <= std::min<Page>({repeats_, max_strides_ahead, limit / read.count()});
       ++step_count)
    ahead.push_back({read.first + step_count * stride, read.end + step_count * stride});
  return ahead;
}

}  // namespace forerun::model
