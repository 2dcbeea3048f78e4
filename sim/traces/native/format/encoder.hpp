// Gathers the records of one process into blocks.
#pragma once

#include <memory>
#include <string>

#include "traces/native/format/record.hpp"

struct ZSTD_CCtx_s;

namespace forerun::traces::native {

class Encoder {
 public:
  explicit Encoder(std::uint64_t process);

  void add(const Record& record);

  bool is_empty() const { return records_.empty(); }
  bool is_full() const;

  // The block of all that was added since the last one. It lasts until the next call.
  std::string_view seal(std::uint32_t flags = 0);

 private:
  std::uint64_t process_;
  std::uint32_t blocks_ = 0;
  std::string records_;
  std::string timings_;  // apart, because their noise would spoil the repeats among the records
  std::string block_;
  std::shared_ptr<ZSTD_CCtx_s> compressor_;
};

}  // namespace forerun::traces::native
