// Divides the vertices of a labelled graph into the largest classes in which all members have the same
// initial colour, and the same numbers of edges with each label to each class. This is the coarsest equitable
// partition, and colour refinement finds it (Berkholz, Bonsma and Grohe, 2017). Colours are 64-bit hashes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace forerun::engine {

using Vertex = std::uint32_t;
using Colour = std::uint64_t;

class ColouredGraph {
 public:
  // An edge may join a third vertex, as a message joins two nodes and a path. The ends are ordered.
  struct [[gnu::packed, gnu::aligned(4)]] Edge {
    Vertex from;
    Vertex to;
    Vertex via;
    std::uint64_t label;
  };

  struct Class {
    Vertex first;  // the lowest member
    int size;
  };

  Vertex add_vertex(Colour colour);
  // Colours are added up, so their order does not matter.
  void add_colour(Vertex vertex, Colour colour);
  // Puts the vertex in a class of its own.
  void distinguish(Vertex vertex);

  void reserve_edges(std::size_t count) { edges_.reserve(count); }
  void add_edge(Vertex from, Vertex to, Vertex via, std::uint64_t label) {
    edges_.emplace_back() = {from, to, via, label};
  }
  void add_edge(Vertex from, Vertex to, std::uint64_t label) { add_edge(from, to, to, label); }
  std::size_t edges() const { return edges_.size(); }

  // Returns the class of each vertex. Returns nothing as soon as `is_too_fine` holds for the classes so far,
  // or if they still change after `max_rounds`.
  std::optional<std::vector<Class>> refine(
      int max_rounds, const std::function<bool(const std::vector<Class>&)>& is_too_fine) const;

 private:
  std::vector<Colour> colours_;
  std::vector<Edge> edges_;
};

}  // namespace forerun::engine
