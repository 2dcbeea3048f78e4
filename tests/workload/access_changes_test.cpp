#include "core/random.hpp"
#include "ops/blocks.hpp"
#include "ops/view.hpp"
#include "support/storage.hpp"

namespace forerun::test {
namespace {

TEST_CASE("a part of repeated blocks selects the same bytes as that part of a list of them") {
  Random random(3);
  for (int trial = 0; trial < 300; ++trial) {
    Blocks blocks;
    std::vector<std::int64_t> places;
    for (std::int64_t count = 1 + random.below(3), next = 0; count > 0; --count) {
      const std::int64_t length = 1 + random.below(3);
      const std::int64_t repeats = 1 + random.below(4);
      const auto stride = length + random.below(2);
      blocks.add({next, length, repeats, stride});
      for (std::int64_t at = 0; at < length * repeats; ++at)
        places.push_back(next + at / length * stride + at % length);
      next = places.back() + 1 + random.below(2);
    }
    const auto extent = places.back() + 1 + random.below(2);
    const auto size = std::ssize(places);
    Blocks tiles;
    tiles.add(blocks, 7, 3, extent);
    const std::int64_t first = random.below(static_cast<int>(3 * size));
    const auto end = first + 1 + random.below(static_cast<int>(3 * size - first));
    Blocks part;
    part.add_part(tiles, 100, first, end);
    REQUIRE(View::is_valid(part.shape()));
    const View view(part.shape());
    REQUIRE(view.bytes() == end - first);
    for (auto byte = first; byte < end; ++byte)
      REQUIRE(view.place_of(byte - first) == 107 + byte / size * extent + places[byte % size]);
  }
}

// Runs a workload of four ranks on four nodes, either from its steps or from a trace of them.
class Changed : public Sandbox {
 public:
  explicit Changed(std::string_view list) {
    write("p.yaml", with_storage(4));
    write("w.yaml", steps(4, list));
    REQUIRE(forerun("trace export w.yaml -o w.trace").status == 0);
  }

  Output run(std::string_view workload, std::string_view settings) const {
    return forerun(fmt::format("run p.yaml {} --json --set workload.files.f={{{}}}", workload, settings));
  }
};

std::string quoted(std::string_view key, std::string_view value) {
  return fmt::format("\"{}\":{}", key, value);
}

TEST_CASE("files.NAME.collective, shared and alignment equal the steps that they stand for") {
  const auto check = [](std::string_view before, const std::string& change, std::string_view after) {
    CAPTURE(change);
    const Changed box(fmt::format("write: {{ file: f, {} }}", before));
    const auto expected = predict(with_storage(4), steps(4, fmt::format("write: {{ file: f, {} }}", after)));
    REQUIRE(box.forerun("run p.yaml w.yaml --json").time() != about(expected.time(), 1e-3));
    CHECK(box.run("w.yaml", change).time() == about(expected.time()));
    const auto from_trace = box.run("w.trace", change);
    CHECK(from_trace.number("/io/data_writes") == expected.number("/io/data_writes"));
    CHECK(from_trace.number("/io/data_bytes_written") == expected.number("/io/data_bytes_written"));
    CHECK(from_trace.time() == about(expected.time(), 0.05));
  };
  const std::string strided = "shared: true, bytes: 1 MB, call_size: 1 kB, stride: 4 kB, via: ";
  check(strided + "mpiio", quoted("collective", "true"), strided + "collective");
  check(strided + "collective", quoted("collective", "false"), strided + "mpiio");
  check(strided + "collective", quoted("shared", "false"), "bytes: 1 MB, via: mpiio");
  check("bytes: 100 kB", quoted("shared", "true"), "bytes: 100 kB, shared: true");
  check("bytes: 100 kB", quoted("shared", "true") + "," + quoted("collective", "true"),
        "bytes: 100 kB, shared: true, via: collective");
  check("bytes: 100 kB, shared: true", quoted("alignment", "1e6"),
        "bytes: 100 kB, shared: true, offset: rank * 1 MB");
}

TEST_CASE("ranks with fewer calls join the collective calls of the others, unless that could deadlock") {
  const auto collective = quoted("collective", "true");
  const std::string uneven =
      "write: { file: f, shared: true, offset: rank * 4 kB, bytes: (rank + 1) * 1 kB, call_size: 1 kB";
  for (const auto* joined : {" }", ", join: 4 }"}) {
    const auto padded = Changed(uneven + joined).run("w.trace", collective);
    CHECK(padded.number("/io/data_writes") == 4);
    CHECK(padded.text("/warnings") != has("stay independent"));
  }
  const auto kept =
      Changed(uneven +
              " }, { when: rank == 3, send: { to: 0, bytes: 8 } }, { when: rank == 0, recv: { from: 3 } }")
          .run("w.trace", collective);
  CHECK(kept.number("/io/data_writes") == 1 + 2 + 3 + 4);
  CHECK(kept.text("/warnings") == has("stay independent"));
}

TEST_CASE("one rank's header is not gathered with the others' data, and does not move a rank's own data") {
  const Changed box(
      "{ repeat: 4, as: i, steps: [{ when: rank == 0, write: { file: f, index: 0, offset: 0, bytes: 64 } }, "
      "write: { file: f, index: 0, offset: (1 + 4 * i + rank) * 1 MB, bytes: 1 MB }, barrier] }");
  const auto gathered = box.run("w.trace", quoted("collective", "true"));
  CHECK(gathered.number("/io/data_bytes_read") == 0);
  CHECK(gathered.number("/io/data_bytes_written") == 16e6 + 4 * 64);
  // Each step's 4 MB go to four different targets, and the headers add next to nothing.
  CHECK(box.run("w.trace", quoted("shared", "false")).time() == about(16e6 / 400e6, 0.02));
}

TEST_CASE("collective calls on a file for each rank are refused, or get a warning in a trace") {
  const Changed box("write: { file: f, bytes: 1 kB }");
  const auto collective = quoted("collective", "true");
  check_refused(box.run("w.yaml", collective), {"needs one shared file"});
  check_refused(box.run("w.trace", collective + "," + quoted("shared", "false")), {"needs one shared file"});
  CHECK(box.run("w.trace", collective).text("/warnings") == has("only one rank uses"));
}

TEST_CASE("parallel HDF5 fills new chunks once, and serial HDF5 writes a new large chunk in one call") {
  const auto written = [](int ranks, std::string_view keys, std::string_view patch) {
    return predict(
        with_storage(4),
        fmt::format(
            "ranks: {}\ndatasets: {{ d: {{ shape: [4096, 4096], element: 2, chunk: [1024, 1024], {} }} }}\n"
            "steps: [{{ repeat: 2, write_patch: {{ dataset: d, at: own, {} }} }}]",
            ranks, keys, patch));
  };
  constexpr double size = 4096 * 4096 * 2;
  CHECK(written(4, "", "collective: true").number("/io/data_bytes_written") == 3 * size);
  CHECK(written(4, "exists: true", "collective: true").number("/io/data_bytes_written") == 2 * size);
  CHECK(written(4, "collective: false", "collective: true").number("/io/data_writes") > 2 * 16 * 1024);
  CHECK(written(4, "shared: false", "collective: true").number("/io/data_bytes_written") == 2 * size);
  CHECK(written(1, "", "").number("/io/data_writes") == 16 + 16 * 1024);
}

}  // namespace
}  // namespace forerun::test
