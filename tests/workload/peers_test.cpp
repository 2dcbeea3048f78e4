// Tests the step `peers` and its graphs.
#include <set>

#include "ops/peer_graph.hpp"
#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

using Layout = PeerGraph::Layout;

std::set<int> peers_of(const PeerGraph& graph, int member, bool is_sender = true) {
  std::set<int> peers;
  for (const auto& link : graph.links_of(member, is_sender, 0, graph.edges())) peers.insert(link.peer);
  return peers;
}

TEST_CASE("a grid wraps around, and a mesh numbers its parts by bisection") {
  CHECK(peers_of(PeerGraph(Layout::grid, 16, 2, 4), 0) == std::set{1, 3, 4, 12});
  // The 24 inner edges of a 4 x 4 mesh give a mean of 3 neighbours. Members 0 to 3 are one quadrant.
  const PeerGraph mesh(Layout::mesh, 16, 2, 3);
  CHECK(peers_of(mesh, 0) == std::set{1, 2});
  CHECK(peers_of(mesh, 3) == std::set{1, 2, 6, 9});
}

TEST_CASE("a mesh of any size has the stated degree, and neighbours are mutual") {
  for (const int members : {12, 37, 100}) {
    const PeerGraph mesh(Layout::mesh, members, 3, 7);
    CHECK(static_cast<double>(mesh.edges()) == about(7.0 * members, 0.02));
    for (int member = 0; member < members; ++member)
      CHECK(peers_of(mesh, member) == peers_of(mesh, member, false));
  }
}

TEST_CASE("turns go through all peers, and a spread keeps the total") {
  const auto run = [](std::string_view step) { return predict(plain_platform(13), steps(13, step)); };
  const auto in_turn =
      run("{ repeat: 12, as: i, steps: [peers: { layout: all, messages: 1, turn: i, bytes: 1000 }] }");
  CHECK(in_turn.number("/messages") == 13 * 12);
  CHECK(in_turn.time() == about(12 * 3e-6));
  CHECK(run("peers: { layout: all, bytes: 1000, spread: 1 }").number("/bytes_sent") == about(13 * 12 * 1000));
  CHECK(run("peers: { layout: gather, bytes: 1000 }").time() == about((2 + 12) * 1e-6));
  CHECK(run("peers: { layout: mesh, degree: 0, bytes: 8 }").number("/messages") == 0);
  check_refused(run("peers: { layout: all, bytes: 8, via: put, request: r }"), {"needs via: mpi"});
}

}  // namespace
}  // namespace forerun::test
