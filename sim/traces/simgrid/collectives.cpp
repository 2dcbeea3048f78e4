#include "traces/simgrid/collectives.hpp"

#include <fmt/core.h>

namespace forerun::traces {
namespace {

using enum CollectiveKind;

std::optional<CollectiveKind> parse_collective_kind(std::string_view action) {
  if (action == "reducescatter") return reduce_scatter;
  for (int number = 0; number < collective_kinds; ++number) {
    const auto kind = static_cast<CollectiveKind>(number);
    if (name_of(kind) == action && kind != reduce_scatter_block) return kind;
  }
  return std::nullopt;
}

int parse_root(const SimgridLine& line, int argument) {
  const int root = argument < line.arguments() ? line.integer(argument) : 0;
  if (root < 0) line.fail(argument, "a root cannot be negative");
  return root;
}

// With MPI_IN_PLACE, or away from the root, one of the two counts may be 0. The tracer leaves out a second 0.
SimgridCollective read_exchange(CollectiveKind kind, const SimgridLine& line) {
  const int roots = has_root(kind) ? 1 : 0;
  line.expect(2, 4 + roots,
              has_root(kind) ? "SEND_COUNT RECEIVE_COUNT [ROOT [TYPE TYPE]]"
                             : "SEND_COUNT RECEIVE_COUNT [TYPE TYPE]");
  const int counts =
      line.arguments() == 3 + roots && (has_root(kind) || line.non_negative_number(0) == 0) ? 1 : 2;
  const Bytes sent = line.size(0, counts + roots);
  const Bytes received = counts == 2 ? line.size(1, counts + roots + 1) : Bytes();
  const bool takes_received = sent == Bytes() || (kind == scatter && received > Bytes());
  return {{.bytes = takes_received ? received : sent,
           .root = has_root(kind) ? parse_root(line, counts) : 0,
           .kind = kind}};
}

SimgridCollective read_uniform(CollectiveKind kind, const SimgridLine& line) {
  switch (kind) {
    case barrier: return {{.kind = kind}};
    case bcast:
      line.expect(1, 3, "COUNT [ROOT [TYPE]]");
      return {{.bytes = line.size(0, 2), .root = parse_root(line, 1), .kind = kind}};
    case reduce:
      line.expect(2, 4, "COUNT FLOPS [ROOT [TYPE]]");
      return {{.bytes = line.size(0, 3), .root = parse_root(line, 2), .kind = kind},
              Flops(line.non_negative_number(1))};
    case allreduce:
    case scan:
    case exscan:
      line.expect(2, 3, "COUNT FLOPS [TYPE]");
      return {{.bytes = line.size(0, 2), .kind = kind}, Flops(line.non_negative_number(1))};
    default: return read_exchange(kind, line);
  }
}

SimgridCollective read_varying(CollectiveKind kind, const SimgridLine& line, int ranks,
                               std::vector<Bytes>& blocks) {
  const auto expect = [&](int minimum, int optional, std::string_view form) {
    line.expect(minimum, minimum + optional,
                fmt::format("{}, where COUNTS is one for each of the trace's {} ranks", form, ranks));
  };
  SimgridCollective parsed{{.kind = kind}};
  if (kind == gatherv) {
    expect(ranks + 1, 3, "SEND_COUNT COUNTS [ROOT [TYPE TYPE]]");
    return {{.bytes = line.size(0, ranks + 2), .root = parse_root(line, ranks + 1), .kind = kind}};
  }
  if (kind == scatterv) {
    expect(ranks + 1, 3, "COUNTS RECEIVE_COUNT [ROOT [TYPE TYPE]]");
    line.sizes(0, ranks, ranks + 2, blocks);
    parsed.call.root = parse_root(line, ranks + 1);
  } else if (kind == allgatherv) {
    expect(ranks + 1, ranks + 2, "SEND_COUNT COUNTS [TYPE TYPE] [DISPLACEMENTS]");
    const bool has_only_displacements = ranks > 2 && line.arguments() == 2 * ranks + 1;
    line.sizes(1, ranks, has_only_displacements ? line.arguments() : ranks + 2, blocks);
  } else if (kind == alltoallv) {
    expect(2 * ranks + 2, 2, "SEND_TOTAL COUNTS RECEIVE_TOTAL COUNTS [TYPE TYPE]");
    line.sizes(1, ranks, 2 * ranks + 2, blocks);
  } else if (line.arguments() == 3 && line.non_negative_number(0) == 0 && ranks != 2) {
    line.warn("MPI_Reduce_scatter_block", "has no size in this format, so it is replayed without data");
    return {{.kind = reduce_scatter_block}};
  } else {
    expect(ranks + 1, 1, "COUNTS FLOPS [TYPE]");
    line.sizes(0, ranks, ranks + 1, blocks);
    parsed.flops = Flops(line.non_negative_number(ranks));
  }
  parsed.call.blocks = blocks;
  return parsed;
}

}  // namespace

std::optional<SimgridCollective> read_simgrid_collective(std::string_view action, const SimgridLine& line,
                                                         const std::function<int()>& ranks,
                                                         std::vector<Bytes>& blocks) {
  const auto kind = parse_collective_kind(action);
  if (!kind) return std::nullopt;
  return has_blocks(*kind) ? read_varying(*kind, line, ranks(), blocks) : read_uniform(*kind, line);
}

}  // namespace forerun::traces
