// The events of a profile by PyTorch's Kineto, as plain data that can be sorted on disk. Their names and
// pointers lead into the profile. Times count from the profile's start.
#pragma once

#include <string_view>

#include "ops/operation.hpp"

namespace forerun::traces::kineto {

struct Period {
  Seconds start;
  Seconds end;

  Seconds length() const { return end - start; }
};

// What a call waited for, or made a stream wait for. Only some profiles say.
struct Synchronisation {
  std::int64_t correlation = 0;
  StreamNumber stream = no_stream;
  StreamNumber awaited_stream = no_stream;
  std::int64_t awaited_record = -1;  // a correlation
};

// Of the CUDA runtime or driver.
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

// What PyTorch says of an NCCL kernel.
struct Communication {
  const Group* group = nullptr;  // null if it says nothing
  std::string_view name;
  Bytes bytes;
  Rank peer = no_peer;  // of a send or receive, as a rank of the world
};

// What an operator's inputs say of its main kernel.
struct Work {
  Flops flops;
  Bytes memory;
  Precision precision = Precision::unstated;
  bool is_known = false;  // and otherwise true only of a kernel that goes through its inputs once
};

// Of PyTorch.
struct Operator {
  std::int64_t operation = 0;
  Work work;
  Communication communication;
};

// What a GPU did.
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
  Bytes total;  // after it
  Location where;
};

}  // namespace forerun::traces::kineto
