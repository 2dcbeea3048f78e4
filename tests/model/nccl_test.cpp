#include "support/gpus.hpp"

namespace forerun::test {
namespace {

double takes(int nodes, int gpus, std::string_view list, std::string_view options = {},
             std::string_view more = {}) {
  return microseconds(gpu_platform(nodes, gpus), on_gpus(nodes * gpus, list, more), options);
}

const std::string allreduce = "nccl_allreduce: { bytes: 4 MB }";
const std::string ring = with("nccl.algorithm=ring");
const std::string tree = with("nccl.algorithm=tree");

TEST_CASE("NCCL's ring passes on all but a rank's own share, once or twice") {
  CHECK(takes(1, 4, allreduce, ring) == about(2 * 30));
  CHECK(takes(1, 4, "nccl_allgather: { bytes: 4 MB }") == about(30));
  CHECK(takes(1, 4, "nccl_reduce_scatter: { bytes: 4 MB }") == about(30));
  CHECK(takes(1, 4, "nccl_bcast: { bytes: 4 MB, root: 2 }") == about(40));
  CHECK(takes(1, 4, allreduce, ring + with("nccl.simple.latency=5us nccl.simple.hop=2us")) ==
        about(5 + 6 * 2 + 60));
  CHECK(takes(2, 2, allreduce, ring) == about(2 * 3000));
  // Of its 6 steps 3 cross the network, and they overlap the transfer.
  CHECK(takes(2, 2, allreduce, ring + with("nccl.simple.ring_hop=1ms")) == about(6000));
  CHECK(takes(2, 2, allreduce, ring + with("nccl.simple.ring_hop=3ms")) == about(9000));
}

TEST_CASE("NCCL's tree climbs and descends once, and an inner node sends the buffer twice") {
  CHECK(takes(2, 1, allreduce, tree) == about(4000 / 0.92));
  CHECK(takes(7, 1, allreduce, tree) == about(8000 / 0.92));
  CHECK(takes(8, 4, "nccl_allreduce: { bytes: 0 }",
              tree + with("nccl.simple.hop=1us nccl.simple.tree_hop=10us")) == about(2 * (3 * 1 + 3 * 10)));
}

TEST_CASE("a reduction in the switch sends the buffer and a share, and only where the switch can") {
  const auto reduces = with("node.gpu_link.reduces=true");
  CHECK(takes(1, 4, allreduce, reduces) == about(40 + 10));
  CHECK(takes(1, 4, allreduce, reduces + with("nccl.switch.latency=20us")) == about(60));
  CHECK(takes(1, 4, allreduce, reduces + with("nccl.switch.latency=20us nccl.algorithm=switch")) ==
        about(70));
  CHECK(takes(1, 4, allreduce, with("nccl.algorithm=switch")) == about(60));
}

TEST_CASE("NCCL takes the fastest protocol unless a limit decides, and channels cap its rate") {
  const auto protocols = ring + with(
                                    "nccl.protocol=auto nccl.simple.latency=20us nccl.ll.latency=1us "
                                    "nccl.ll.hop=0us nccl.ll128.latency=1s");
  CHECK(takes(1, 4, "nccl_allreduce: { bytes: 400 kB }", protocols) == about(1 + 2 * 6));
  CHECK(takes(1, 4, allreduce, protocols) == about(20 + 60));
  CHECK(takes(1, 4, allreduce, protocols + with("nccl.ll.limit=1MB")) == about(1 + 2 * 60));
  CHECK(takes(1, 4, allreduce, ring + with("nccl.channels=2 nccl.channel_rate=10GB/s")) == about(300));
}

TEST_CASE("each adapter is a rail, and a group uses only those beside its GPUs") {
  const auto rails = ring + with("node.nics=4");
  CHECK(takes(2, 4, allreduce, rails) == about(7000.0 / 4));
  const std::string across = "nccl_allreduce: { bytes: 4 MB, group: g }";
  CHECK(takes(2, 4, across, rails, "groups: { g: { color: rank % 4 } }") == about(4000));
  CHECK(takes(2, 4, across, ring, "groups: { g: { color: rank % 4 } }") == about(4 * 4000));
  CHECK(takes(2, 4, across, rails, "groups: { g: { color: floor(rank / 4) } }") == about(60));
}

TEST_CASE("an alltoall and messages load the links that they cross") {
  CHECK(takes(1, 4, "nccl_alltoall: { bytes: 4 MB }") == about(30));
  CHECK(takes(2, 2, "nccl_alltoall: { bytes: 4 MB }", with("nccl.messages.overhead=5us")) ==
        about(2 * 5 + 4000));
  CHECK(takes(40, 1, "nccl_alltoall: { bytes: 4 MB }") == about(3900));
  CHECK(takes(1, 4, "nccl_sendrecv: { to: (rank + 1) % 4, from: (rank + 3) % 4, bytes: 1 MB }") == about(10));
  CHECK(takes(2, 1,
              "{ when: rank == 0, nccl_send: { to: 1, bytes: 1 MB }, else: [compute: { time: 1 ms }, "
              "nccl_recv: { from: 0 }] }") == about(2000));
}

TEST_CASE("NCCL shares links with MPI, and only what no kernel hides counts as communication") {
  const std::string behind = "nccl_allreduce: { bytes: 4 MB, stream: a }, ";
  CHECK(takes(2, 1, behind + "sendrecv: { to: 1 - rank, from: 1 - rank, bytes: 4 MB }", ring) == about(8000));
  const auto output =
      predict(gpu_platform(2, 1), on_gpus(2, behind + "kernel: { flops: 1e9, stream: b }"), ring);
  CHECK(output.number("/breakdown_s/gpu") == about(1e-3));
  CHECK(output.number("/breakdown_s/communication") == about(3e-3));
}

TEST_CASE("NCCL calls that cannot meet are a deadlock, and two ranks on one GPU are refused") {
  const auto fails = [](std::string_view list) {
    const auto output = predict(gpu_platform(), on_gpus(3, list));
    CHECK(output.status == 1);
    CHECK(output.err == has("deadlock"));
    return output.err;
  };
  CHECK(fails("{ when: rank < 2, " + allreduce + " }") ==
        has("rank 2 skipped the NCCL allreduce at w.yaml:2"));
  CHECK(fails("{ when: rank < 2, " + allreduce + " }") ==
        has("rank 0 and rank 1 wait in the NCCL allreduce at w.yaml:2"));
  CHECK(fails("{ when: rank < 2, " + allreduce + ", else: [nccl_allgather: { bytes: 8 }] }") ==
        has("and called NCCL allgather"));
  CHECK(fails("nccl_send: { to: (rank + 1) % 3, bytes: 8 }, nccl_recv: { from: (rank + 2) % 3 }") ==
        has("for rank 2"));
  check_refused(predict(gpu_platform(), steps(8, allreduce)), {"share a GPU", "ranks_per_gpu"});
}

}  // namespace
}  // namespace forerun::test
