#include "traces/native/format/encoder.hpp"

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include <cstring>

#include "traces/native/format/block.hpp"

namespace forerun::traces::native {
namespace {

constexpr std::size_t block_target = 128U << 10U;

// The recorder must not use the program's malloc.
constexpr ZSTD_customMem operator_new_allocator{[](void*, std::size_t size) { return operator new(size); },
                                                [](void*, void* block) { operator delete(block); }, nullptr};

// Writes a zigzag varint: seven bits per byte, the lowest first, with the sign in the lowest bit.
void append_varint(std::string& bytes, Field value) {
  auto rest = (static_cast<std::uint64_t>(value) << 1U) ^ static_cast<std::uint64_t>(value >> 63U);
  for (; rest >= 0x80; rest >>= 7U) bytes.push_back(static_cast<char>(rest | 0x80U));
  bytes.push_back(static_cast<char>(rest));
}

}  // namespace

Encoder::Encoder(std::uint64_t process)
    : process_(process), compressor_(ZSTD_createCCtx_advanced(operator_new_allocator), ZSTD_freeCCtx) {}

void Encoder::add(const Record& record) {
  append_varint(records_, static_cast<Field>(record.kind));
  append_varint(records_, record.site);
  append_varint(records_,
                std::ssize(record.fields) * 4 + (record.text.empty() ? 0 : 2) + (record.timing ? 1 : 0));
  for (const Field field : record.fields) append_varint(records_, field);
  if (!record.text.empty()) {
    append_varint(records_, std::ssize(record.text));
    records_ += record.text;
  }
  if (!record.timing) return;
  for (const Ticks part : {record.timing->compute, record.timing->off_cpu, record.timing->call})
    append_varint(timings_, part.count());
}

bool Encoder::is_full() const {
  return records_.size() + timings_.size() >= block_target;
}

std::string_view Encoder::seal(std::uint32_t flags) {
  BlockHeader header{.version = format_version,
                     .flags = flags,
                     .process = process_,
                     .number = blocks_++,
                     .records_size = static_cast<std::uint32_t>(records_.size()),
                     .timings_size = static_cast<std::uint32_t>(timings_.size())};
  magic.copy(header.mark, magic.size());
  block_.resize(sizeof header + ZSTD_compressBound(records_.size()) + ZSTD_compressBound(timings_.size()));
  char* const packed = block_.data() + sizeof header;
  for (std::string* column : {&records_, &timings_}) {
    if (column->empty()) continue;
    header.packed_size +=
        ZSTD_compressCCtx(compressor_.get(), packed + header.packed_size, ZSTD_compressBound(column->size()),
                          column->data(), column->size(), 1);
    column->clear();
  }
  header.packed_checksum = checksum(packed, header.packed_size);
  header.own_checksum = header.sum();
  std::memcpy(block_.data(), &header, sizeof header);
  return {block_.data(), sizeof header + header.packed_size};
}

}  // namespace forerun::traces::native
