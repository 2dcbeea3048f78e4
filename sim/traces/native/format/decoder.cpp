#include "traces/native/format/decoder.hpp"

#include <zstd.h>

#include <algorithm>

#include "traces/native/format/block.hpp"
#include "traces/native/format/layouts.hpp"

namespace forerun::traces::native {
namespace {

Field read_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return static_cast<Field>((value >> 1U) ^ -(value & 1U));
  }
  throw Malformed("a number is truncated or too long");
}

Field read_varint_below(std::string_view& bytes, std::size_t bound, const char* message) {
  const Field value = read_varint(bytes);
  if (static_cast<std::size_t>(value) >= bound) throw Malformed(message);
  return value;
}

}  // namespace

Decoder::Decoder(const BlockHeader& header, std::string_view packed) {
  if (checksum(packed.data(), packed.size()) != header.packed_checksum)
    throw Malformed("its checksum is wrong");
  bytes_.resize(std::size_t{header.records_size} + header.timings_size);
  if (ZSTD_decompress(bytes_.data(), bytes_.size(), packed.data(), packed.size()) != bytes_.size())
    throw Malformed("it cannot be unpacked");
  records_ = std::string_view(bytes_).substr(0, header.records_size);
  timings_ = std::string_view(bytes_).substr(header.records_size);
}

bool Decoder::next(Record& record) {
  if (records_.empty()) return false;
  const Field kind = read_varint(records_);
  const RecordLayout* layout = layout_of(kind);
  if (layout == nullptr) throw Malformed("a record is of an unknown kind");
  record = {.kind = static_cast<Kind>(kind), .site = read_varint(records_)};
  // `shape` is four times the number of fields, plus 2 if the record has a text, plus 1 if it has a timing.
  const Field shape = read_varint_below(records_, 4 * records_.size(), "a record is longer than its block");
  fields_.resize(shape / 4);
  if (fields_.size() < layout->required_fields) throw Malformed("a record lacks fields");
  for (auto& field : fields_) field = read_varint(records_);
  record.fields = fields_;
  if (shape / 2 % 2 == 1) {
    const Field length = read_varint_below(records_, records_.size(), "a text is longer than its block");
    record.text = records_.substr(0, length);
    records_.remove_prefix(record.text.size());
  }
  if (shape % 2 == 1) {
    const auto time = [&] {
      return Ticks(read_varint_below(timings_, 1ULL << 50U, "a time is out of range"));
    };
    record.timing = {time(), time(), time()};
  }
  return true;
}

}  // namespace forerun::traces::native
