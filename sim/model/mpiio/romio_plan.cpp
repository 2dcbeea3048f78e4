#include "model/mpiio/romio_plan.hpp"

#include <algorithm>
#include <map>

namespace forerun::model {

// Aggregators are assigned to the nodes round-robin.
RomioPlan::RomioPlan(std::span<const Portion> portions, const Owners& owners, Domains domains)
    : owners_(owners), domains_(std::move(domains)) {
  std::map<NodeIndex, std::vector<const Portion*>> on_node;
  for (const auto& portion : portions) on_node[portion.client.endpoint.node].push_back(&portion);
  for (std::size_t slot = 0; std::ssize(aggregators) < domains_.aggregators(); ++slot) {
    for (const auto& [node, members] : on_node) {
      if (slot < members.size()) aggregators.push_back(members[slot]);
    }
  }
  aggregators.resize(domains_.aggregators());
}

Work RomioPlan::work_of(int aggregator, Window rounds, std::int64_t sampled) const {
  Work work{.owners = &owners_,
            .stride = domains_.step() > domains_.buffer() ? to_bytes(domains_.step()) : Bytes()};
  sampled = std::min(sampled, rounds.size());
  const double weight = static_cast<double>(rounds.size()) / static_cast<double>(sampled);
  for (std::int64_t sample = 0; sample < sampled; ++sample) {
    const auto round = rounds.begin + rounds.size() * sample / sampled;
    auto window = domains_.window(aggregator, round);
    const auto [selected, bytes] = owners_.selected_in(window);
    if (bytes == 0) continue;
    if (domains_.is_by_stripe())
      window = {selected.begin, round + 1 == domains_.rounds() ? selected.end : window.end};
    if (work.windows == 0) work.first = window;
    work.calls = work.windows += weight;
    work.bytes += to_bytes(window.size()) * weight;
    work.selected += to_bytes(bytes) * weight;
    if (bytes >= window.size()) continue;
    work.calls_with_holes += weight;
    work.bytes_with_holes += to_bytes(window.size()) * weight;
  }
  return work;
}

}  // namespace forerun::model
