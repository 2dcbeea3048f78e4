#include <zstd.h>

#include <cstring>
#include <random>
#include <vector>

#include "fuzz/inputs.hpp"
#include "traces/native/format/block.hpp"

namespace forerun::test {
namespace {

using traces::native::BlockHeader;

void mutate(std::string& column, std::mt19937& random) {
  if (column.empty() || random() % 4 > 0) {
    const auto size = column.size();
    column.resize(size + 64);
    column.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(column.data()), size, column.size()));
    return;
  }
  // A byte becomes a long number, which leaves the fields after it in their places.
  const auto at = random() % column.size();
  column[at] = static_cast<char>(random() % 128);
  column.insert(at, 1 + random() % 9, static_cast<char>(random() % 2 == 0 ? 0xFE : 0xFF));
}

std::string packed(const std::string& bytes) {
  std::string result(ZSTD_compressBound(bytes.size()), '\0');
  result.resize(ZSTD_compress(result.data(), result.size(), bytes.data(), bytes.size(), 1));
  return result;
}

}  // namespace

std::string mutated_native_trace(std::string trace, unsigned seed) {
  std::mt19937 random(seed);
  BlockHeader header{};
  std::vector<std::size_t> blocks;
  for (std::size_t at = 0; at + sizeof header <= trace.size(); at += sizeof header + header.packed_size) {
    std::memcpy(&header, &trace[at], sizeof header);
    blocks.push_back(at);
  }
  if (blocks.empty()) return {};
  const auto at = blocks[random() % blocks.size()];
  std::memcpy(&header, &trace[at], sizeof header);
  if (header.own_checksum != header.sum() || header.records_size > traces::native::max_block) return {};

  const auto old = trace.substr(at + sizeof header, header.packed_size);
  std::string records(std::size_t{header.records_size} + header.timings_size, '\0');
  if (ZSTD_decompress(records.data(), records.size(), old.data(), old.size()) != records.size()) return {};
  auto timings = records.substr(header.records_size);
  records.resize(header.records_size);
  mutate(random() % 8 > 0 ? records : timings, random);

  const auto body = packed(records + timings);
  if (random() % 32 == 0) header.flags = random() % 4;
  if (random() % 32 == 0) header.number = random() % 3;
  header.records_size = records.size();
  header.timings_size = timings.size();
  header.packed_size = body.size();
  header.packed_checksum = traces::native::checksum(body.data(), body.size());
  header.own_checksum = header.sum();
  std::memcpy(&trace[at], &header, sizeof header);
  return trace.replace(at + sizeof header, old.size(), body);
}

}  // namespace forerun::test
