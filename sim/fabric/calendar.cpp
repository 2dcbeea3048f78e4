#include "fabric/calendar.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <span>
#include <utility>

#include "core/callback.hpp"
#include "fabric/links.hpp"

namespace forerun::inline fabric {

template <class Item>
void Calendar<Item>::add(Seconds time, Item item) {
  const Key key = std::max(std::bit_cast<Key>(time.value()), latest_ + 1);
  first_time_ = std::min(first_time_, Seconds(std::bit_cast<double>(key)));
  put({key, item});
}

template <class Item>
inline void Calendar<Item>::put(const Event& event) {
  const auto place = static_cast<unsigned>(std::bit_width(event.key ^ latest_) - 1) / digit_bits;
  const auto digit = (event.key >> (place * digit_bits)) % digits;
  Bucket& bucket = buckets_[place][digit];
  if (bucket.first == nullptr) {
    Page* page = &pages_.make();
    bucket = {page, page, event.key, 1};
    used_digits_[place] |= std::uint64_t{1} << digit;
    used_places_ |= 1U << place;
  } else if (bucket.last->size == bucket.last->events.size()) {
    bucket.last = bucket.last->next = &pages_.make();
    ++bucket.pages;
  }
  bucket.min_key = std::min(bucket.min_key, event.key);
  bucket.last->events[bucket.last->size++] = event;
}

template <class Item>
inline auto Calendar<Item>::first_bucket() -> Bucket& {
  const auto place = std::countr_zero(used_places_);
  return buckets_[place][std::countr_zero(used_digits_[place])];
}

// The items of a small bucket are about to run.
template <class Item>
inline void Calendar<Item>::prefetch(const Bucket& bucket) {
  constexpr std::size_t max_pages_in_bucket = 24;
  if (bucket.min_key <= prefetched_until_ || bucket.pages > max_pages_in_bucket || !is_large()) return;
  for (const Page* page = bucket.first; page != nullptr; page = page->next) {
    for (const auto& event : std::span(page->events.data(), page->size)) {
      prefetched_until_ = std::max(prefetched_until_, event.key);
      to_prefetch_.push_back(event.item);
    }
  }
  if constexpr (std::is_same_v<Item, Callback>)
    prefetch_in_stages(to_prefetch_, std::mem_fn(&Callback::prefetch));
}

template <class Item>
void Calendar<Item>::take_first(std::vector<Item>& into) {
  const Bucket bucket = std::exchange(first_bucket(), {});
  auto& used = used_digits_[std::countr_zero(used_places_)];
  if ((used &= used - 1) == 0) used_places_ &= used_places_ - 1;

  if constexpr (std::is_same_v<Item, Callback>) prefetch(bucket);
  latest_ = bucket.min_key;
  for (Page* page = bucket.first; page != nullptr; pages_.drop(*std::exchange(page, page->next))) {
    if (page->next != nullptr) prefetch_object(page->next);
    for (const auto& event : std::span(page->events.data(), page->size))
      event.key == latest_ ? into.push_back(event.item) : put(event);
  }
  first_time_ =
      used_places_ == 0 ? Seconds::infinite() : Seconds(std::bit_cast<double>(first_bucket().min_key));
}

template class Calendar<Callback>;
template class Calendar<LinkId>;

}  // namespace forerun::inline fabric
