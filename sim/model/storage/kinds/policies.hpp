// The policies from which a kind of file system is composed.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/storage/call.hpp"
#include "model/storage/server/striping.hpp"

namespace forerun::model {

// Targets that each receive the same number of a call's bytes.
struct Spread {
  std::vector<int> targets;
  Bytes bytes;  // for each target
  StripeLayout layout;
  double slowdown = 1;       // the factor by which sharing multiplies the targets' time for a write
  bool is_in_cache = false;  // The servers answer the read from their caches.
};

// The number of a run's calls that reach each target of a spread.
inline double calls_per_target(const Call& call, const Spread& spread) {
  return std::clamp(spread.bytes / call.each() * objects_per_call(spread.layout, call.each()), 1.0,
                    call.calls);
}

// Decides which targets hold the bytes of a call.
struct LayoutPolicy {
  // Appends the spreads of a call that lies within one layout component.
  void (*place)(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                std::span<const int> targets);
  // Returns why the file system's own tool would refuse a component, or an empty text. If the function is
  // null, files have no stripes of their own, and are spread over all targets.
  std::string (*fault_of)(const Component& component);
  bool is_cyclic;  // A file visits its targets in a fixed order, again and again.

  constexpr bool files_choose_stripes() const { return fault_of != nullptr; }
};

void place_stripes(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                   std::span<const int> targets);
void place_blocks(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                  std::span<const int> targets);
void place_shards(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                  std::span<const int> targets);

std::string fault_for_lfs(const Component& component);
std::string fault_for_beegfs(const Component& component);

constexpr LayoutPolicy lustre_striping{place_stripes, fault_for_lfs, true};
constexpr LayoutPolicy beegfs_striping{place_stripes, fault_for_beegfs, true};
constexpr LayoutPolicy round_robin_blocks{place_blocks, nullptr, true};
constexpr LayoutPolicy hashed_shards{place_shards, nullptr, false};

// Decides when the writes of two nodes to one file conflict.
struct LockPolicy {
  // How far a lock extends on each target beyond the stripes that were written. Empty if there are no locks.
  std::optional<Bytes> reach;
  double sharing_cost = 0;  // the default of locks.sharing
};

constexpr Bytes max_lock_reach{32 << 20};
constexpr LockPolicy extent_locks{max_lock_reach, 0.03};
constexpr LockPolicy block_tokens{Bytes()};
constexpr LockPolicy no_locks{};

struct ReadaheadPolicy {
  enum class Algorithm : std::uint8_t { stream, linux_windows };  // See client/readahead.hpp.
  Algorithm algorithm;
  Bytes default_window;
};

constexpr ReadaheadPolicy stream_readahead(Bytes window) {
  return {ReadaheadPolicy::Algorithm::stream, window};
}

constexpr ReadaheadPolicy linux_readahead{ReadaheadPolicy::Algorithm::linux_windows, Bytes(128 << 10)};

// What a client with a cache does with writes. A client that writes through holds dirty data only if the
// platform sets client.dirty.
enum class WritePolicy : std::uint8_t { write_back, flush_on_close, write_through };

struct CachePolicy {
  WritePolicy writes;
  std::optional<Bytes> own_size;  // Empty if the client uses Linux's page cache.
  Bytes dirty_per_target = Bytes::infinite();
  Bytes merged_unit;  // If it is set, the cache holds a small write that jumps only if it is a multiple of
                      // this.
};

// Whether the entries of one directory are on one metadata server, or are spread over all of them.
enum class DirectoryPolicy : std::uint8_t { on_one_server, spread };

// With one connection per target, a node's requests to that target are served one after another.
enum class ConnectionPolicy : std::uint8_t { concurrent, one_per_target };

}  // namespace forerun::model
