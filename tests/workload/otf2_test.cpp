#include <fmt/core.h>

#include "support/otf2_writer.hpp"
#include "support/sandbox.hpp"
#include "traces/otf2/calls.hpp"

namespace forerun::test {
namespace {

struct Archive {
  explicit Archive(int ranks) : writer(sandbox.path() / "scorep", ranks) {
    sandbox.write("p.yaml", plain_platform(8));
  }

  Output run(std::string_view options = {}) const {
    return sandbox.forerun(fmt::format("run p.yaml scorep/traces.otf2 --json {}", options));
  }

  Output replay() {
    writer.close();
    return run();
  }

  Sandbox sandbox;
  Otf2Writer writer;
};

TEST_CASE("in OTF2, compute keeps its duration, MPI is simulated, and MPI_Init is left out") {
  Archive archive(2);
  archive.writer.compute(0, 8);
  archive.writer.call(0, "MPI_Comm_rank", {}, 2);
  archive.writer.call(0, "MPI_Send", send(1, 1000));
  archive.writer.call(1, "MPI_Recv", receive(0, 1000));
  const auto output = archive.replay();
  CHECK(output.time() == about(13e-6));
  CHECK(output.number("/messages") == 1);
  CHECK(output.err.empty());
  CHECK(output.text("/notes") == has("keeps its duration"));

  const auto scaled = archive.run("--set workload.recorded_on.cpu.speed=2GFLOP/s");
  CHECK(scaled.time() == about(23e-6));
  CHECK(scaled.text("/notes") == has("scaled from cores of 2 GFLOP/s"));
  CHECK(archive.sandbox.forerun("run p.yaml scorep --json").time() == output.time());
  check_refused(archive.run("--ranks 4"), {"the trace's 2 ranks"});
}

TEST_CASE("an OTF2 receive is posted where its request was, though its sender is recorded much later") {
  Archive archive(2);
  auto& writer = archive.writer;
  for (int round = 0; round < 2; ++round) {  // the request's id is recycled
    writer.call(0, "MPI_Send", send(1, 50000, 3));
    writer.call(1, "MPI_Irecv", post_receive(7));
    for (int poll = 0; poll < 100; ++poll) {
      writer.compute(1, 1);
      writer.call(1, "MPI_Test");
    }
    writer.call(1, "MPI_Waitall",
                [](auto* out, auto at) { OTF2_EvtWriter_MpiIrecv(out, nullptr, at, 0, 0, 3, 50000, 7); });
    writer.call(1, "MPI_Waitall", {}, 0);
  }
  CHECK(archive.replay().time() == about(200e-6));
}

TEST_CASE("both halves of an OTF2 Sendrecv run at once") {
  Archive archive(2);
  for (int rank = 0; rank < 2; ++rank) {
    archive.writer.call(rank, "MPI_Sendrecv", [&](auto* out, auto at) {
      send(1 - rank, 1000)(out, at);
      receive(1 - rank, 1000)(out, at);
    });
  }
  CHECK(archive.replay().time() == about(3e-6));
}

TEST_CASE("an OTF2 broadcast has the root's size, whatever root and leaves record") {
  struct Counts {
    std::uint64_t root_sent, root_received, leaf_received;
  };
  for (const auto counts :
       {Counts{4000, 1000, 1000}, Counts{1000, 0, 1000}, Counts{1000, 0, 0}, Counts{3000, 0, 1000}}) {
    CAPTURE(counts.root_sent);
    Archive archive(4);
    for (int rank = 0; rank < 4; ++rank) {
      archive.writer.call(
          rank, "MPI_Bcast",
          rank == 2 ? collective(OTF2_COLLECTIVE_OP_BCAST, counts.root_sent, counts.root_received, 0, 2)
                    : collective(OTF2_COLLECTIVE_OP_BCAST, 0, counts.leaf_received, 0, 2));
    }
    CHECK(archive.replay().time() == about(6e-6));  // two rounds of 1,000 bytes
  }
}

TEST_CASE("OTF2 collectives run on their communicators, with Score-P's counts divided among the peers") {
  Archive archive(4);
  const auto odd = archive.writer.add_comm({3, 1});
  for (const int rank : {1, 3}) {
    archive.writer.call(rank, "MPI_Allreduce", collective(OTF2_COLLECTIVE_OP_ALLREDUCE, 2000, 2000, odd));
  }
  archive.writer.call(3, "MPI_Send", send(1, 2000, 0, odd));
  archive.writer.call(1, "MPI_Recv", receive(0, 2000, 0, odd));
  CHECK(archive.replay().time() == about((3 + 4) * 1e-6));
}

TEST_CASE("an OTF2 collective in place has the size of one that is not") {
  using enum CollectiveKind;
  const auto size = [](CollectiveKind kind, std::uint64_t sent, std::uint64_t received) {
    return traces::otf2::collective_size(kind, {sent, received}, 4, true, {}).value();
  };
  CHECK(size(reduce, 1000, 4000) == 1000);
  CHECK(size(reduce, 0, 3000) == 1000);
  CHECK(size(scatter, 3000, 0) == 1000);
  for (std::uint64_t earlier = 0; earlier < 4000; earlier += 1000) {
    CHECK(size(scan, 4000 - earlier, earlier + 1000) == 1000);
    CHECK(size(scan, 3000 - earlier, earlier) == 1000);
  }
}

TEST_CASE("OTF2 regions for large counts are the same calls") {
  using enum traces::otf2::Call::Kind;
  CHECK(traces::otf2::classify("MPI_Sendrecv_c").kind == exchange);
  CHECK(traces::otf2::classify("MPI_Send_init_c").kind == compute);
  CHECK(traces::otf2::classify("MPI_File_write_all_c").kind == file);
  CHECK(traces::otf2::classify("MPI_Comm_f2c").kind == compute);
  CHECK(traces::otf2::classify("MPI_Issend_c").mode == SendMode::synchronous);
  CHECK(traces::otf2::classify("mpi_bsend_c_").mode == SendMode::buffered);
}

TEST_CASE("an OTF2 non-blocking collective overlaps compute") {
  Archive archive(2);
  for (int rank = 0; rank < 2; ++rank) {
    archive.writer.call(rank, "MPI_Iallreduce", [](auto* out, auto at) {
      OTF2_EvtWriter_NonBlockingCollectiveRequest(out, nullptr, at, 1);
    });
    archive.writer.compute(rank, 5);
    archive.writer.call(rank, "MPI_Wait", [](auto* out, auto at) {
      OTF2_EvtWriter_NonBlockingCollectiveComplete(out, nullptr, at, OTF2_COLLECTIVE_OP_ALLREDUCE, 0, 0,
                                                   12000, 12000, 1);
    });
  }
  CHECK(archive.replay().time() == about(8e-6));
}

TEST_CASE("a thread that calls MPI runs beside its rank") {
  Archive archive(2);
  const int thread = archive.writer.add_thread(0);
  archive.writer.compute(0, 10);
  archive.writer.compute(thread, 9);
  archive.writer.call(thread, "MPI_Send", send(1, 1000));
  archive.writer.call(1, "MPI_Recv", receive(0, 1000));
  CHECK(archive.replay().time() == about(12e-6));
}

TEST_CASE("a lossy OTF2 archive runs, and says what was missing and how it was repaired") {
  Archive archive(2);
  for (int rank = 0; rank < 2; ++rank) {
    archive.writer.call(rank, "MPI_Irecv", post_receive(1));
    archive.writer.call(rank, "MPI_Send", send(1 - rank, 1000));
    archive.writer.call(rank, "MPI_Wait");
    archive.writer.call(rank, "MPI_Sendrecv", {}, 20);
  }
  archive.writer.call(0, "MPI_Recv", receive(1, 8, 9));  // its send was lost
  const auto output = archive.replay();
  CHECK(output.time() == about(23e-6));
  CHECK(
      output.err ==
      has("MPI_Irecv (2 times, first at scorep/traces.otf2, location 0, event 4) is missing its completion"));
  CHECK(output.err == has("repaired by taking the next message"));
  CHECK(output.err == has("MPI_Sendrecv (2 times"));
  CHECK(output.err == has("missing the send of 1 received message"));
}

TEST_CASE("an empty, cut or newer OTF2 archive exits 2") {
  check_refused(Archive(2).replay(), {"the archive is empty"});

  Archive archive(2);
  for (int call = 0; call < 50; ++call) archive.writer.call(1, "work");
  REQUIRE(archive.replay().status == 0);
  const auto damaged = [&](const std::string& name, const std::function<void(std::string&)>& damage) {
    const auto whole = read_file(archive.sandbox.path() / name);
    auto text = whole;
    damage(text);
    archive.sandbox.write(name, text);
    auto output = archive.run();
    archive.sandbox.write(name, whole);
    return output;
  };
  const auto halve = [](std::string& text) { text.resize(text.size() / 2); };
  check_refused(damaged("scorep/traces/1.evt", halve), {"events of location 1", "cut short"});
  check_refused(damaged("scorep/traces/1.evt", [](std::string& text) { text.clear(); }),
                {"events of location 1"});
  check_refused(damaged("scorep/traces.def", halve), {"definitions", "cut short"});
  check_refused(damaged("scorep/traces.otf2", [](std::string& text) { text[9] = 9; }), {"newer"});
}

}  // namespace
}  // namespace forerun::test
