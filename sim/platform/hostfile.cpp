#include "platform/hostfile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/io/line_reader.hpp"
#include "core/text.hpp"

namespace forerun::inline platform {
namespace {

// MPICH writes HOST:COUNT, and Slurm HOST*COUNT.
constexpr std::string_view count_separators = ":*";

NodeIndex named_node(const WordReader& reader, const std::string& name, const Nodes& nodes) {
  if (const auto found = nodes.names().find(name); found != nodes.names().end()) return found->second;
  std::vector<std::string> known(nodes.names().size());
  for (const auto& [other, index] : nodes.names()) known[index] = other;
  const auto other_case = std::ranges::find(known, lower_case(name), lower_case);
  if (other_case != known.end()) return static_cast<NodeIndex>(other_case - known.begin());
  reader.fail(0, fmt::format("the platform has no host {}", name), suggest(name, known));
}

NodeIndex numbered_node(const WordReader& reader, std::string_view name, const Nodes& nodes) {
  // Without this check, a list of hosts in one word would select only the last host.
  if (std::ranges::any_of(name, [](unsigned char c) {
        return c > 127 || std::string_view(",;=[").find(static_cast<char>(c)) != std::string_view::npos;
      }))
    reader.fail(0, fmt::format("{} is not the name of one host", name),
                "write one host on each line, as `scontrol show hostnames` does");
  const auto label = name.substr(0, name.find('.'));
  const auto number = parse_number(label.substr(label.find_last_not_of("0123456789") + 1));
  if (!number || *number >= nodes.size()) {
    reader.fail(
        0, fmt::format("the platform has no host {}", name),
        fmt::format("its hosts are node0 to node{}; any name that ends in the node's number is accepted",
                    nodes.size() - 1));
  }
  return static_cast<NodeIndex>(*number);
}

double read_slots(const WordReader& reader) {
  std::string rest;
  for (const auto word : reader.words()) rest += word;
  rest =
      lower_case(rest.substr(std::min(reader.words().front().size(), rest.find_first_of(count_separators))));
  if (rest.empty()) return 1;
  rest = rest.substr(0, rest.find("max"));
  const auto prefix = rest.starts_with("slots=")                  ? std::string_view("slots=").size()
                      : rest.find_first_of(count_separators) == 0 ? 1
                                                                  : 0;
  const auto slots = parse_number(std::string_view(rest).substr(prefix));
  if (prefix == 0 || !slots || *slots < 1 || *slots != std::floor(*slots)) {
    reader.fail(reader.words().size() - 1, "expected a host, HOST:COUNT, HOST*COUNT or HOST slots=COUNT");
  }
  return *slots;
}

}  // namespace

std::vector<NodeIndex> read_hostfile(const std::filesystem::path& path, const Location& named_at,
                                     const Nodes& nodes, int ranks) {
  std::vector<NodeIndex> node_of_rank;
  std::unordered_map<NodeIndex, std::string> spelling;
  for (WordReader reader(path, named_at); reader.next_line();) {
    const auto first = reader.words().front();
    const std::string name(first.substr(0, first.find_first_of(count_separators)));
    const auto node =
        nodes.names().empty() ? numbered_node(reader, name, nodes) : named_node(reader, name, nodes);
    if (const auto& earlier = spelling.try_emplace(node, name).first->second;
        lower_case(earlier) != lower_case(name)) {
      reader.fail(0, fmt::format("{} and {} both stand for node {}", earlier, name, node),
                  "the number at the end of a host name selects the node: write node0, node1 and so on");
    }
    const auto unplaced_ranks = static_cast<double>(ranks - std::ssize(node_of_rank));
    node_of_rank.insert(node_of_rank.end(),
                        static_cast<std::size_t>(std::min(read_slots(reader), unplaced_ranks)), node);
  }
  if (node_of_rank.empty()) throw InputError(Location::whole_file(path), "the host file names no hosts");
  for (std::size_t source_rank = 0; std::ssize(node_of_rank) < ranks; ++source_rank) {
    node_of_rank.push_back(node_of_rank[source_rank]);
  }
  return node_of_rank;
}

}  // namespace forerun::inline platform
