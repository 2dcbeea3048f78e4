// The choices in the records of a recorded GPU. Traces store these numbers, so new ones go at the end.
#pragma once

#include <cstdint>

namespace forerun::traces::native {

// The call behind a `gpu_launch`. That of NCCL starts the `nccl_call`s before it.
enum class Launch : std::uint8_t { kernel, transfer, blocking_copy, nccl };

// What the GPU did in a `gpu_activity`.
enum class Work : std::uint8_t { kernel, nccl_kernel, fill, copy_within, to_gpu, to_host, to_peer };

enum class NcclCall : std::uint8_t {
  allreduce,
  allgather,
  reduce_scatter,
  bcast,
  reduce,
  alltoall,
  send,
  receive,
};

// As in op::GpuSync.
enum class Sync : std::uint8_t { record, follow, for_event, for_stream, for_device };

}  // namespace forerun::traces::native
