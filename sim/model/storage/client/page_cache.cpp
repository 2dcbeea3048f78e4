#include "model/storage/client/page_cache.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/random.hpp"

namespace forerun::model {

Pages pages_of(Bytes offset, Bytes bytes) {
  return {byte_count(offset) / page_size, divide_up(byte_count(offset + bytes), page_size)};
}

Page PageCache::find_first_page(bool is_held, CachedFile file, Pages pages) {
  for (Page page = pages.first; page < pages.end;) {
    const Page base = page / segment_pages * segment_pages;
    const Page end = std::min(pages.end, base + segment_pages);
    const auto key = key_of(file.key, base);
    const bool is_warm = file.warm_share > 0 && Random(key).uniform() < file.warm_share;
    const Segment* segment = is_warm ? nullptr : segments_.find(key);
    if (segment == nullptr || segment->pages.all()) {
      if ((is_warm || segment != nullptr) == is_held) return page;
      page = end;
      continue;
    }
    for (; page < end; ++page) {
      if (segment->pages[page - base] == is_held) return page;
    }
  }
  return pages.end;
}

void PageCache::keep(CachedFile file, Pages pages, double weight) {
  // If the pages exceed the capacity, only the last ones would stay in the cache.
  pages.first = std::max(pages.first, pages.end - byte_count(capacity_) / page_size);
  for (Page page = pages.first; page < pages.end;) {
    const Page base = page / segment_pages * segment_pages;
    const Page end = std::min(pages.end, base + segment_pages);
    auto& segment = segments_.use(key_of(file.key, base));
    const auto added =
        (~decltype(segment.pages)() >> (segment_pages - (end - page)) << (page - base)) & ~segment.pages;
    const Bytes charged_size = to_bytes(page_size) * static_cast<double>(added.count()) * weight;
    segment.pages |= added;
    segment.charged_size += charged_size;
    for (used_ += charged_size; used_ > capacity_ && segments() > 1;) forget_oldest();
    page = end;
  }
}

void PageCache::forget_oldest() {
  used_ -= segments_.oldest().charged_size;
  segments_.forget_oldest();
}

}  // namespace forerun::model
