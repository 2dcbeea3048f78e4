// Estimates pi from batches of random points. Rank 0 hands the batches, which differ in length, to whichever
// follower is free. After each round all ranks write a checkpoint. There are so many batches for each
// follower (weak scaling).
//   miniapp-tasks [batches=8] [points=4000] [rounds=2] [state=4096]
#include <random>

#include "miniapp.hpp"

namespace {

using namespace miniapp;

constexpr int result_tag = 0;
constexpr int batch_tag = 1;
constexpr int stop_tag = 2;
constexpr int bins = 64;  // bins of the squared distance from the corner, from 0 to 2

void lead(const Run& run, int round, Values& counts) {
  const int batches = run.option("batches") * (run.ranks - 1);
  int handed = 0;
  const auto hand_out = [&](int follower) {
    if (handed == batches) return send({}, follower, stop_tag);
    const int number = round * batches + handed++;
    send({static_cast<double>(number), run.option("points") * (0.8 + number * 37 % 101 / 250.0)}, follower,
         batch_tag);
  };
  for (int follower = 1; follower < run.ranks; ++follower) hand_out(follower);
  for (int done = 0; done < batches; ++done) {
    Values result(bins);
    const int follower = receive(result, MPI_ANY_SOURCE, result_tag).MPI_SOURCE;
    for (int bin = 0; bin < bins; ++bin) counts[bin] += result[bin];
    count_flops(bins);
    hand_out(follower);
  }
}

void follow(Values& counts) {
  for (Values batch(2); receive(batch, 0, MPI_ANY_TAG).MPI_TAG == batch_tag;) {
    std::minstd_rand random(1 + static_cast<unsigned>(batch[0]) * 7919U);
    const auto squared = [&] {
      const double value = static_cast<double>(random()) / std::minstd_rand::modulus;
      return value * value;
    };
    Values result(bins);
    for (int point = 0; point < batch[1]; ++point)
      ++result[static_cast<int>((squared() + squared()) * bins / 2)];
    for (int bin = 0; bin < bins; ++bin) counts[bin] += result[bin];
    count_flops(7 * batch[1]);
    send(result, 0, result_tag);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const Run run(argc, argv, {{"batches", 8}, {"points", 4000}, {"rounds", 2}, {"state", 4096}});
  run.require(run.ranks > 1, "a leader needs a follower");
  run.require(run.option("state") >= bins, "the state is too small for the counts");
  Values counts(run.option("state"));
  for (int round = 0; round < run.option("rounds"); ++round) {
    run.rank == 0 ? lead(run, round, counts) : follow(counts);
    MPI_Barrier(MPI_COMM_WORLD);
    write_shared(run, "tasks.checkpoint", counts);
  }
  double inside = 0;
  double all = 0;
  for (int bin = 0; bin < bins; ++bin) {
    inside += bin < bins / 2 ? counts[bin] : 0;
    all += counts[bin];
  }
  run.report("pi", 4 * inside / all);
}
