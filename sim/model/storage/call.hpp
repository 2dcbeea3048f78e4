// Who asks the file system for what.
#pragma once

#include <cstdint>

#include "ops/operation.hpp"

namespace forerun::model {

// Jobs have files of their own, even under one name.
struct Client {
  Rank rank;  // counted over all jobs
  Endpoint endpoint;
  int jobs_before = 0;
  int ranks_before = 0;
  int nodes = 1;  // of its job
  int thread = 0;
  double weight = 1;  // how many calls of a whole epoch each of its calls stands for
};

struct File {
  const FileSet* set;
  std::uint64_t id;     // the same for all who see the same file
  std::uint64_t place;  // successive files of a set have successive ones
  std::uint64_t first;  // where the set starts among targets and servers
  Bytes size;           // 0 where it is not known
  FileSet::Tier tier;
};

struct Call {
  File file;
  Bytes offset;
  Bytes bytes;
  bool writes = false;
  bool follows_on = false;  // from where this client's previous call on the file ended
  double times = 1;         // it stands for so many like it, one after another
  Location where;

  Bytes end() const { return offset + bytes; }
};

}  // namespace forerun::model
