#include "model/mpi/algorithms/plan.hpp"

#include <cmath>

namespace forerun::model::collective {

Plan in_sequence(Plan first, Plan second) {
  while (const Step* step = first.next()) co_yield *step;
  co_yield wait;
  while (const Step* step = second.next()) co_yield *step;
}

bool has_one_vector(CollectiveKind kind) {
  using enum CollectiveKind;
  return kind == barrier || kind == bcast || kind == reduce || kind == allreduce || kind == scan ||
         kind == exscan;
}

Bytes size_of(Pieces pieces, CollectiveKind kind, Bytes bytes, std::span<const Bytes> blocks) {
  if (has_one_vector(kind)) return Bytes(std::ceil(bytes.value() * pieces.count / pieces.of));
  if (blocks.empty()) return bytes * pieces.count;
  Bytes sum;
  for (int piece = 0; piece < pieces.count; ++piece) sum += blocks[(pieces.first + piece) % pieces.of];
  return sum;
}

}  // namespace forerun::model::collective
