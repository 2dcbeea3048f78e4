// Which pages of which files a node holds. It forgets the 4 MiB of a file that were used longest ago.
#pragma once

#include <bitset>

#include "core/containers/lru_cache.hpp"
#include "core/units.hpp"

namespace forerun::model {

using Page = std::int64_t;
constexpr std::int64_t page_size = 4096;

struct Pages {
  Page first = 0;
  Page end = 0;

  Page count() const { return end - first; }
};

// The pages that a run of bytes touches.
Pages pages_of(Bytes offset, Bytes bytes);

// One version of a file, as a cache knows it.
struct CachedFile {
  std::uint64_t key;
  double warm_share = 0;  // of its segments, which were there from the start
};

class PageCache {
 public:
  explicit PageCache(Bytes capacity) : capacity_(capacity) {}

  // The first page within these that is held, or that is not; their end if there is none.
  Page first_held(CachedFile file, Pages pages) { return first_that(true, file, pages); }
  Page first_missing(CachedFile file, Pages pages) { return first_that(false, file, pages); }
  bool holds(CachedFile file, Page page) { return first_held(file, {page, page + 1}) == page; }

  // Adds them, or counts them as used. Each takes the room of `weight` pages.
  void keep(CachedFile file, Pages pages, double weight);

  std::size_t segments() const { return segments_.size(); }
  void forget_oldest();

 private:
  static constexpr Page segment_pages = 1024;

  struct Segment {
    std::bitset<segment_pages> pages;
    Bytes room;
  };

  Page first_that(bool is_held, CachedFile file, Pages pages);

  Bytes capacity_;
  Bytes used_;
  LruCache<Segment> segments_;
};

}  // namespace forerun::model
