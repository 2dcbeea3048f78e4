// Says which members of a communicator send to which, for the patterns that real programs use. The edges are
// numbered so that consecutive edges go in the same direction, and so can be used at the same time.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace forerun::inline ops {

class PeerGraph {
 public:
  enum class Layout : std::uint8_t {
    mesh,     // the nearest cells of a box that is bisected recursively, as by a mesh partitioner
    grid,     // the nearest cells of a periodic grid whose last axis varies fastest
    all,      // each member sends to the member one further, then two further, and so on
    gather,   // each member sends to member 0
    scatter,  // member 0 sends to each member
    star,     // both of these, for one member after another
    self,
  };
  static constexpr const char* layout_names = "mesh grid all gather scatter star self";

  // `peers` is the mean number of neighbours in a mesh or a grid. Its longest axis is the first, unless it is
  // turned.
  PeerGraph(Layout layout, int members, int dimensions, double peers, bool is_turned = false);

  std::int64_t edges() const { return edges_; }

  struct Link {
    std::int64_t edge;
    int peer;
  };

  // Returns the member's links among the edges from `first` up to `end`. Numbers beyond the last edge stand
  // for further passes over all edges.
  std::vector<Link> links_of(int member, bool is_sender, std::int64_t first, std::int64_t end) const;

 private:
  void add_edge(int from, int to);
  void add_lattice(bool is_grid, const std::array<int, 3>& box, double peers);

  int members_;
  bool is_complete_;
  std::int64_t edges_ = 0;
  std::vector<std::vector<Link>> sends_;  // by member, unless the graph is complete
  std::vector<std::vector<Link>> receives_;
};

}  // namespace forerun::inline ops
