#include "model/mpiio/independent.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"

namespace forerun::model {
namespace {

// Returns the number of pieces of the rank's buffer that hold the selected bytes from `first` up to `end`.
std::int64_t memory_pieces(const Portion& portion, std::int64_t first, std::int64_t end) {
  if (portion.memory_piece == Bytes()) return 1;
  const auto before = [&](std::int64_t byte) { return std::llround(to_bytes(byte) / portion.memory_piece); };
  return std::max<std::int64_t>(before(end) - before(first), 1);
}

// Returns how often the buffer's pieces divide the file's pieces further.
double cuts_per_byte(const Portion& portion) {
  const auto& view = portion.view;
  auto cuts = memory_pieces(portion, 0, view.bytes());
  for (std::int64_t byte = 0; byte < view.bytes() && cuts > 0; byte += view.contiguous_from(byte)) --cuts;
  return static_cast<double>(cuts) / static_cast<double>(std::max<std::int64_t>(view.bytes(), 1));
}

// Returns how many bytes of the piece that holds a selected byte lie before that byte.
std::int64_t earlier_in_piece(const Portion& portion, std::int64_t byte) {
  const auto& view = portion.view;
  std::int64_t low = 0;
  for (auto high = byte; low < high;) {
    const auto middle = low + (high - low + 1) / 2;
    const bool touches = view.place_of(byte) - view.place_of(byte - middle) == middle;
    touches ? low = middle : high = middle - 1;
  }
  if (portion.memory_piece == Bytes()) return low;
  return std::min<std::int64_t>(
      low, std::llround(std::fmod(static_cast<double>(byte), portion.memory_piece.value())));
}

// Returns whether OMPIO sieves the selected bytes from `first` up to `end`.
bool is_sieved(const Portion& portion, std::int64_t first, std::int64_t end) {
  const auto& view = portion.view;
  std::int64_t pieces = 0;
  std::int64_t last_start = first;
  for (auto byte = first; byte < end;) {
    const auto next = std::min(byte + view.contiguous_from(byte), end);
    const auto in_memory = memory_pieces(portion, byte, next);
    pieces += in_memory;
    last_start = next - (next - byte) / in_memory;
    byte = next;
  }
  return ompio_sieves(static_cast<double>(pieces), view.place_of(last_start) - view.place_of(first),
                      end - first);
}

}  // namespace

std::int64_t romio_sieve(const Portion& portion, const IoHints& hints) {
  constexpr int default_write_sieve = 512 << 10;
  constexpr int default_read_sieve = 4 << 20;
  const bool writes = portion.call.writes;
  if (portion.is_contiguous() || (writes ? hints.sieves_writes : hints.sieves_reads) == IoHints::Use::disable)
    return 0;
  const Bytes hinted = writes ? hints.write_sieve : hints.read_sieve;
  return std::min(hinted > Bytes() ? byte_count(hinted)
                  : writes         ? default_write_sieve
                                   : default_read_sieve,
                  portion.view.end() - portion.view.begin());
}

// A sieved write reads its buffer first even if the buffer has no holes, unless the file type is contiguous.
// A read that continues a piece goes past the end of the data by as much as it already has of that piece.
Generator<Transfer> romio_transfers(const Portion& portion, const IoHints& hints) {
  const auto& view = portion.view;
  const auto sieve = romio_sieve(portion, hints);
  const bool reads_first =
      portion.call.writes && sieve > 0 && !(view.is_contiguous() && portion.has_contiguous_type);
  const double cuts = sieve == 0 ? cuts_per_byte(portion) : 0;
  const auto cuts_before = [&](std::int64_t byte) { return std::llround(cuts * static_cast<double>(byte)); };
  for (std::int64_t done = 0; done < view.bytes();) {
    const auto begin = view.place_of(done);
    const auto limit = view.end() + (portion.call.writes || sieve == 0 ? 0 : earlier_in_piece(portion, done));
    const auto end = sieve > 0 ? std::min(begin + sieve, limit) : begin + view.contiguous_from(done);
    const auto first = std::exchange(done, view.bytes_below(end));
    const Transfer transfer{{begin, end}, 1 + cuts_before(done) - cuts_before(first), reads_first};
    co_yield transfer;
  }
}

bool ompio_sieves(double pieces, std::int64_t first_to_last_start, std::int64_t bytes) {
  constexpr double max_distance = 4096;
  constexpr double max_piece = 1 << 20;
  const double distance = std::floor(static_cast<double>(first_to_last_start) / pieces);
  return pieces > 1 && distance > 0 && distance <= max_distance &&
         std::floor(static_cast<double>(bytes) / pieces) <= max_piece;
}

// OMPIO takes 512 MiB of data at a time, and sieves only reads. One vectored call moves up to 1,024 pieces of
// the rank's buffer.
Generator<Transfer> ompio_transfers(const Portion& portion) {
  constexpr std::int64_t cycle = 512 << 20;
  constexpr std::int64_t pieces_per_call = 1024;
  const auto& view = portion.view;
  for (std::int64_t done = 0; done < view.bytes();) {
    const auto cycle_end = std::min(done + cycle, view.bytes());
    const bool sieves = !portion.call.writes && is_sieved(portion, done, cycle_end);
    while (done < cycle_end) {
      const auto begin = view.place_of(done);
      const auto first = done;
      done = std::min(sieves ? view.bytes_below(begin + ompio_sieve) : done + view.contiguous_from(done),
                      cycle_end);
      const Transfer transfer{{begin, view.place_of(done - 1) + 1},
                              sieves ? 1 : divide_up(memory_pieces(portion, first, done), pieces_per_call)};
      co_yield transfer;
    }
  }
}

}  // namespace forerun::model
