// The plain values in operations. The recorder shares them, and the native format stores their numbers, so
// new ones go at the end.
#pragma once

#include <cstdint>

#include "core/precision.hpp"

namespace forerun::inline ops {

constexpr int any_source = -1;
constexpr int no_peer = -2;  // MPI_PROC_NULL
constexpr int any_tag = -1;

// Names a thread's requests. Several may share a label, and a label with none is a null request.
using Label = std::int64_t;
constexpr Label blocking = -1;

enum class Category : std::uint8_t { compute, gpu, communication, io, idle };
enum class SendMode : std::uint8_t { standard, synchronous, buffered, ready };

// What a call to a metadata server is for. An eviction drops the file from the node's cache, and staging
// copies its whole set to the node's scratch disk.
enum class FileAction : std::uint8_t { lookup, create, remove, close, sync, evict, stage };

// A rank's streams are numbered from 0. The rank waits for GPU work that has none.
using StreamNumber = int;
constexpr StreamNumber no_stream = -1;

enum class CollectiveKind : std::uint8_t {
  barrier,
  bcast,
  reduce,
  allreduce,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,
  reduce_scatter,
  reduce_scatter_block,
  scan,
  exscan,
};
constexpr int collective_kinds = static_cast<int>(CollectiveKind::exscan) + 1;

}  // namespace forerun::inline ops
