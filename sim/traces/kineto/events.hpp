// The events of a profile by PyTorch's Kineto, as plain data that can be sorted on disk. Their names and
// pointers refer to data that the Profile owns. Times count from the profile's start.
#pragma once

#include <string_view>

#include "ops/operation.hpp"

namespace forerun::traces::kineto {

struct Period {
  Seconds start;
  Seconds end;

  Seconds length() const { return end - start; }
};

// What a call waited for, or made a stream wait for. Only some profiles record this.
struct Synchronisation {
  std::int64_t correlation = 0;
  StreamNumber stream = no_stream;
  StreamNumber awaited_stream = no_stream;
  std::int64_t awaited_record = -1;  // the correlation id of the cudaEventRecord
};

// A call of the CUDA runtime or driver.
struct Call : Period {
  std::string_view name;
  std::int64_t thread = 0;
  std::int64_t correlation = 0;
  Location where;
  Synchronisation synchronisation;
};

struct Group {
  std::string name;
  std::vector<Rank> members;  // empty if they are unknown
};

// The metadata that PyTorch records for an NCCL kernel.
struct Communication {
  const Group* group = nullptr;  // null if there is no metadata
  std::string_view name;
  Bytes bytes;
  Rank peer = no_peer;  // for a send or receive, as a rank of the world
};

// The work of an operator's main kernel, derived from the operator's inputs.
struct Work {
  Flops flops;
  Bytes memory;
  Precision precision = Precision::unstated;
  bool is_known = false;  // if false, `memory` is valid only for a kernel that reads its inputs once
};

// A PyTorch operator.
struct Operator {
  std::int64_t operation = 0;
  Work work;
  Communication communication;
};

// A kernel, copy or fill that ran on a GPU.
struct Activity : Period {
  enum class Kind : std::uint8_t { kernel, copy, fill };

  Kind kind = Kind::kernel;
  StreamNumber stream = 0;
  std::string_view name;
  std::int64_t correlation = 0;
  std::int64_t operation = 0;
  Bytes bytes;
  Communication communication;
  Location where;
  Work work;
};

struct MemoryChange : Period {
  std::int64_t address = 0;
  Bytes bytes;  // below 0 for a free
  Bytes total;  // the allocated total after the change
  Location where;
};

}  // namespace forerun::traces::kineto
