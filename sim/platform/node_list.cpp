#include "platform/node_list.hpp"

#include <fmt/core.h>

#include <cmath>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::inline platform {
namespace {

void mark_range(std::string_view range, const Location& where, std::vector<bool>& is_named) {
  const auto dash = range.find('-');
  const auto first = parse_number(trimmed(range.substr(0, dash)));
  const auto last = dash == std::string_view::npos ? first : parse_number(trimmed(range.substr(dash + 1)));
  if (!first || !last || *first > *last || *first != std::floor(*first) || *last != std::floor(*last)) {
    throw InputError(
        where, fmt::format("\"{}\" is neither a node number nor a range of node numbers", trimmed(range)),
        "write 0-15,32,40-47");
  }
  if (*last >= static_cast<double>(is_named.size())) {
    throw Conflict(where, fmt::format("there is no node {:.0f}: the platform's are 0 to {}", *last,
                                      is_named.size() - 1));
  }
  std::fill(is_named.begin() + static_cast<int>(*first), is_named.begin() + static_cast<int>(*last) + 1,
            true);
}

}  // namespace

std::vector<NodeIndex> parse_node_list(const Node& value, int nodes) {
  std::vector<bool> is_named(nodes);
  for (const Node* item : value.items()) {
    std::istringstream ranges(item->text);
    for (std::string range; std::getline(ranges, range, ',');) mark_range(range, item->where, is_named);
  }
  std::vector<NodeIndex> named;
  for (NodeIndex node = 0; node < nodes; ++node) {
    if (is_named[node]) named.push_back(node);
  }
  if (named.empty()) throw InputError(value.where, "this names no node", "write 0-15,32,40-47");
  return named;
}

std::string to_node_list(const std::vector<NodeIndex>& nodes) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < nodes.size(); first = ++last) {
    while (last + 1 < nodes.size() && nodes[last + 1] == nodes[last] + 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", nodes[first]);
    if (last > first) text += fmt::format("-{}", nodes[last]);
  }
  return text;
}

}  // namespace forerun::inline platform
