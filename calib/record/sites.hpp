// Identifies call sites by a module and an offset in it, which are the same in every run of one build.
#pragma once

#include <map>
#include <mutex>

#include "journal.hpp"

namespace forerun::record {

class Sites {
 public:
  explicit Sites(Journal& journal) : journal_(journal) {}

  // A call that comes through a language's binding or runtime belongs to the code that called that.
  Field id_of(const char* function, const void* caller);

 private:
  // Returns 0 for an address in a language's binding or runtime.
  Field id_at(const char* function, const void* address);

  Journal& journal_;
  std::mutex mutex_;
  std::map<std::pair<const void*, const char*>, Field> ids_;
};

}  // namespace forerun::record
