// A priority queue of items by time. Items with the same time keep the order in which they were added. It is
// a radix heap (Ahuja, Mehlhorn, Orlin and Tarjan, 1990): an item's bucket is the first digit in which its
// time differs from the time that was last taken. Each item is therefore moved only two or three times, and
// always together with its neighbours in memory.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/containers/slab.hpp"
#include "core/units.hpp"

namespace forerun::inline fabric {

template <class Item>
class Calendar {
 public:
  // A time before the one that was last taken counts as just after it.
  void add(Seconds time, Item item);

  // Returns infinity if the calendar is empty.
  Seconds first_time() const { return first_time_; }

  // Whether it has held so many items that the simulation is unlikely to fit in the caches.
  bool is_large() const { return pages_.capacity() > 256; }

  // Removes all items of the first time, and appends them to `into`.
  void take_first(std::vector<Item>& into);

 private:
  static constexpr unsigned digit_bits = 6;
  static constexpr unsigned digits = 1U << digit_bits;
  static constexpr unsigned places = 11;

  using Key = std::uint64_t;  // The bits of a time sort in the same order as the time.

  struct Event {
    Key key;
    Item item;
  };

  struct Page {
    Page* next = nullptr;
    std::size_t size = 0;
    union {
      std::array<Event, 16> events;  // The constructor does not initialise them.
    };

    Page() {}  // NOLINT(modernize-use-equals-default): that would be deleted
  };

  struct Bucket {
    Page* first = nullptr;
    Page* last = nullptr;
    Key min_key = 0;
    std::size_t pages = 0;
  };

  void put(const Event& event);
  Bucket& first_bucket();
  void prefetch(const Bucket& bucket);

  Slab<Page> pages_;
  std::array<std::array<Bucket, digits>, places> buckets_{};
  std::array<std::uint64_t, places> used_digits_{};  // a bit for each bucket that is not empty
  unsigned used_places_ = 0;
  Key latest_ = 0;
  Key prefetched_until_ = 0;
  std::vector<Item> to_prefetch_;
  Seconds first_time_ = Seconds::infinite();
};

}  // namespace forerun::inline fabric
