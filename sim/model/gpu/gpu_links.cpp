#include "model/gpu/gpu_links.hpp"

#include "result/remedy.hpp"

namespace forerun::model {

GpuLinks::GpuLinks(Links& links, Network& network, const Placement& placement)
    : network_(network), placement_(placement) {
  for (const auto& type : network.nodes().types()) {
    const auto resource = [&](std::string_view name, const std::string& link, Bandwidth rate) {
      const auto path = type.path_of(name);
      return Resource{path, subsystem::gpus,
                      "transfers keep a " + link + " at its limit of " + to_string(rate),
                      set_option(path, rate * 2)};
    };
    const auto between =
        resource("gpu_link.bandwidth", "GPU link", type.gpu.peer_link.value_or(type.gpu.host_link).bandwidth);
    max_gpus_ = std::max(max_gpus_, type.gpus);
    families_.push_back({links.add_family("host links of GPUs", resource("host_link.bandwidth", "host link",
                                                                         type.gpu.host_link.bandwidth)),
                         links.add_family("links between GPUs", between),
                         links.add_family("links between pairs of GPUs", between)});
  }
  const auto gpus = static_cast<std::size_t>(max_gpus_);
  for (auto& [host, ports, pairs] : families_) {
    host.of_nodes(2 * gpus, placement.nodes().front());
    ports.of_nodes(2 * gpus, placement.nodes().front());
    pairs.of_nodes(gpus * gpus, placement.nodes().front());
  }
}

void GpuLinks::add_host_link(GpuAddress address, bool is_outbound, double share, Route& route) {
  const auto& gpu = spec_of(address);
  const auto link = number_of({address.node, address.gpu / gpu.host_link_sharers});
  route.add(families_of(address).host.at(2 * link + (is_outbound ? 0 : 1), gpu.host_link.bandwidth), share);
}

void GpuLinks::add_port(GpuAddress address, bool is_outbound, double share, Route& route) {
  if (const auto& link = spec_of(address).peer_link)
    return route.add(
        families_of(address).ports.at(2 * number_of(address) + (is_outbound ? 0 : 1), link->bandwidth),
        share);
  add_host_link(address, is_outbound, share, route);
  if (is_outbound) route.add(network_.memory(address.node), share);
}

void GpuLinks::find_host_copy(GpuAddress address, bool is_outbound, Route& route) {
  route.clear();
  add_host_link(address, is_outbound, 1 / spec_of(address).host_link_efficiency, route);
  route.add(network_.memory(address.node));
  route.latency = spec_of(address).host_link.latency;
}

void GpuLinks::find_peer_copy(GpuAddress from, GpuAddress to, Route& route) {
  const auto& gpu = spec_of(from);
  route.clear();
  const double share = 1 / gpu.peer_link_efficiency;
  add_port(from, true, share, route);
  add_port(to, false, share, route);
  route.latency = gpu.peer_link ? gpu.peer_link->latency : gpu.host_link.latency * 2;
  if (const int peers = network_.nodes()[from.node].gpus - 1; gpu.peer_link && gpu.is_mesh && peers > 1)
    route.add(
        families_of(from).pairs.at(number_of(from) * max_gpus_ + to.gpu, gpu.peer_link->bandwidth / peers),
        share);
}

}  // namespace forerun::model
