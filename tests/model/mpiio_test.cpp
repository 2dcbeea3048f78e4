#include <set>

#include "core/random.hpp"
#include "model/mpiio/domains.hpp"
#include "ops/strided.hpp"
#include "support/storage.hpp"

namespace forerun::test {
namespace {

TEST_CASE("a view counts and places its bytes as a list of them would") {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::int64_t> shape{random.below(5), 1 + random.below(4)};
    std::vector<std::int64_t> places;
    places.reserve(shape[1]);
    for (int at = 0; at < shape[1]; ++at) places.push_back(shape[0] + at);
    for (int level = random.below(4); level > 0; --level) {
      const std::int64_t count = 1 + random.below(3);
      const auto stride = places.back() + 1 - shape[0] + random.below(3);
      shape.insert(shape.end(), {count, stride});
      for (std::size_t at = 0, all = places.size() * (count - 1); at < all; ++at)
        places.push_back(places[at] + stride);
    }
    const Strided view(shape);
    REQUIRE(view.bytes() == std::ssize(places));
    for (std::int64_t byte = 0; byte < view.bytes(); ++byte) REQUIRE(view.place_of(byte) == places[byte]);
    for (std::int64_t place = 0; place < view.end() + 3; ++place)
      REQUIRE(view.bytes_below(place) == std::ranges::lower_bound(places, place) - places.begin());
  }
}

TEST_CASE("the aggregators' windows cover a range once") {
  Random random(2);
  for (int trial = 0; trial < 300; ++trial) {
    const int begin = random.below(50);
    const model::Window whole{begin, begin + 1 + random.below(200)};
    const int aggregators = 1 + random.below(6);
    const int buffer = 1 + random.below(12);
    const auto domains =
        trial % 2 == 0
            ? model::Domains::by_stripe(whole, aggregators, buffer)
            : model::Domains::by_range(model::divide_evenly(whole, aggregators, random.below(8)), buffer);
    std::multiset<std::int64_t> covered;
    for (int one = 0; one < aggregators; ++one) {
      for (std::int64_t round = 0; round < domains.rounds(); ++round) {
        for (auto [at, end] = domains.window(one, round); at < end; ++at) covered.insert(at);
      }
    }
    REQUIRE(std::ssize(covered) == whole.size());
    REQUIRE(std::set(covered.begin(), covered.end()).size() == covered.size());
  }
}

// Each rank has 1,000 pieces of 1 kB, in turn with the others.
Output interleaved(std::string_view verb, std::string_view via, std::string_view hints = {},
                   std::string_view options = {}) {
  return predict(
      with_storage(4),
      steps(
          4,
          fmt::format("{}: {{ file: f, shared: true, bytes: 1 MB, call_size: 1 kB, stride: 4 kB, via: {} }}",
                      verb, via),
          fmt::format("files: {{ f: {{ hints: {{ {} }} }} }}", hints)),
      options);
}

TEST_CASE("independent MPI-IO sieves, and reads before it writes") {
  CHECK(interleaved("read", "mpiio").number("/io/data_reads") == 4);
  CHECK(interleaved("read", "mpiio").number("/io/data_bytes_read") == 4 * 3'997'000);
  CHECK(interleaved("read", "mpiio", "romio_ds_read: disable").number("/io/data_reads") == 4000);
  const auto written = interleaved("write", "mpiio", "ind_wr_buffer_size: 1 MB");
  CHECK(written.number("/io/data_reads") == 4 * 4);
  CHECK(written.number("/io/data_writes") == 4 * 4);
}

TEST_CASE("a collective write gathers the pieces in a few large calls") {
  const auto gathered = interleaved("write", "collective");
  CHECK(gathered.number("/io/data_writes") == 4);
  CHECK(gathered.number("/io/data_bytes_written") == 4e6);
  // 750 kB come to each aggregator, it places 1 MB at 5 GB/s, and writes to a target of its own.
  CHECK(gathered.time() == about((750 + 200 + 10'000) * 1e-6, 0.01));
  CHECK(gathered.time() * 5 < interleaved("write", "posix").time());
  CHECK(interleaved("write", "collective", "cb_nodes: 1, cb_buffer_size: 500 kB",
                    "--set platform.mpiio.by_stripe=false")
            .number("/io/data_writes") == 8);
  CHECK(interleaved("write", "collective", "romio_cb_write: disable, romio_ds_write: disable")
            .number("/io/data_writes") == 4000);
  CHECK(interleaved("write", "collective", "striping_factor: 2", "--set platform.mpiio.by_stripe=true")
            .time() == about(2 * (1500 + 200 + 10'000) * 1e-6, 0.1));
}

TEST_CASE("sampled rounds move all the bytes, and writing behind overlaps them") {
  const std::string hints = "cb_nodes: 1, cb_buffer_size: 10 kB";
  const std::string slow_copy = "--set platform.mpiio.copy_rate=100MB/s --set platform.mpiio.by_stripe=false";
  const auto in_turn = interleaved("write", "collective", hints, slow_copy);
  CHECK(in_turn.number("/io/data_writes") == 400);
  CHECK(in_turn.number("/io/data_bytes_written") == 4e6);
  CHECK(in_turn.time() == about(400 * (8 + 2 + 7.5 + 100 + 10 + 100) * 1e-6, 0.02));
  CHECK(interleaved("write", "collective", hints, slow_copy + " --set platform.mpiio.write_behind=true")
            .time() == about(400 * (8 + 110) * 1e-6, 0.02));
}

TEST_CASE("a rank that misses a collective file call is named in a deadlock") {
  const auto output =
      predict(with_storage(2),
              steps(2, "{ when: rank == 0, write: { file: f, shared: true, bytes: 1, via: collective } }"));
  CHECK(output.status == 1);
  CHECK(output.err == has("deadlock"));
  // A collective write starts with a barrier, which is where rank 0 waits.
  CHECK(output.err == has("rank 1 skipped the barrier at w.yaml:2"));
}

}  // namespace
}  // namespace forerun::test
