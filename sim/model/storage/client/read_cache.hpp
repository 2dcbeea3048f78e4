// Reads through the page cache that the ranks of a node share. Whole pages are fetched, together with those
// that readahead adds, and a read waits for the fetches that contain its pages. A write by one node
// invalidates the whole file in the caches of other nodes.
#pragma once

#include <list>

#include "model/storage/client/readahead.hpp"
#include "model/storage/server/servers.hpp"

namespace forerun::model {

class ReadCache {
 public:
  ReadCache(const StorageSettings& settings, FlowEngine& engine, Servers& servers)
      : settings_(settings), engine_(engine), servers_(servers) {}

  // `busy` gets the time that the thread spends on copying, and on passing fetched data through the client.
  Task read(Client client, Call call, Seconds& busy);
  void note_write(const Client& client, const Call& call);
  void evict(const Client& client, const File& file);

  Bytes fetched() const { return fetched_; }

  // Whether pages were evicted early to bound the simulator's memory.
  bool has_overflowed() const { return has_overflowed_; }

 private:
  struct Fetch {
    std::uint64_t file = 0;
    Pages pages;
    Latch arrival;
  };

  struct Written {
    CachedFile file;
    Pages pages;
    double weight;
  };

  struct NodeCache {
    PageCache pages;
    std::vector<Written> written;  // These enter `pages` only once the node reads, which many never do.
    std::list<Fetch> fetches;
  };

  struct Reader {
    LinuxReadahead windows;
    StreamReadahead stream;
    Bytes unread;  // fetched for this reader, and not yet delivered
  };

  struct Version {
    NodeIndex writer = -1;
    bool is_held_elsewhere = false;
    std::uint64_t number = 0;
  };

  NodeCache& cache_of(const Client& client, const File& file);
  CachedFile identify(const Client& client, const File& file);
  void keep(NodeCache& node_cache, CachedFile file, Pages pages, double weight);
  void keep_written(NodeCache& cache);
  Task fetch_and_wait(Client client, Call call, CachedFile file);
  void fetch_missing(const Client& client, const Call& call, CachedFile file, Pages pages,
                     bool is_demand_read);
  Task fetch(Client client, Call call, CachedFile file, Pages pages, bool is_demand_read);
  Task wait_for_fetches(NodeCache& cache, CachedFile file, Pages pages);
  Task read_by_windows(Client client, Call call, CachedFile file, Page limit);
  Reader& reader_of(const Client& client, CachedFile file);

  const StorageSettings& settings_;
  FlowEngine& engine_;
  Servers& servers_;
  std::unordered_map<std::uint64_t, NodeCache> nodes_;
  LruCache<Reader> readers_{1 << 17};
  LruCache<Version> versions_{1 << 17};
  LruCache<std::uint64_t> evictions_{1 << 17};  // by file and node
  std::size_t segments_ = 0;
  Bytes fetched_;
  bool has_overflowed_ = false;
};

}  // namespace forerun::model
