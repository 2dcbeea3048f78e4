#include "fabric/calendar.hpp"

#include <algorithm>
#include <bit>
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
    bucket = {page, page, event.key};
    used_digits_[place] |= std::uint64_t{1} << digit;
    used_places_ |= 1U << place;
  } else if (bucket.last->size == bucket.last->events.size()) {
    bucket.last = bucket.last->next = &pages_.make();
  }
  bucket.min_key = std::min(bucket.min_key, event.key);
  bucket.last->events[bucket.last->size++] = event;
}

template <class Item>
inline auto Calendar<Item>::first_bucket() -> Bucket& {
  const auto place = std::countr_zero(used_places_);
  return buckets_[place][std::countr_zero(used_digits_[place])];
}

template <class Item>
void Calendar<Item>::take_first(std::vector<Item>& into) {
  const Bucket bucket = std::exchange(first_bucket(), {});
  auto& used = used_digits_[std::countr_zero(used_places_)];
  if ((used &= used - 1) == 0) used_places_ &= used_places_ - 1;

  latest_ = bucket.min_key;
  for (Page* page = bucket.first; page != nullptr; pages_.drop(*std::exchange(page, page->next))) {
    __builtin_prefetch(page->next);
    for (const auto& event : std::span(page->events.data(), page->size)) {
      // The items of a small bucket are about to run, so their data is prefetched.
      if constexpr (std::is_same_v<Item, Callback>) {
        if (bucket.first == bucket.last) event.item.prefetch();
      }
      event.key == latest_ ? into.push_back(event.item) : put(event);
    }
  }
  first_time_ =
      used_places_ == 0 ? Seconds::infinite() : Seconds(std::bit_cast<double>(first_bucket().min_key));
}

template class Calendar<Callback>;
template class Calendar<LinkId>;

}  // namespace forerun::inline fabric
