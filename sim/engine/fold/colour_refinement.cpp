#include "engine/fold/colour_refinement.hpp"

#include <tsl/robin_map.h>

#include <bit>

#include "core/random.hpp"

namespace forerun::engine {
namespace {

// Fills in the class of each vertex, and returns the number of classes.
std::size_t classify(const std::vector<Colour>& colours, std::vector<ColouredGraph::Class>& classes) {
  tsl::robin_map<Colour, Vertex> first_with;
  classes.assign(colours.size(), {});
  for (Vertex vertex = 0; vertex < colours.size(); ++vertex) {
    classes[vertex].first = first_with.try_emplace(colours[vertex], vertex).first->second;
    ++classes[classes[vertex].first].size;
  }
  for (auto& [first, size] : classes) size = classes[first].size;
  return first_with.size();
}

}  // namespace

Vertex ColouredGraph::add_vertex(Colour colour) {
  colours_.push_back(key_of(0, colour));
  return static_cast<Vertex>(colours_.size() - 1);
}

void ColouredGraph::add_colour(Vertex vertex, Colour colour) {
  colours_[vertex] += key_of(1, colour);
}

void ColouredGraph::distinguish(Vertex vertex) {
  colours_[vertex] += key_of(2, vertex);
}

// In each round, a vertex's new colour is a hash of its old colour and of its edges, with their ends'
// colours. A round can only split classes, so the partition is equitable once their number stays the same.
std::optional<std::vector<ColouredGraph::Class>> ColouredGraph::refine(
    int max_rounds, const std::function<bool(const std::vector<Class>&)>& is_too_fine) const {
  std::vector<Colour> colours = colours_;
  std::vector<Colour> next;
  std::vector<Class> classes;
  std::size_t count = 0;
  for (int round = 0; round <= max_rounds; ++round) {
    for (Colour& colour : colours) colour = mix(colour);
    if (const auto now = classify(colours, classes); std::exchange(count, now) == now) return classes;
    if (is_too_fine(classes)) break;
    next = colours;
    for (const auto& [from, to, via, label] : edges_) {
      const auto hash =
          mix(label + colours[from] + std::rotl(colours[to], 21) * 3 + std::rotl(colours[via], 42) * 5);
      next[from] += hash;
      next[to] += std::rotl(hash, 21);
      next[via] += std::rotl(hash, 42);
    }
    colours.swap(next);
  }
  return std::nullopt;
}

}  // namespace forerun::engine
