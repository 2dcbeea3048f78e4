// Reads the records of one block.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "traces/native/format/record.hpp"

namespace forerun::traces::native {

struct BlockHeader;

// Bytes that no writer would have produced. The reader adds the place.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Decoder {
 public:
  Decoder(const BlockHeader& header, std::string_view packed);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  // False at the end. The record has at least the fields of its layout, and lasts until the next call.
  bool next(Record& record);

 private:
  std::string bytes_;
  std::string_view records_;
  std::string_view timings_;
  std::vector<Field> fields_;
};

}  // namespace forerun::traces::native
