#include "model/storage/client/read_cache.hpp"

#include <algorithm>

#include "core/random.hpp"
#include "fabric/pause.hpp"

namespace forerun::model {
namespace {

// This limit is for all nodes together, and corresponds to about 250 MB of the simulator's memory.
constexpr std::size_t max_segments = 1 << 20;

}  // namespace

ReadCache::NodeCache& ReadCache::cache_of(const Client& client, const File& file) {
  const auto key = settings_.cache_key(client.endpoint.node, file);
  const auto found = nodes_.find(key);
  if (found != nodes_.end()) return found->second;
  return nodes_.emplace(key, NodeCache{PageCache(settings_.cache_for(file).size)}).first->second;
}

ReadCache::Reader& ReadCache::reader_of(const Client& client, CachedFile file) {
  return readers_.use(key_of(file.key, client.rank, client.thread));
}

CachedFile ReadCache::identify(const Client& client, const File& file) {
  const auto* version = versions_.find(file.id);
  const auto* evictions = evictions_.find(key_of(file.id, client.endpoint.node));
  const Bytes set_size = file.size * static_cast<double>(file.set->count);
  const Bytes cache_size = settings_.cache_for(file).size;
  const bool is_warm = file.set->caching == FileSet::Caching::warm && evictions == nullptr;
  return {key_of(file.id, version != nullptr ? version->number : 0, evictions != nullptr ? *evictions : 0),
          !is_warm                ? 0
          : set_size > cache_size ? cache_size / set_size
                                  : 1};
}

void ReadCache::evict(const Client& client, const File& file) {
  ++evictions_.use(key_of(file.id, client.endpoint.node));
}

void ReadCache::keep(NodeCache& node_cache, CachedFile file, Pages pages, double weight) {
  auto& cache = node_cache.pages;
  segments_ -= cache.segments();
  cache.keep(file, pages, weight);
  while (segments_ + cache.segments() > max_segments && cache.segments() > max_segments / nodes_.size()) {
    cache.forget_oldest();
    has_overflowed_ = true;
  }
  segments_ += cache.segments();
}

void ReadCache::keep_written(NodeCache& cache) {
  for (const auto& [file, pages, weight] : cache.written) keep(cache, file, pages, weight);
  cache.written.clear();
}

void ReadCache::note_write(const Client& client, const Call& call) {
  auto& version = versions_.use(call.file.id);
  if (version.writer != client.endpoint.node || version.is_held_elsewhere)
    version = {client.endpoint.node, false, version.number + 1};
  constexpr std::size_t max_written = 1024;
  auto& cache = cache_of(client, call.file);
  const Written write{identify(client, call.file), pages_of(call.packed_offset(), call.bytes), client.weight};
  if (Written* last = cache.written.empty() ? nullptr : &cache.written.back();
      last != nullptr && last->file.key == write.file.key && last->weight == write.weight &&
      write.pages.first >= last->pages.first && write.pages.first <= last->pages.end) {
    last->pages.end = std::max(last->pages.end, write.pages.end);
    return;
  }
  if (cache.written.size() == max_written) keep_written(cache);
  cache.written.push_back(write);
}

Task ReadCache::fetch(Client client, Call call, CachedFile file, Pages pages, bool is_demand_read) {
  auto& fetches = cache_of(client, call.file).fetches;
  const auto entry = fetches.emplace(fetches.end());
  entry->file = file.key;
  entry->pages = pages;
  const Callback arrive = entry->arrival.hold();
  const Bytes bytes = to_bytes(pages.count() * page_size);
  call = call.part({}, bytes);
  if (call.is_consecutive()) {
    call.offset = to_bytes(pages.first * page_size);
    call.calls = 1;
  }
  call.follows_on |= !is_demand_read;
  // Readahead follows a stride, so only the first call of a strided run waits for the latency.
  call.is_awaited = is_demand_read && call.stride == Bytes();
  reader_of(client, file).unread += bytes;
  if (call.file.tier != FileSet::Tier::scratch) fetched_ += call.bytes * client.weight;
  co_await servers_.move(client, call);
  std::list<Fetch> ended;
  ended.splice(ended.end(), fetches, entry);
  arrive();
}

void ReadCache::fetch_missing(const Client& client, const Call& call, CachedFile file, Pages pages,
                              bool is_demand_read) {
  if (call.file.size > Bytes() && call.is_consecutive())
    pages.end = std::min(pages.end, pages_of({}, std::max(call.file.size, call.end())).end);
  auto& node_cache = cache_of(client, call.file);
  auto& cache = node_cache.pages;
  for (Page page = cache.first_missing(file, pages); page < pages.end;
       page = cache.first_missing(file, {page, pages.end})) {
    const Pages gap{page, cache.first_held(file, {page, pages.end})};
    fetch(client, call, file, gap, is_demand_read).start();
    page = gap.end;
  }
  if (pages.count() > 0) keep(node_cache, file, pages, client.weight);
}

Task ReadCache::wait_for_fetches(NodeCache& cache, CachedFile file, Pages pages) {
  auto& fetches = cache.fetches;
  const auto is_needed = [&](const Fetch& pending) {
    return pending.file == file.key && pending.pages.first < pages.end && pending.pages.end > pages.first;
  };
  for (auto next = std::ranges::find_if(fetches, is_needed); next != fetches.end();
       next = std::ranges::find_if(fetches, is_needed))
    co_await next->arrival;
}

// The reader advances from one readahead marker or missing page to the next, so a long read has two windows
// in flight.
Task ReadCache::read_by_windows(Client client, Call call, CachedFile file, Page limit) {
  const auto [first, end] = pages_of(call.offset, call.bytes);
  auto& node_cache = cache_of(client, call.file);
  auto& cache = node_cache.pages;
  for (Page page = first; page < end;) {
    auto& windows = reader_of(client, file).windows;
    if (!cache.holds(file, page)) {
      Page history = 0;
      while (history < std::min(limit, page) && cache.holds(file, page - history - 1)) ++history;
      fetch_missing(client, call, file, windows.on_miss({page, end}, history, limit), true);
    }
    if (page == windows.marker()) fetch_missing(client, call, file, windows.on_marker(limit), false);
    const Page marker = windows.marker();
    const Pages ready{page,
                      cache.first_missing(file, {page + 1, marker > page ? std::min(marker, end) : end})};
    co_await wait_for_fetches(node_cache, file, ready);
    page = ready.end;
  }
  reader_of(client, file).windows.end_read(end - 1);
}

Task ReadCache::fetch_and_wait(Client client, Call call, CachedFile file) {
  auto& cache = cache_of(client, call.file);
  const auto pages = pages_of(call.packed_offset(), call.bytes);
  const bool is_local = call.file.tier == FileSet::Tier::scratch;
  const Page limit =
      call.is_consecutive() ? byte_count(settings_.cache_for(call.file).readahead) / page_size : 0;
  const bool is_linux =
      is_local || settings_.kind.readahead.algorithm == ReadaheadPolicy::Algorithm::linux_windows;
  // A long read from a local disk is fetched at once. Reading it window by window would cost many events for
  // the same result.
  if (is_linux && limit > 1 && (!is_local || pages.count() <= limit)) {
    co_await read_by_windows(client, call, file, limit);
    keep(cache, file, pages, client.weight);
    co_return;
  }
  fetch_missing(client, call, file, pages, true);
  if (!is_linux && limit > 0) {
    const Page request = std::max<Page>(1, byte_count(settings_.request_size) / page_size);
    for (const Pages ahead : reader_of(client, file).stream.after(pages, request, limit))
      fetch_missing(client, call, file, ahead, false);
  }
  co_await wait_for_fetches(cache, file, pages);
}

// The thread copies the data once it has arrived. It passes fetched data at no more than the client's rate.
Task ReadCache::read(Client client, Call call, Seconds& busy) {
  if (auto* version = versions_.find(call.file.id))
    version->is_held_elsewhere |= version->writer != client.endpoint.node;
  keep_written(cache_of(client, call.file));
  const auto file = identify(client, call.file);
  const Seconds began = engine_.now();
  co_await fetch_and_wait(client, call, file);
  auto& unread = reader_of(client, file).unread;
  const Bytes fetched = std::min(unread, call.bytes);
  unread -= fetched;
  const Seconds copying = call.bytes / settings_.client.cached_rate;
  const Seconds passing =
      call.file.tier == FileSet::Tier::scratch ? Seconds() : fetched / settings_.client.rate;
  busy = std::max(copying, passing);
  co_await Pause(engine_, std::max(copying, passing - (engine_.now() - began)));
}

}  // namespace forerun::model
