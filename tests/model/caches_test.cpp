#include "support/storage.hpp"

namespace forerun::test {
namespace {

const std::string cached = storage({"client.cache=64MiB", "client.cached_rate=1000GB/s"});
constexpr double mebi = 1 << 20;

double fetched(const std::string& workload, const std::string& options = {}) {
  return predict(with_storage(2), workload, cached + options).number("/loading/bytes_fetched");
}

std::string twice(std::string_view size, std::string_view between = "barrier") {
  return fmt::format(
      "read: {{ file: f, index: 0, offset: 0, bytes: {0} }}, {1}, read: {{ file: f, index: 0, offset: 0, "
      "bytes: {0} }}",
      size, between);
}

TEST_CASE("a node fetches a page once, unless it was dropped, pushed out or changed elsewhere") {
  CHECK(fetched(steps(1, twice("100 B"))) == 4096);
  CHECK(fetched(steps(2, twice("8 MiB"), "ranks_per_node: 2\noversubscribe: true")) == 8 * mebi);
  CHECK(fetched(steps(2, twice("8 MiB"))) == 16 * mebi);
  CHECK(fetched(steps(1, twice("8 MiB", "evict: { file: f, index: 0 }"))) == 16 * mebi);
  CHECK(fetched(steps(1, twice("8 MiB", "read: { file: g, bytes: 64 MiB }"))) == 80 * mebi);
  CHECK(fetched(steps(1, twice("8 MiB"), "files: { f: { cache: direct } }")) == 16 * mebi);
  CHECK(fetched(steps(
            2, twice("8 MiB",
                     "barrier, { when: rank == 1, write: { file: f, index: 0, bytes: 1 } }, barrier"))) >
        24 * mebi);
}

TEST_CASE("warm caches hold as much of the data as fits, and the answer warns when all does") {
  const auto workload = [](std::string_view size) {
    return steps(1, fmt::format("read: {{ file: f, bytes: {} }}", size),
                 fmt::format("caches: warm\nfiles: {{ f: {{ size: {} }} }}", size));
  };
  CHECK(fetched(workload("32 MiB")) == 0);
  CHECK(predict(with_storage(1), workload("32 MiB"), cached).err == has("fits in a node's cache"));
  CHECK(fetched(workload("640 MiB")) == about(576 * mebi, 0.06));
  CHECK(predict(with_storage(1), workload("640 MiB"), cached).err != has("fits"));
}

TEST_CASE("readahead hides the latency of reads in a row or at a stride, and leaves scattered ones alone") {
  const auto slow = cached + storage({"target.latency=10ms", "request_size=1MiB"});
  const auto time = [&](std::string_view read, std::string_view options = {}) {
    return predict(with_storage(1), steps(1, read), slow + std::string(options)).time();
  };
  const auto off = storage({"client.readahead=0B"});
  for (const auto* read : {"read: { file: f, bytes: 6400 KiB, call_size: 64 KiB }",
                           "read: { file: f, bytes: 400 KiB, call_size: 4 KiB, stride: 1 MiB }"}) {
    CHECK(time(read, off) > 1);
    CHECK(time(read) < 0.15);
  }
  CHECK(fetched(
            steps(1, "{ repeat: 20, read: { file: f, offset: 4096 * floor(random * 1e6), bytes: 4096 } }")) ==
        20 * 4096);
}

// 4 pages, and then windows of 8 and 16 as the reader reaches each marker.
TEST_CASE("a sharded client opens its windows as Linux does, up to the file's end") {
  const auto sharded = storage({"model=sharded"});
  const auto pages = [&](int count, std::string_view more = {}) {
    return fetched(
               steps(1, fmt::format("read: {{ file: f, bytes: {} * 4096, call_size: 4096 }}", count), more),
               sharded) /
           4096;
  };
  CHECK(pages(1) == 4);
  CHECK(pages(2) == 4 + 8);
  CHECK(pages(5) == 4 + 8 + 16);
  CHECK(pages(5, "files: { f: { size: 40 KiB } }") == 10);
}

TEST_CASE("a write returns from the cache, until the node holds its limit or syncs") {
  const auto write = [](std::string_view more) {
    return steps(1, fmt::format("write: {{ file: f, bytes: 40 MB }}{}", more));
  };
  const auto roomy = cached + storage({"client.dirty=64MB"});
  const auto early = predict(with_storage(1), write(""), roomy);
  CHECK(early.time() == about(50e-6));
  CHECK(early.number("/io/dirty_bytes") == 40e6);
  CHECK(early.number("/io/drain_s") == about(0.1, 0.01));
  CHECK(predict(with_storage(1), write(", sync: { file: f }"), roomy).time() == about(0.1, 0.01));
  CHECK(predict(with_storage(1), write(""), cached + storage({"client.dirty=32MB"})).time() > 8e6 / 400e6);
}

}  // namespace
}  // namespace forerun::test
