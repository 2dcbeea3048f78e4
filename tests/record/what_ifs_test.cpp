#include <fmt/core.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "record/recorded.hpp"

namespace forerun::test {
namespace {

// One node, and a file system for which both libraries use the same generic driver as on a local disk.
constexpr std::string_view one_node = R"(
nodes: 1
node: { cpu: { cores: 32, speed: 1 GFLOP/s } }
network: { link: { bandwidth: 1 GB/s, latency: 1 us }, topology: star }
storage: { model: nfs, servers: 2, target: { read: 200 MB/s, write: 100 MB/s } }
)";

// Runs batches of 10 random cases. FORERUN_BATCHES raises their number.
void check_against_strace(std::string_view program, std::string_view mpi, int first_seed) {
  const char* given = std::getenv("FORERUN_BATCHES");  // NOLINT(concurrency-mt-unsafe)
  for (int batch = 0; batch < (given != nullptr ? std::stoi(given) : 1); ++batch) {
    const RecordBox box;
    box.write("p.yaml", one_node);
    const auto output =
        box.run(fmt::format("$programs/what_ifs.py {} {} p.yaml {} 10", program, mpi, first_seed + batch));
    REQUIRE_MESSAGE(output.status == 0, output.err);
    std::istringstream lines(output.out);
    int count = 0;
    for (std::string line; std::getline(lines, line); ++count) {
      const auto comparison = nlohmann::json::parse(line);
      CHECK_MESSAGE(comparison["predicted"].dump() == comparison["real"].dump(), line);
    }
    CHECK(count == 11);
  }
}

TEST_CASE("what-ifs on recorded MPI-IO make the calls that strace sees in MPICH") {
  check_against_strace("views", "mpich", 5);
}

TEST_CASE("what-ifs on recorded MPI-IO make the calls that strace sees in Open MPI") {
  check_against_strace("views", "openmpi", 5);
}

TEST_CASE("what-ifs on recorded parallel h5py make the calls that strace sees") {
  check_against_strace("h5py", "openmpi", 5);
}

// Each rank writes 256 rows of 512 integers, beside those of the other ranks, in one collective call.
class Columns : public RecordBox {
 public:
  explicit Columns(std::string abi, int ranks = 4, std::string_view hints = "0")
      : command_(fmt::format("mpirun.{0} -n {1} test-views.{0}", abi, ranks)) {
    write("p.yaml", one_node);
    for (int rank = 0; rank < ranks; ++rank)
      command_ += fmt::format(" 'f.data 1 {} 0 subarray int 2 0 256 {} 256 512 0 {} 1 1 1 0 131072'", hints,
                              512 * ranks, 512 * rank);
    REQUIRE(run("forerun trace record -o t.trace -- " + command_).status == 0);
  }

  Output with_hints(std::string_view hints, const std::string& options = {}) const {
    write("w.yaml", fmt::format("trace: t.trace\nfiles: {{ f.data: {{ hints: {{ {} }} }} }}", hints));
    return forerun("run p.yaml w.yaml --json" + options);
  }

  // Runs the real program after a line of shell commands.
  double real_writes(const std::string& line) const {
    const auto output = run(fmt::format(
        "{}; strace --seccomp-bpf -f -y -s0 -o log -e trace=pwrite64,pwritev {} && grep -c 'f.data>' log",
        line, command_));
    REQUIRE_MESSAGE(output.status == 0, output.err);
    return std::stod(output.out);
  }

  // Checks that the printed line makes the real library write as often as forerun predicts.
  void check_line(std::string_view hints, double writes) const {
    const auto predicted = with_hints(hints);
    CAPTURE(predicted.text("/recipes"));
    CHECK(predicted.number("/io/data_writes") == writes);
    CHECK(real_writes(predicted.text("/recipes/0")) == writes);
  }

 private:
  std::string command_;
};

TEST_CASE("MPICH obeys the printed hints line, and hints without an effect get a warning instead") {
  const Columns box("mpich");
  box.check_line("cb_nodes: 3, cb_config_list: '*:*', cb_buffer_size: 512 KiB", 3 * 2);
  const auto capped = box.with_hints("cb_nodes: 3");
  CHECK(capped.number("/io/data_writes") == 1);
  CHECK(capped.text("/recipes") == "[]");
  CHECK(capped.text("/warnings") == has("unless cb_config_list allows more"));
  CHECK(box.with_hints("cb_config_list: '*:2', romio_lustre_co_ratio: 2",
                       " --set platform.storage.model=lustre")
            .text("/recipes/0") == has("cb_config_list *:2\\nromio_lustre_co_ratio 2\\n"));
}

TEST_CASE("Open MPI obeys the printed hints line, with OMPIO or with ROMIO") {
  const Columns box("openmpi");
  box.check_line("cb_nodes: 2, cb_buffer_size: 512 KiB", 2 * 4);
  box.check_line("romio_cb_write: disable, romio_ds_write: disable", 4 * 256);
  const auto ignored = box.with_hints("romio_cb_write: disable", " --set platform.mpiio.library=ompio");
  CHECK(ignored.text("/recipes") == "[]");
  CHECK(ignored.text("/warnings") == has("OMPIO obeys only"));
}

TEST_CASE(
    "a program's own hints apply to its replay and to its learned model, and override its environment") {
  const Columns box("mpich", 4, "1 cb_buffer_size 262144");
  CHECK(box.forerun("run p.yaml t.trace --json").number("/io/data_writes") == 8);
  CHECK(box.with_hints("cb_buffer_size: 1 MiB").text("/recipes") == has("MPI_Info_set"));

  const Columns two("mpich", 2, "1 cb_buffer_size 262144");
  const Columns three("mpich", 3, "1 cb_buffer_size 262144");
  REQUIRE(box.forerun(fmt::format("trace scale {}/t.trace {}/t.trace t.trace -o m.yaml", two.path().string(),
                                  three.path().string()))
              .status == 0);
  const auto learned = box.forerun("run p.yaml m.yaml --ranks 16 --json");
  CHECK(learned.number("/io/data_bytes_written") == 16 * 256 * 512 * 4);
  CHECK(learned.number("/io/data_writes") == 32);
  CHECK(box.forerun("run p.yaml m.yaml --ranks 16 --json --set workload.files.f*.shared=false")
            .number("/io/data_writes") == 16);

  box.write("bare.yaml", one_node.substr(0, one_node.find("storage")));
  CHECK(box.forerun("run bare.yaml t.trace --json").number("/breakdown_s/io") > 0);
}

TEST_CASE("a call that uses the shared file pointer keeps its recorded file calls") {
  const RecordBox box;
  box.write("p.yaml", one_node);
  box.write("run.py", R"(
from mpi4py import MPI
file = MPI.File.Open(MPI.COMM_WORLD, "log", MPI.MODE_CREATE | MPI.MODE_WRONLY)
file.Write_ordered(bytes(1000))
file.Close()
)");
  REQUIRE(box.run("forerun trace record -o t.trace -- mpirun.openmpi -n 2 /usr/bin/python3 run.py").status ==
          0);
  const auto output = box.forerun("run p.yaml t.trace --json --set workload.files.log.hints.cb_nodes=2");
  CHECK(output.number("/io/data_bytes_written") == 2000);
  CHECK(output.text("/warnings") == has("uses the shared file pointer"));
  CHECK(output.text("/warnings") == has("hints do not change the recorded file calls of log"));
  CHECK(output.text("/recipes") == "[]");
}

}  // namespace
}  // namespace forerun::test
