// The policies from which a kind of file system is composed.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/storage/call.hpp"
#include "model/storage/server/striping.hpp"

namespace forerun::model {

// Targets that each receive the same number of a call's bytes.
struct Spread {
  std::vector<int> targets;
  Bytes bytes;  // for each target
  StripeLayout layout;
};

// Decides which targets hold the bytes of a call.
struct LayoutPolicy {
  // Appends the spreads of a call that lies within one layout component.
  void (*place)(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                std::span<const int> targets);
  bool files_choose_stripes;  // Otherwise every file is spread over all targets.
  bool is_cyclic;             // A file visits its targets in a fixed order, again and again.
};

void place_stripes(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                   std::span<const int> targets);
void place_blocks(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                  std::span<const int> targets);
void place_shards(std::vector<Spread>& spreads, const Call& call, StripeLayout layout,
                  std::span<const int> targets);

constexpr LayoutPolicy per_file_striping{place_stripes, true, true};
constexpr LayoutPolicy round_robin_blocks{place_blocks, false, true};
constexpr LayoutPolicy hashed_shards{place_shards, false, false};

// Decides when the writes of two nodes to one file conflict.
struct LockPolicy {
  // How far a lock extends on each target beyond the stripes that were written. Empty if there are no locks.
  std::optional<Bytes> reach;
};

constexpr Bytes max_lock_reach{32 << 20};
constexpr LockPolicy extent_locks{max_lock_reach};
constexpr LockPolicy block_tokens{Bytes()};
constexpr LockPolicy no_locks{};

struct ReadaheadPolicy {
  enum class Algorithm : std::uint8_t { stream, linux_windows };  // See client/readahead.hpp.
  Algorithm algorithm;
  Bytes default_window;
};

constexpr ReadaheadPolicy stream_readahead{ReadaheadPolicy::Algorithm::stream, Bytes(256 << 20)};
constexpr ReadaheadPolicy linux_readahead{ReadaheadPolicy::Algorithm::linux_windows, Bytes(128 << 10)};

// What a client with a cache does with writes, unless the platform sets client.dirty.
enum class WritePolicy : std::uint8_t { write_back, write_through };

// With one connection per target, a node's requests to that target are served one after another.
enum class ConnectionPolicy : std::uint8_t { concurrent, one_per_target };

}  // namespace forerun::model
