#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

std::string xml(std::string_view zone, std::string_view before = {}) {
  return fmt::format(
      "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
      "<platform version=\"4.1\">{}\n<zone id=\"world\" routing=\"Full\">\n{}\n</zone>\n</platform>\n",
      before, zone);
}

std::string cluster(std::string_view more = {}, std::string_view bandwidth = "1GBps") {
  return fmt::format(
      R"(<cluster id="c" prefix="n" suffix="" radical="0-11" speed="1Gf" bw="{}" lat="1us" {}/>)", bandwidth,
      more);
}

const std::string two_hosts = "<host id=\"a\" speed=\"1Gf\"/>\n<host id=\"b\" speed=\"2Gf\"/>\n";

// With SMPI's header, a million bytes each way.
const std::string swap = steps(2, "sendrecv: { to: 1 - rank, from: 1 - rank, bytes: 1 MB - 16 }");

TEST_CASE("an XML cluster has SimGrid's links and sharing policies") {
  CHECK(microseconds(xml(cluster()), swap) == about(2 + 1000));
  CHECK(microseconds(xml(cluster(R"(sharing_policy="SHARED")")), swap) == about(2 + 2000));
  CHECK(microseconds(xml(cluster(R"(bb_bw="0.5GBps" bb_lat="3us")")), swap) == about(5 + 4000));
  CHECK(microseconds(xml(cluster(R"(bb_bw="0.5GBps" bb_lat="3us" bb_sharing_policy="FATPIPE")")), swap) ==
        about(5 + 2000));
}

TEST_CASE("an XML platform has each of its hosts once") {
  CHECK(predict(xml(cluster()), swap).number("/nodes/available") == 12);
  check_refused(predict(xml(two_hosts), steps(3, "barrier")), {"room for 2 on 2 nodes"});
}

TEST_CASE("on a long XML route, the TCP window is the limit and is named") {
  const auto output =
      predict(xml(cluster(R"(bb_bw="9GBps" bb_lat="9998us")")), steps(2, "bcast: { bytes: 400 MiB }"));
  CHECK(output.time() == about(0.01 + 100 * 0.02));
  CHECK(output.text("/limits/0/cause") == has("TCP window"));
}

TEST_CASE("XML platforms follow SMPI's rules unless told otherwise") {
  const auto workload = steps(
      2,
      "{ when: rank == 0, send: { to: 1, bytes: 984 }, else: [sleep: { time: 10 us }, recv: { from: 0 }] }");
  CHECK(microseconds(xml(cluster()), workload) == about(10 + 3));
  CHECK(microseconds(xml(cluster()), workload, "--set platform.mpi.library=openmpi") == about(10.25));
}

TEST_CASE("a wait that is woken a fraction of the resolution early still takes its request") {
  const auto workload =
      steps(3,
            "{ when: rank == 2, sleep: { time: 249.5 ns } }, { when: rank == 1, recv: { from: 0 } },"
            "{ when: rank == 0, steps: [send: { to: 1, bytes: 0 }, sleep: { time: not(last.done) }] }");
  CHECK(microseconds(xml(cluster()), workload, "--set platform.mpi.library=openmpi") == about(2.5, 0.001));
}

TEST_CASE("XML hosts are dealt in the order of the file, or by name") {
  const Sandbox sandbox;
  sandbox.write("p.xml", xml(two_hosts));
  sandbox.write("w.yaml", steps(1, "compute: { flops: 2000 }"));
  sandbox.write("hosts", "b\n");
  sandbox.write("others", "c\n");
  CHECK(sandbox.forerun("run p.xml w.yaml --json").time() == about(2e-6));
  CHECK(sandbox.forerun("run p.xml w.yaml --json --hostfile hosts").time() == about(1e-6));
  check_refused(sandbox.forerun("run p.xml w.yaml --hostfile others"), {"others:1:1", "no host c"});
}

TEST_CASE("an XML platform gives one result, however it was saved") {
  const auto clean = xml(cluster());
  for (const auto& saved : as_people_save(clean)) CHECK(predict(saved, swap).out == predict(clean, swap).out);
  CHECK(predict(clean.substr(clean.find("<platform")), swap).out == predict(clean, swap).out);
}

TEST_CASE("what an XML platform holds that is not modelled is named") {
  const auto output =
      predict(xml(cluster(), R"(<config><prop id="network/model" value="nonsense"/></config>)"), swap);
  CHECK(output.time() == about(1002e-6));
  CHECK(output.err == has("<config> (first at p.yaml:3:26) is not modelled"));
}

TEST_CASE("no abort of SimGrid's reaches the user") {
  const auto refused = [](const std::string& platform, const std::vector<std::string>& parts) {
    const auto output = predict(platform, swap);
    check_refused(output, parts);
    CHECK(output.err != has("Backtrace"));
  };
  refused(xml(cluster({}, "0GBps")), {"p.yaml:5:2", "bw must be more than 0"});
  refused(xml(cluster({}, "1furlong")), {"p.yaml:5:2", "furlong"});
  refused(xml(cluster(R"(colour="red")")), {"p.yaml:5:2", "SimGrid refuses"});
  refused(xml(cluster(R"(topology="TORUS" topo_parameters="4,4")")), {"p.yaml:5:2", "describes 16 hosts"});
  refused(xml(cluster(R"(topology="DRAGONFLY" topo_parameters="3,1;2,1;2,1;1")")), {"routers in a chassis"});
  refused(xml(two_hosts + R"(<host id="a" speed="1Gf"/>)"), {"p.yaml:7:2", "SimGrid refuses"});
  refused(xml(two_hosts + R"(<route src="a" dst="b"><link_ctn id="gone"/></route>)"), {"p.yaml:7:", "gone"});
  refused(xml(two_hosts), {"no route from"});
  auto dijkstra = xml(two_hosts);
  refused(dijkstra.replace(dijkstra.find("Full"), 4, "Dijkstra"), {"p.yaml", "route"});
  refused(xml(""), {"no hosts"});
  refused(xml("<host id="), {"not valid XML"});
}

}  // namespace
}  // namespace forerun::test
