// Reads the records of one block.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "traces/native/format/record.hpp"

namespace forerun::traces::native {

struct BlockHeader;

// Thrown for bytes that no writer would have produced. The reader adds the location.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Decoder {
 public:
  Decoder(const BlockHeader& header, std::string_view packed);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  // Returns false at the end of the block. The record has at least the fields of its layout, and is valid
  // until the next call.
  bool next(Record& record);

 private:
  std::string bytes_;
  std::string_view records_;
  std::string_view timings_;
  std::vector<Field> fields_;
};

}  // namespace forerun::traces::native
