// A Fourier transform of a cube in pencils, transposed within rows and then within columns of ranks. The
// cube's size is fixed (strong scaling). By Parseval's theorem, the energy that it prints is 1.
//   miniapp-fft [n=128] [transforms=2]
#include <bit>
#include <complex>
#include <numbers>

#include "miniapp.hpp"

namespace {

using namespace miniapp;
using Complex = std::complex<double>;
using Pencils = std::vector<Complex>;

// Transforms each run of n values with a radix-2 FFT.
void transform(Pencils& data, int n) {
  Pencils twiddles;
  for (int at = 0; at < n / 2; ++at) twiddles.push_back(std::polar(1.0, -2 * std::numbers::pi * at / n));
  for (auto line = data.begin(); line != data.end(); line += n) {
    for (int at = 1, reversed = 0; at < n; ++at) {
      int bit = n / 2;
      for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
      reversed ^= bit;
      if (at < reversed) std::swap(line[at], line[reversed]);
    }
    for (int half = 1; half < n; half *= 2) {
      for (int at = 0; at < n; ++at) {
        if ((at & half) != 0) continue;
        const Complex odd = line[at + half] * twiddles[(at & (half - 1)) * (n / 2 / half)];
        line[at + half] = line[at] - odd;
        line[at] += odd;
      }
    }
  }
  count_flops(5.0 * static_cast<double>(data.size()) * std::log2(n));
}

// Swaps the whole axis with the one that `among` divides, whose cells lie `stride` pencils apart.
void transpose(Pencils& data, int n, int stride, MPI_Comm among) {
  int members = 0;
  MPI_Comm_size(among, &members);
  const int part = n / members;
  const int block = static_cast<int>(data.size()) / members;
  Pencils out(data.size());
  Pencils in(data.size());
  for (int at = 0; at < members * block; ++at)
    out[at] = data[at % block / part * n + at / block * part + at % part];
  MPI_Alltoall(out.data(), 2 * block, MPI_DOUBLE, in.data(), 2 * block, MPI_DOUBLE, among);
  for (int at = 0; at < members * block; ++at) {
    const int pencil = at % block / part;
    const int divided = pencil / stride % part;
    data[(pencil + (at % part - divided) * stride) * n + at / block * part + divided] = in[at];
  }
}

double energy(const Pencils& data) {
  double sum = 0;
  for (const Complex value : data) sum += std::norm(value);
  count_flops(4.0 * static_cast<double>(data.size()));
  return sum_over_ranks(sum);
}

}  // namespace

int main(int argc, char** argv) {
  const Run run(argc, argv, {{"n", 128}, {"transforms", 2}});
  const Grid<2> grid(run);
  const int n = run.option("n");
  run.require(
      std::has_single_bit(static_cast<unsigned>(n)) && n % grid.extents[0] == 0 && n % grid.extents[1] == 0,
      "n must be a power of two that the grid of ranks divides");
  MPI_Comm row{};
  MPI_Comm column{};
  MPI_Comm_split(MPI_COMM_WORLD, grid.place[0], grid.place[1], &row);
  MPI_Comm_split(MPI_COMM_WORLD, grid.place[1], grid.place[0], &column);
  Pencils data(static_cast<std::size_t>(n / grid.extents[0]) * (n / grid.extents[1]) * n);
  for (std::size_t at = 0; at < data.size(); ++at) data[at] = static_cast<double>((at + run.rank) % 7);
  const double before = energy(data);
  for (int done = 0; done < run.option("transforms"); ++done) {
    transform(data, n);
    transpose(data, n, 1, row);
    transform(data, n);
    transpose(data, n, n / grid.extents[1], column);
    transform(data, n);
  }
  run.report("energy", energy(data) / before / std::pow(n, 3 * run.option("transforms")));
}
