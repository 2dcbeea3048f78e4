// V-cycles for u - laplace(u) = f on a periodic plane. Each rank keeps its cells (weak scaling). Once a rank
// is down to one cell, three ranks in four drop out at each level, so a cycle grows with the logarithm of
// the number of ranks, which must be a power of two.
//   miniapp-multigrid [edge=16] [cycles=2]
#include <bit>
#include <numeric>

#include "miniapp.hpp"

namespace {

using namespace miniapp;

struct Level {
  int edge;        // the edge length of one rank's square of cells
  int reach;       // the distance to the next rank that takes part
  double spacing;  // the distance between cells
};

class Solver {
 public:
  explicit Solver(const Run& run) : grid_(run) {}

  Values residual(const Level& level, const Values& u, const Values& f) const {
    const int n = level.edge;
    Values around(u.size());
    for (int axis = 0; axis < 2; ++axis) {
      const auto cell = [&](int at, int across) { return axis == 0 ? at * n + across : across * n + at; };
      for (const int side : {-1, 1}) {
        Values border(n);
        for (int across = 0; across < n; ++across) border[across] = u[cell(side < 0 ? 0 : n - 1, across)];
        const auto ghosts = send_and_receive(border, grid_.periodic_neighbour(axis, side * level.reach),
                                             grid_.periodic_neighbour(axis, -side * level.reach));
        for (int at = 0; at < n * n; ++at) {
          const int next = at / n - side;
          around[cell(at / n, at % n)] += next < 0 || next == n ? ghosts[at % n] : u[cell(next, at % n)];
        }
      }
    }
    for (int at = 0; at < n * n; ++at)
      around[at] = f[at] - u[at] - (4 * u[at] - around[at]) / (level.spacing * level.spacing);
    count_flops(9.0 * n * n);
    return around;
  }

  void cycle(const Level& level, Values& u, const Values& f) const {
    if (level.edge == 1 && level.reach == grid_.extents[1]) {
      u[0] = f[0] / (1 + 4 / (level.spacing * level.spacing));
      return;
    }
    smooth(level, u, f);
    const auto left = residual(level, u, f);
    const auto correction = level.edge > 1 ? correct_within(level, left) : correct_across(level, left[0]);
    for (int at = 0; at < count_of(u); ++at) u[at] += correction[at];
    count_flops(2.0 * count_of(u));
    smooth(level, u, f);
  }

 private:
  void smooth(const Level& level, Values& u, const Values& f) const {
    const auto left = residual(level, u, f);
    for (int at = 0; at < count_of(u); ++at)
      u[at] += 0.8 * left[at] / (1 + 4 / (level.spacing * level.spacing));
    count_flops(2.0 * count_of(u));
  }

  Values correct_within(const Level& level, const Values& left) const {
    const int half = level.edge / 2;
    const auto parent = [&](int at) { return at / level.edge / 2 * half + at % level.edge / 2; };
    Values f(left.size() / 4);
    Values u(f.size());
    for (int at = 0; at < count_of(left); ++at) f[parent(at)] += left[at] / 4;
    cycle({half, 1, 2 * level.spacing}, u, f);
    Values correction(left.size());
    for (int at = 0; at < count_of(left); ++at) correction[at] = u[parent(at)];
    return correction;
  }

  // Halves the ranks along one axis, and then along the other.
  Values correct_across(const Level& level, double left, int axis = 0) const {
    Values value{left};
    if (axis == 2) {
      Values u(1);
      cycle({1, 2 * level.reach, 2 * level.spacing}, u, value);
      return u;
    }
    if (grid_.place[axis] % (2 * level.reach) != 0) {
      send(value, grid_.open_neighbour(axis, -level.reach));
      receive(value, grid_.open_neighbour(axis, -level.reach));
      return value;
    }
    receive(value, grid_.open_neighbour(axis, level.reach));
    value = correct_across(level, (left + value[0]) / 2, axis + 1);
    send(value, grid_.open_neighbour(axis, level.reach));
    return value;
  }

  Grid<2> grid_;
};

}  // namespace

int main(int argc, char** argv) {
  const Run run(argc, argv, {{"edge", 16}, {"cycles", 2}});
  const Level finest{run.option("edge"), 1, 0.25};
  run.require(std::has_single_bit(static_cast<unsigned>(run.ranks)) &&
                  std::has_single_bit(static_cast<unsigned>(finest.edge)),
              "edge and the number of ranks must be powers of two");
  const Solver solver(run);
  Values f(static_cast<std::size_t>(finest.edge) * finest.edge);
  for (int at = 0; at < count_of(f); ++at) f[at] = (at + run.rank) % 5;
  Values u(f.size());
  const auto norm = [](const Values& values) {
    count_flops(2.0 * count_of(values));
    return sum_over_ranks(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  };
  const double first = norm(f);
  double last = first;
  for (int cycle = 0; cycle < run.option("cycles"); ++cycle) {
    solver.cycle(finest, u, f);
    last = norm(solver.residual(finest, u, f));
  }
  run.report("residual", last / first);
}
