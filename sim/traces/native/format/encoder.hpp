// Encodes the records of one process into blocks.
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

  // Returns a block with all records added since the previous block. The bytes are valid until the next call.
  std::string_view seal(std::uint32_t flags = 0);

 private:
  std::uint64_t process_;
  std::uint32_t blocks_ = 0;
  std::string records_;
  std::string timings_;  // stored separately, because noisy times would hinder the compression of the records
  std::string block_;
  std::shared_ptr<ZSTD_CCtx_s> compressor_;
};

}  // namespace forerun::traces::native
