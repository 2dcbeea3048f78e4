#include <list>

#include "core/containers/external_sorter.hpp"
#include "core/containers/match_queue.hpp"
#include "core/containers/slab.hpp"
#include "core/random.hpp"
#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

struct Item {
  int serial = 0;
  int kind = 0;

  explicit operator bool() const { return serial != 0; }
  std::array<int, 1> keys() const { return {kind}; }
  bool operator==(const Item&) const = default;
};

TEST_CASE("a lineup finds the oldest item of a key, as a plain list does") {
  Random random(1);
  MatchQueue<Item> lineup;
  std::list<Item> plain;
  for (int serial = 1; serial < 6000; ++serial) {
    const int kind = random.below(40);
    if (random.uniform() < (serial / 1000 % 2 == 0 ? 0.6 : 0.1)) {
      lineup.push(plain.emplace_back(Item{serial, kind}));
      continue;
    }
    const auto oldest = std::ranges::find(plain, kind, &Item::kind);
    const auto found = lineup.find(kind, [](auto /*position*/) { return true; });
    REQUIRE((found == MatchQueue<Item>::none) == (oldest == plain.end()));
    if (oldest == plain.end()) continue;
    REQUIRE(lineup.take(found) == *oldest);
    plain.erase(oldest);
  }
}

TEST_CASE("a slab uses a dropped object's place again, and visits only those alive") {
  Slab<Item> slab;
  std::vector<Item*> items;
  for (int serial = 1; serial <= 300; ++serial) items.push_back(&(slab.make() = {serial}));
  slab.drop(*items[9]);
  slab.drop(*items[199]);
  int sum = 0;
  slab.each([&](const Item& item) { sum += item.serial; });
  CHECK(sum == 300 * 301 / 2 - 10 - 200);
  CHECK(&slab.make() == items[199]);
}

TEST_CASE("a sorter agrees with a stable sort, in memory and across runs on disk") {
  Random random(2);
  for (const int count : {0, 1, 256, 257, 5000}) {
    ExternalSorter<Item, ByField<&Item::kind>, 256 * sizeof(Item)> sorter;
    std::vector<Item> plain;
    for (int serial = 0; serial < count; ++serial)
      sorter.add(plain.emplace_back(Item{serial, random.below(100)}));
    std::ranges::stable_sort(plain, {}, &Item::kind);
    for (int pass = 0; pass < 2; ++pass) {
      std::vector<Item> sorted;
      for (auto item = sorter.read(); item; ++item) sorted.push_back(*item);
      CHECK(sorted == plain);
    }
  }
}

}  // namespace
}  // namespace forerun::test
