// A file system with round figures, for tests that a reader can check.
#pragma once

#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace forerun::test {

// Four targets that write 100 MB/s. Opening a file takes 10 us, and a call 4 us on the wire and 6 us at the
// target. Everything else has the defaults of its kind.
inline std::string with_default_clients(int nodes, std::string_view network = "topology: star") {
  return plain_platform(nodes, network, R"(
storage:
  servers: 2
  targets_per_server: 2
  target: { read: 200 MB/s, write: 100 MB/s, latency: 6 us }
  metadata: { rate: 1e6 op/s, latency: 9 us }
)");
}

// The same with stripes of 1 MB on all targets, and with clients, stripes and sharing that cost nothing.
// Every call goes straight to the targets.
inline std::string with_storage(int nodes, std::string_view network = "topology: star") {
  return plain_platform(nodes, network, R"(
storage:
  servers: 2
  targets_per_server: 2
  target: { read: 200 MB/s, write: 100 MB/s, latency: 6 us, jitter: 0 s }
  stripe: { size: 1 MB, count: all }
  metadata: { rate: 1e6 op/s, latency: 9 us, per_object: 0 s }
  locks: { sharing: 0 }
  client: { cache: 0 B, rate: unlimited, overhead: 0 s }
)");
}

// Options that change it. A value holds no blanks.
inline std::string storage(std::initializer_list<std::string_view> settings) {
  std::string options;
  for (const auto setting : settings) options += fmt::format(" --set platform.storage.{}", setting);
  return options;
}

inline const std::string with_scratch =
    storage({"scratch.size=100MB", "scratch.read=2GB/s", "scratch.write=1GB/s", "scratch.latency=0s"});

}  // namespace forerun::test
