#include "trace/operation.hpp"

#include <array>

namespace forerun {

std::string_view name_of(CollectiveKind kind) {
  constexpr std::array<std::string_view, collective_kinds> names{"barrier",        "bcast",
                                                                 "reduce",         "allreduce",
                                                                 "gather",         "gatherv",
                                                                 "scatter",        "scatterv",
                                                                 "allgather",      "allgatherv",
                                                                 "alltoall",       "alltoallv",
                                                                 "reduce_scatter", "reduce_scatter_block",
                                                                 "scan",           "exscan"};
  return names.at(static_cast<std::size_t>(kind));
}

bool has_blocks(CollectiveKind kind) {
  return name_of(kind).ends_with('v') || kind == CollectiveKind::reduce_scatter;
}

bool has_root(CollectiveKind kind) {
  using enum CollectiveKind;
  return kind == bcast || kind == reduce || kind == gather || kind == gatherv || kind == scatter ||
         kind == scatterv;
}

}  // namespace forerun
