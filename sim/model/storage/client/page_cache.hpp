// The pages of files that one node holds. It evicts the least recently used segment of 4 MiB.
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

// Returns the pages that a range of bytes touches.
Pages pages_of(Bytes offset, Bytes bytes);

// The identity of one version of a file in a cache.
struct CachedFile {
  std::uint64_t key;
  double warm_share = 0;  // the fraction of the file's segments that were cached at the start
};

class PageCache {
 public:
  explicit PageCache(Bytes capacity) : capacity_(capacity) {}

  // Each returns the first of the pages that is cached, or that is not. It returns their end if there is
  // none.
  Page first_held(CachedFile file, Pages pages) { return find_first_page(true, file, pages); }
  Page first_missing(CachedFile file, Pages pages) { return find_first_page(false, file, pages); }
  bool holds(CachedFile file, Page page) { return first_held(file, {page, page + 1}) == page; }

  // Adds the pages, or marks them as used. Each page takes the space of `weight` pages.
  void keep(CachedFile file, Pages pages, double weight);

  std::size_t segments() const { return segments_.size(); }
  void forget_oldest();

 private:
  static constexpr Page segment_pages = 1024;

  struct Segment {
    std::bitset<segment_pages> pages;
    Bytes charged_size;
  };

  Page find_first_page(bool is_held, CachedFile file, Pages pages);

  Bytes capacity_;
  Bytes used_;
  LruCache<Segment> segments_;
};

}  // namespace forerun::model
