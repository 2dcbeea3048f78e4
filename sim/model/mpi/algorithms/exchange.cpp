#include "model/mpi/algorithms/exchange.hpp"

#include <algorithm>
#include <bit>

namespace forerun::model::collective {
namespace {

bool is_power_of_two(int size) {
  return std::has_single_bit(static_cast<unsigned>(size));
}

Plan double_blocks(Member m) {
  for (int width = 1; width < m.size; width *= 2) {
    const int held = m.me / width * width;
    co_yield receive(m.me ^ width, m.blocks(held ^ width, width));
    co_yield send(m.me ^ width, m.blocks(held, width));
    co_yield wait;
  }
}

// After pairing up, members pass on the latest pair of blocks, to their two neighbours in turn (Chen et al.,
// 2005).
Plan exchange_with_neighbors(Member m) {
  const int toward_mate = m.me % 2 == 0 ? 1 : -1;
  co_yield receive(m.me ^ 1, m.blocks(m.me ^ 1));
  co_yield send(m.me ^ 1, m.blocks(m.me));
  Pieces latest = m.blocks(m.me & ~1, 2);
  for (int round = 1; round < m.size / 2; ++round) {
    const int side = round % 2 == 0 ? toward_mate : -toward_mate;
    const Pieces next = m.blocks((m.me & ~1) + side * 2 * ((round + 1) / 2), 2);
    co_yield wait;
    co_yield receive(m.at(side), next);
    co_yield send(m.at(side), latest);
    latest = next;
  }
}

Plan exchange_by_xor(Member m) {
  for (int round = 1; round < m.size; ++round) {
    co_yield receive(m.me ^ round, m.blocks(m.me));
    co_yield send(m.me ^ round, m.blocks(m.me ^ round));
    co_yield wait;
  }
}

}  // namespace

Plan barrier_dissemination(Member m) {
  for (int distance = 1; distance < m.size; distance *= 2) {
    co_yield combine(m.at(-distance), m.all());
    co_yield send(m.at(distance), m.all());
    co_yield wait;
  }
}

Plan allgather_ring(Member m) {
  for (int round = 0; round < m.size - 1; ++round) {
    co_yield receive(m.at(-1), m.blocks(m.me - round - 1));
    co_yield send(m.at(1), m.blocks(m.me - round));
    co_yield wait;
  }
}

Plan allgather_bruck(Member m) {
  for (int held = 1; held < m.size; held *= 2) {
    const int count = std::min(held, m.size - held);
    co_yield receive(m.at(held), m.blocks(m.me + held, count));
    co_yield send(m.at(-held), m.blocks(m.me, count));
    co_yield wait;
  }
}

Plan allgather_linear(Member m) {
  for (int distance = 1; distance < m.size; ++distance) {
    co_yield receive(m.at(-distance), m.blocks(m.me - distance));
  }
  for (int distance = 1; distance < m.size; ++distance) co_yield send(m.at(distance), m.blocks(m.me));
}

Plan allgather_recursive_doubling(Member m) {
  return is_power_of_two(m.size) ? double_blocks(m) : allgather_bruck(m);
}

Plan allgather_neighbor_exchange(Member m) {
  return m.size % 2 == 0 ? exchange_with_neighbors(m) : allgather_ring(m);
}

Plan alltoall_in_batches(Member m, int batch) {
  for (int first = 1; first < m.size; first += batch) {
    const int end = std::min(first + batch, m.size);
    for (int distance = first; distance < end; ++distance) co_yield receive(m.at(-distance), m.blocks(m.me));
    for (int distance = first; distance < end; ++distance) {
      co_yield send(m.at(distance), m.blocks(m.me + distance));
    }
    co_yield wait;
  }
}

Plan alltoall_bruck(Member m) {
  for (int bit = 1; bit < m.size; bit *= 2) {
    const int with_bit = m.size / (2 * bit) * bit + std::max(0, m.size % (2 * bit) - bit);
    const Pieces moved{0, with_bit, m.size, bit};
    co_yield receive(m.at(-bit), moved);
    co_yield send(m.at(bit), moved);
    co_yield wait;
  }
}

Plan alltoall_pairwise_xor(Member m) {
  return is_power_of_two(m.size) ? exchange_by_xor(m) : alltoall_in_batches(m, 1);
}

Plan reduce_scatter_ring(Member m) {
  for (int round = 1; round < m.size; ++round) {
    co_yield combine(m.at(-1), m.blocks(m.me - round - 1));
    co_yield send(m.at(1), m.blocks(m.me - round));
    co_yield wait;
  }
}

Plan reduce_scatter_pairwise(Member m) {
  for (int distance = 1; distance < m.size; ++distance) {
    co_yield combine(m.at(-distance), m.blocks(m.me));
    co_yield send(m.at(distance), m.blocks(m.me + distance));
    co_yield wait;
  }
}

Plan scan_chain(Member m) {
  if (m.me > 0) co_yield combine(m.me - 1, m.all());
  co_yield wait;
  if (m.me + 1 < m.size) co_yield send(m.me + 1, m.all());
}

Plan scan_recursive_doubling(Member m) {
  for (int distance = 1; distance < m.size; distance *= 2) {
    if (m.me >= distance) co_yield combine(m.me - distance, m.all());
    if (m.me + distance < m.size) co_yield send(m.me + distance, m.all());
    co_yield wait;
  }
}

Plan scan_linear(Member m) {
  for (int other = 0; other < m.size; ++other) {
    if (other != m.me) co_yield (other < m.me ? combine : send)(other, m.all());
  }
}

}  // namespace forerun::model::collective
