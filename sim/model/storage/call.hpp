// The client, the file and the call, as the parts of the file system pass them to each other.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/random.hpp"
#include "fabric/links.hpp"
#include "ops/operation.hpp"

namespace forerun::model {

// Different jobs never share a file, even if they use the same name.
struct Client {
  Rank rank;  // numbered across all jobs
  Endpoint endpoint;
  int jobs_before = 0;
  int ranks_before = 0;
  int nodes = 1;      // the number of nodes of the client's job
  int thread = 0;     // numbered across all jobs
  double weight = 1;  // the number of calls that each of the client's calls counts as
  FlowOwner owner = no_owner;
};

struct File {
  const FileSet* set;
  std::uint64_t id;     // the same for all clients that see the same file
  std::uint64_t place;  // Consecutive files of a set have consecutive values.
  std::uint64_t first;  // selects the first target and the metadata server of the set
  Bytes size;           // 0 if it is unknown
  FileSet::Tier tier;
  std::int64_t index = 0;  // within its set
};

inline bool is_multiple(Bytes size, Bytes unit) {
  return std::fmod(size.value(), unit.value()) == 0;
}

inline std::uint64_t hash_of(std::string_view name) {
  std::uint64_t hash = 0;
  for (const char letter : name) hash = mix(hash + static_cast<unsigned char>(letter));
  return hash;
}

// One read or write, or a run of equal ones.
struct Call {
  File file;
  Bytes offset;
  Bytes bytes;  // of all the calls together
  bool writes = false;
  bool follows_on = false;  // The call starts where the client's previous call on the file ended.
  double calls = 1;
  Location where;
  bool is_gpu_direct = false;  // The data bypasses the host's cache and its CPU.
  Bytes stride;               // between the starts of the calls, or 0 if each starts where the last one ended
  bool is_scattered = false;  // The calls go to random places in the file.
  bool is_awaited =
      true;  // A thread waits for each call. Otherwise the cache moves the data in the background.
  bool bypasses_cache = false;
  double streams = 1;  // the number of request streams that the targets see in it

  bool is_direct() const {
    return is_gpu_direct || bypasses_cache || file.set->caching == FileSet::Caching::direct;
  }
  bool is_consecutive() const { return stride == Bytes() && !is_scattered; }
  Bytes each() const { return bytes / calls; }
  Bytes end() const { return offset + (stride > Bytes() ? round_up(stride * (calls - 1) + each()) : bytes); }

  // Caches hold a strided run as one range. The ranges of ranks whose calls alternate lie side by side.
  Bytes packed_offset() const {
    if (stride == Bytes()) return offset;
    const Bytes phase(std::fmod(offset.value(), stride.value()));
    return offset + round_up(phase * (calls - 1));
  }

  // Returns the calls that move `length` bytes after the first `skipped` bytes.
  Call part(Bytes skipped, Bytes length) const {
    Call result = *this;
    result.offset += stride > Bytes() ? stride * std::floor(skipped / each()) : skipped;
    result.bytes = length;
    result.calls = std::max(1.0, length / each());
    return result;
  }

 private:
  static Bytes round_up(Bytes bytes) { return Bytes(std::ceil(bytes.value())); }
};

}  // namespace forerun::model
