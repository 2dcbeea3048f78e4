// Items by their times, those of one time in the order in which they came. It is a radix heap (Ahuja,
// Mehlhorn, Orlin and Tarjan, 1990): an event lies in the bucket of the first digit in which its time differs
// from the latest that was taken. So it is moved two or three times, and always in a row with others.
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
  // A time before the latest that was taken stands for just after it.
  void add(Seconds time, Item item);

  // Infinite if there is none.
  Seconds first_time() const { return first_time_; }

  // Appends all those of the first time.
  void take_first(std::vector<Item>& into);

 private:
  static constexpr unsigned digit_bits = 6;
  static constexpr unsigned digits = 1U << digit_bits;
  static constexpr unsigned places = 11;

  using Key = std::uint64_t;  // the bits of a time, which are in the same order

  struct Event {
    Key key;
    Item item;
  };

  struct Page {
    Page* next = nullptr;
    std::size_t size = 0;
    union {
      std::array<Event, 16> events;  // left as they are by the constructor
    };

    Page() {}  // NOLINT(modernize-use-equals-default): that would be deleted
  };

  struct Bucket {
    Page* first = nullptr;
    Page* last = nullptr;
    Key least = 0;
  };

  void put(const Event& event);
  Bucket& first_bucket();

  Slab<Page> pages_;
  std::array<std::array<Bucket, digits>, places> buckets_{};
  std::array<std::uint64_t, places> used_digits_{};  // a bit for each bucket that is not empty
  unsigned used_places_ = 0;
  Key latest_ = 0;
  Seconds first_time_ = Seconds::infinite();
};

}  // namespace forerun::inline fabric
