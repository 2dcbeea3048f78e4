// A network from a SimGrid XML file. SimGrid provides its hosts, links and routes.
#pragma once

#include <filesystem>
#include <memory>

#include "fabric/network.hpp"

namespace forerun::inline fabric {

std::unique_ptr<Network> make_xml_network(const std::filesystem::path& path, Links& links);

}  // namespace forerun::inline fabric
